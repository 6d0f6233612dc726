const ENGINE_SOURCES = ["^%[C%]$", "^HeadlessEngine%.", "headless[/\\]main"];

/** Throws at the line that called into the engine, as Roblox does. */
export function raise(message: string): never {
	let level = 2;
	while (true) {
		const source = debug.info(level, "s")[0] as string | undefined;
		if (source === undefined || !ENGINE_SOURCES.some((pattern) => source.find(pattern)[0] !== undefined)) break;
		level += 1;
	}
	error(message, level);
}

/** Throws for a member that a value lacks. */
export function raiseUnknown(key: unknown, owner: string): never {
	raise(`${tostring(key)} is not a valid member of ${owner}`);
}
