import { spawn } from "node:child_process";
import path from "node:path";

/** The checkout. */
export const ROOT = path.resolve(__dirname, "../..");

export interface RunOptions {
	cwd?: string;
	env?: NodeJS.ProcessEnv;
	/** Collects the output, rather than showing it. */
	capture?: boolean;
}

export interface Outcome {
	ok: boolean;
	output: string;
}

/** A failure whose message says all there is to say. */
export class ScriptError extends Error {}

/** Runs a program to its end. One that is not installed counts as failed. */
export function attempt(program: string, args: string[], options: RunOptions = {}): Promise<Outcome> {
	return new Promise((resolve) => {
		const child = spawn(program, args, {
			cwd: options.cwd ?? ROOT,
			env: { ...process.env, ...options.env },
			stdio: options.capture ? ["ignore", "pipe", "pipe"] : "inherit",
		});
		let output = "";
		for (const stream of [child.stdout, child.stderr])
			stream?.setEncoding("utf8").on("data", (text) => (output += text));
		child.on("error", (problem) => resolve({ ok: false, output: problem.message }));
		child.on("close", (code) => resolve({ ok: code === 0, output }));
	});
}

/** Runs a program, and returns what was captured. Throws if it fails. */
export async function run(program: string, args: string[], options?: RunOptions): Promise<string> {
	const { ok, output } = await attempt(program, args, options);
	if (!ok) throw new ScriptError(`${output}${[path.basename(program), ...args].join(" ")} failed`);
	return output;
}

/** Runs a script's body, and turns a failure into a message and an exit code. */
export function main(body: () => Promise<void>): void {
	body().catch((problem) => {
		console.error(problem instanceof ScriptError ? problem.message : problem);
		process.exitCode = 1;
	});
}

/** Runs the npm that started this script. Going through Node spares Windows a shell. */
export function npm(args: string[], options?: RunOptions): Promise<string> {
	return run(process.execPath, [process.env.npm_execpath!, ...args], options);
}
