import TestEZ from "@rbxts/testez";
import hooks from "./hooks.spec";

/** Seconds after which a spec is taken to wait for something that never comes. */
const PATIENCE = 600;

const NOISE = ["testez", "^HeadlessEngine[^ ]*$", "^HeadlessEngine[^ ]* function", "support%.run", "headless.main"];

interface Result {
	planNode: { phrase: string; type: string };
	status?: string;
	errors: string[];
	children: Result[];
}

interface Runner {
	TestPlanner: { createPlan: (modules: object[], namePattern?: string) => object };
	TestRunner: { runPlan: (plan: object) => Result };
}

const root = script.Parent!.Parent!;
let [passed, failed] = [0, 0];

function fail(name: string, message: string) {
	failed += 1;
	const lines = message
		.split("\n")
		.filter((line) => line !== "" && !NOISE.some((noise) => line.find(noise)[0] !== undefined));
	print(`FAILED ${name}\n    ${lines.join("\n    ")}`);
}

function report({ planNode, status, errors, children }: Result, path: string) {
	const name = `${path} ${planNode.phrase}`;
	if (!errors.isEmpty()) fail(name.sub(root.Name.size() + 3), errors.join("\n"));
	else if (planNode.type === "It" && status === "Success") passed += 1;
	for (const child of children) report(child, name);
}

/** Runs the place's specs, or those with `only` in their name. Prints the results, and tells `finish` if all passed. */
export function runSpecs(only: string | undefined, finish: (ok: boolean) => void) {
	const modules = [{ method: hooks, path: [root.Name], pathStringForSorting: "" }];
	for (const module of root.GetDescendants()) {
		if (!module.IsA("ModuleScript") || module.Parent === script.Parent) continue;
		const path = module.GetFullName().sub(root.GetFullName().size() + 2);
		const [name, suffixes] = path.gsub("%.spec$", "");
		if (suffixes === 0) continue;
		const [ok, method] = pcall(() => require(module));
		if (ok)
			modules.push({ method: method as () => void, path: [`${name}:`, root.Name], pathStringForSorting: name });
		else fail(name, tostring(method));
	}

	const conclude = () => {
		print(`${passed} passed, ${failed} failed`);
		finish(failed === 0);
	};
	const watchdog = task.delay(PATIENCE, () => {
		fail("the run", "A spec yielded and was never resumed.");
		conclude();
	});
	const { TestPlanner, TestRunner } = TestEZ as unknown as Runner;
	const plan = TestPlanner.createPlan(modules, only?.gsub("%p", "%%%0")[0]);
	for (const result of TestRunner.runPlan(plan).children) report(result, "");
	task.cancel(watchdog);
	conclude();
}
