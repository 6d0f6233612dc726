// npm run check: format, types, lint, the samples in the docs, and the API reference
import { buildPackageAndEngine } from "./lib/build";
import { main, npm } from "./lib/process";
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
	for (const command of COMMANDS) {
		console.log(command);
		await npm(["exec", "--no", "--", ...command.split(" ")]);
	}
	console.log(`${await compileSamples()} samples compile.`);
});
