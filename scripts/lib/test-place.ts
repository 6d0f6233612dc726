import { rmSync, writeFileSync } from "node:fs";
import { compile, inRoot, listDeclarations, listFiles, rojoBuild, whenChanged } from "./build";
import { ScriptError } from "./process";

const SELECTION = "tsconfig.selection.json";

/** Builds a place of the specs whose path holds one of `filters`, or of all. Build the package and the engine first. */
export async function buildTestPlace(output: string, filters: string[] = []): Promise<void> {
	const files = listFiles("test").filter((file) => file.endsWith(".ts"));
	const isSpec = (file: string) => file.endsWith(".spec.ts") && !file.startsWith("test/support/");
	const matches = (file: string) => filters.some((filter) => file.includes(filter.replaceAll("\\", "/")));
	const specs = files.filter((file) => isSpec(file) && (filters.length === 0 || matches(file)));
	if (specs.length === 0) throw new ScriptError(`No spec file has ${filters.join(" or ")} in its path.`);

	// Only the chosen specs and what they import are compiled, so the others cost nothing and may even be broken.
	const inputs = files.filter((file) => !isSpec(file) || specs.includes(file));
	await whenChanged("specs", [...inputs, ...listDeclarations(), "tsconfig.test.json"], ["build/test"], async () => {
		const include = ["src/vector.d.ts", "test/support", ...specs];
		const rbxts = { type: "game", rojo: "test.project.json" };
		writeFileSync(inRoot(SELECTION), JSON.stringify({ extends: "./tsconfig.test.json", include, rbxts }));
		rmSync(inRoot("build/test"), { recursive: true, force: true });
		await compile(SELECTION).finally(() => rmSync(inRoot(SELECTION)));
	});
	await rojoBuild("test.project.json", output);
}
