import { runSpecs } from "./runner";
import { engine } from "./world";

runSpecs(engine.args[0], (ok) => engine.exit(ok ? 0 : 1));
