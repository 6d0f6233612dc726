import TestEZ from "@rbxts/testez";
import { headless } from "./headless";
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
const modules = [{ method: hooks, path: [root.Name], pathStringForSorting: "" }];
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

function finish() {
	print(`${passed} passed, ${failed} failed`);
	headless?.exit(failed > 0 ? 1 : 0);
}

for (const module of root.GetDescendants()) {
	if (!module.IsA("ModuleScript") || module.Parent === script.Parent) continue;
	const [name, suffixes] = module
		.GetFullName()
		.sub(root.GetFullName().size() + 2)
		.gsub("%.spec$", "");
	if (suffixes === 0 || (headless === undefined && name.find("%.world$")[0] !== undefined)) continue;
	const [ok, method] = pcall(() => require(module));
	if (ok) modules.push({ method: method as () => void, path: [`${name}:`, root.Name], pathStringForSorting: name });
	else fail(name, tostring(method));
}

const watchdog = task.delay(PATIENCE, () => {
	fail("the run", "A spec yielded and was never resumed.");
	finish();
});
const { TestPlanner, TestRunner } = TestEZ as unknown as Runner;
const only = headless?.args[0]?.gsub("%p", "%%%0")[0];
for (const result of TestRunner.runPlan(TestPlanner.createPlan(modules, only)).children) report(result, "");
task.cancel(watchdog);
finish();
