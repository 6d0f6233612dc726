// npm test -- [part of a spec file's path]... [--profile=N] [--only=part of a spec's name]
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { buildPackageAndEngine, runOnEngine } from "./lib/build";
import { main } from "./lib/process";
import { buildTestPlace } from "./lib/test-place";

const PLACE = "build/specs.rbxl";
const SUMMARY = /^(\d+) passed, (\d+) failed\r?\n/m;

main(async () => {
	const { values, positionals } = parseArgs({
		allowPositionals: true,
		options: { profile: { type: "string", multiple: true }, only: { type: "string" } },
	});
	await buildPackageAndEngine();
	await buildTestPlace(PLACE, positionals);

	const profiles = values.profile ?? ["0", "1", "2", "3"];
	let [passed, failed] = [0, 0];
	const work = async () => {
		for (let profile = profiles.shift(); profile !== undefined; profile = profiles.shift()) {
			const began = Date.now();
			const args = [`--profile=${profile}`, ...(values.only ? [values.only] : [])];
			const { ok, output } = await runOnEngine(PLACE, args, { capture: true });
			const [, passes = 0, failures = 0] = (output.match(SUMMARY) ?? []).map(Number);
			// A run that crashed or never finished is a failure too.
			const counted = Math.max(failures, ok && passes > 0 ? 0 : 1);
			const signals = Number(profile) % 2 === 0 ? "Immediate" : "Deferred";
			const seconds = ((Date.now() - began) / 1000).toFixed(1);
			process.stdout.write(output.replace(SUMMARY, ""));
			console.log(`Profile ${profile} (${signals}): ${passes} of ${passes + counted} in ${seconds} s`);
			passed += passes;
			failed += counted;
		}
	};
	await Promise.all(Array.from({ length: availableParallelism() }, work));
	console.log(`${passed} passed, ${failed} failed`);
	if (failed > 0) process.exitCode = 1;
});
