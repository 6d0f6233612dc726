import { runSpecs } from "../support/runner";
import { runProbes } from "./probes";

print("Running Zonecast's portable specs.");
runSpecs(undefined, () => print(`Roblox behaves like this here (see docs/engine.md):\n${runProbes().join("\n")}`));
