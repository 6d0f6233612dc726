type Table = Map<unknown, unknown>;

function show(value: unknown, depth = 0): string {
	if (typeIs(value, "string")) return `"${value}"`;
	if (typeIs(value, "buffer")) return `buffer(${buffer.tostring(value).sub(1, 64).gsub(".", toHex)[0]})`;
	if (!typeIs(value, "table")) return tostring(value);
	if (depth > 3) return "{...}";
	const entries: string[] = [];
	for (const [key, item] of pairs(value as Table)) {
		if (entries.size() === 40) return `{${entries.join(", ")}, ...}`;
		entries.push((key === entries.size() + 1 ? "" : `${key}: `) + show(item, depth + 1));
	}
	return `{${entries.join(", ")}}`;
}

const toHex = (character: string) => "%02x".format(character.byte()[0]);

function findDifference(actual: unknown, expected: unknown, path: string): string | undefined {
	if (actual === expected || (actual !== actual && expected !== expected)) return undefined;
	if (typeIs(actual, "buffer") && typeIs(expected, "buffer")) {
		if (buffer.tostring(actual) === buffer.tostring(expected)) return undefined;
	} else if (typeIs(actual, "table") && typeIs(expected, "table")) {
		for (const [key] of pairs({ ...actual, ...expected } as Table)) {
			const step = typeIs(key, "number") ? `[${key - 1}]` : `.${key}`;
			const difference = findDifference(rawget(actual, key), rawget(expected, key), path + step);
			if (difference !== undefined) return difference;
		}
		return undefined;
	}
	return `value${path} is ${show(actual)}, not ${show(expected)}`;
}

/** Whether two values are equal in depth. Buffers compare by content, and NaN equals NaN. */
export function deepEqual(actual: unknown, expected: unknown): boolean {
	return findDifference(actual, expected, "") === undefined;
}

/** Throws, naming the first difference, unless the values are equal in depth. */
export function expectEqual(actual: unknown, expected: unknown, context?: string): void {
	const difference = findDifference(actual, expected, "");
	if (difference === undefined) return;
	const whole = typeIs(actual, "table") ? `\n  actual:   ${show(actual)}\n  expected: ${show(expected)}` : "";
	error(`${context !== undefined ? `${context}: ` : ""}${difference}${whole}`, 2);
}

/** Throws unless `callback` throws a message that holds each of `parts`. Returns the message. */
export function expectError(callback: () => unknown, ...parts: string[]): string {
	const [ok, problem] = pcall(callback);
	if (ok) error("expected an error, but none was thrown", 2);
	const message = tostring(problem);
	for (const part of parts) {
		if (message.find(part, 1, true)[0] === undefined) error(`expected "${part}" in the error: ${message}`, 2);
	}
	return message;
}

/** Allocates until the garbage collector has taken what `make` returns. False if something still holds it. */
export function isCollected(make: () => object): boolean {
	const held = new WeakSet<object>();
	// On a thread of its own, so that no stale register of this one holds the object.
	coroutine.wrap(() => {
		held.add(make());
	})();
	// Each marker that goes proves one more cycle.
	for (const _ of $range(1, 4)) {
		const markers = new WeakSet<object>();
		coroutine.wrap(() => {
			markers.add({});
		})();
		while (!markers.isEmpty()) buffer.create(65536);
		if (held.isEmpty()) return true;
	}
	return false;
}
