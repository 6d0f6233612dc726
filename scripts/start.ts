// npm start: plays the example with four players, prints what happened, and draws it
import { readFileSync, writeFileSync } from "node:fs";
import type { Recording } from "../test/example/recording";
import { buildPackageAndEngine, inRoot, runOnEngine } from "./lib/build";
import { buildExample, EXAMPLE } from "./lib/example";
import { main, ScriptError } from "./lib/process";
import { buildTestPlace } from "./lib/specs";
import { drawMap } from "./start/map";
import { formatTimeline } from "./start/timeline";

const [DRIVER, RECORDING, MAP] = ["build/tour.rbxl", "build/tour.json", "build/map.svg"];

main(async () => {
	await buildPackageAndEngine();
	await Promise.all([buildExample(), buildTestPlace(["test/example/start.server.ts"], DRIVER)]);
	if (!(await runOnEngine(DRIVER, [RECORDING])).ok) throw new ScriptError("The example did not play to its end.");
	const recording: Recording = JSON.parse(readFileSync(inRoot(RECORDING), "utf8"));
	writeFileSync(inRoot(MAP), drawMap(recording));
	console.log(formatTimeline(recording));
	console.log(`\nThe run is drawn in ${MAP}. To play it yourself, open ${EXAMPLE} in Studio.`);
});
