import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { inRoot, listFiles } from "./build";
import { compileTests } from "./specs";

/** A `ts` block, and the declarations in the comment before it, if any. */
const SAMPLE = /(?:^<!-- sample:((?:(?!-->)[^])*)-->\s*)?^ *```ts\b.*\n([^]*?)^ *```/gm;
const FILE_NAME = /^\/\/ ([\w./-]+\.ts)\b/;

/** Compiles each TypeScript sample in the README and the docs against the built package. Returns how many there are. */
export async function compileSamples(): Promise<number> {
	const pages = ["README.md", "CONTRIBUTING.md", "docs"].flatMap(listFiles).filter((file) => file.endsWith(".md"));
	const folderOf = (page: string) => `test/sample-${path.basename(page, ".md")}`;
	const files: string[] = [];
	try {
		for (const page of pages) {
			const text = readFileSync(inRoot(page), "utf8");
			for (const { 0: whole, 1: context = "", 2: code, index } of text.matchAll(SAMPLE)) {
				const linesAbove = text.slice(0, index + whole.lastIndexOf(code)).split("\n").length - 1;
				const named = `${folderOf(page)}/${code.match(FILE_NAME)?.[1] ?? "sample.ts"}`;
				const file = files.includes(named) ? named.replace(/[^/]+$/, `${linesAbove}-$&`) : named;
				mkdirSync(path.dirname(inRoot(file)), { recursive: true });
				// Padded, so that an error's line number is the page's.
				writeFileSync(inRoot(file), context.replaceAll("\n", " ") + "\n".repeat(linesAbove) + code);
				files.push(file);
			}
		}
		await compileTests(files);
	} finally {
		for (const page of pages) rmSync(inRoot(folderOf(page)), { recursive: true, force: true });
	}
	return files.length;
}
