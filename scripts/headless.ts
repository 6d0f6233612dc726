// npm run headless -- <driver> [arguments]
import path from "node:path";
import { buildEngine, runOnEngine } from "./lib/build";
import { main, ScriptError } from "./lib/process";

main(async () => {
	const [driver, ...args] = process.argv.slice(2);
	if (!driver) throw new ScriptError("Name a driver: npm run headless -- driver.luau [arguments]");
	await buildEngine();
	// npm starts scripts in the checkout, but the paths are the user's.
	const cwd = process.env.INIT_CWD ?? process.cwd();
	if (!(await runOnEngine(path.resolve(cwd, driver), args, { cwd })).ok) process.exitCode = 1;
});
