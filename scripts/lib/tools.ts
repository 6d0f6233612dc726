import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { attempt, ROOT, run, ScriptError } from "./process";

export type Tool = "lune" | "rojo";

const CACHE = path.join(process.env.XDG_CACHE_HOME ?? path.join(homedir(), ".cache"), "zonecast");
const found = new Map<Tool, Promise<string>>();

function pinnedVersion(tool: Tool): string {
	return readFileSync(path.join(ROOT, "aftman.toml"), "utf8").match(new RegExp(`^${tool} = ".*@(.*)"`, "m"))![1];
}

async function answers(program: string, version = ""): Promise<boolean> {
	const { ok, output } = await attempt(program, ["--version"], { capture: true });
	return ok && output.includes(version);
}

async function locate(tool: Tool): Promise<string> {
	const version = pinnedVersion(tool);
	const folder = path.join(CACHE, `${tool}-${version}`);
	const managers = ["rokit", "aftman"];
	const homes = [folder, ...managers.map((manager) => path.join(homedir(), `.${manager}`))];
	const find = async () => {
		for (const program of [...homes.map((home) => path.join(home, "bin", tool)), tool]) {
			if (await answers(program, version)) return program;
		}
	};
	const install = async () => {
		for (const manager of managers) {
			if (!(await answers(manager))) continue;
			console.log(`Installing ${tool} ${version} with ${manager}.`);
			return run(manager, ["install"]);
		}
		if (!(await answers("cargo"))) return;
		console.log(`Compiling ${tool} ${version} into ${folder}. This takes a few minutes, once.`);
		// Benchmarks run on Lune, so it stays optimised. Rojo is quick enough without, and compiles sooner.
		const env = tool === "rojo" ? { CARGO_PROFILE_RELEASE_OPT_LEVEL: "0" } : {};
		return run("cargo", ["install", tool, "--version", version, "--locked", "--root", folder], { env });
	};
	const program = (await find()) ?? (await install().then(find));
	if (program) return program;
	throw new ScriptError(
		`${tool} ${version} is missing. Install Rokit (https://github.com/rojo-rbx/rokit), and try again.`,
	);
}

/** The path of a tool at the version that aftman.toml pins. It is installed on first use. */
export function toolPath(tool: Tool): Promise<string> {
	if (!found.has(tool)) found.set(tool, locate(tool));
	return found.get(tool)!;
}
