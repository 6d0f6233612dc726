// npm run check: format, types, lint, the samples in the docs, and the API reference
import { buildPackageAndEngine } from "./lib/build";
import { main, npm, ScriptError } from "./lib/process";
import { compileSamples } from "./lib/samples";

const COMMANDS = [
	"prettier --check .",
	"tsc --project tsconfig.json --noEmit",
	"tsc --project scripts",
	"eslint --max-warnings 0",
	"typedoc",
];

main(async () => {
	// The specs are linted against the built declarations.
	await buildPackageAndEngine();
	const failed: string[] = [];
	for (const command of COMMANDS) {
		console.log(command);
		await npm(["exec", "--no", "--", ...command.split(" ")]).catch(() => failed.push(command));
	}
	console.log(`${await compileSamples()} samples compile.`);
	if (failed.length > 0) throw new ScriptError(`Failed: ${failed.join("; ")}`);
});
