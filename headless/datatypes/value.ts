import { raise, raiseUnknown } from "../core/errors";

export type Fields = Record<string, unknown>;

/** The Roblox type of one of the engine's own tables or userdata. */
export function datatypeOf(value: unknown): string | undefined {
	const metatable = getmetatable(value as object);
	return typeIs(metatable, "table") ? (rawget(metatable, "datatype") as string | undefined) : undefined;
}

/** Roblox's `typeof`. */
export function robloxTypeOf(value: unknown): string {
	const kind = type(value);
	if (kind === "table" || kind === "userdata") return datatypeOf(value) ?? kind;
	return kind === "vector" ? "Vector3" : kind;
}

/** Roblox's `type`, which sees the engine's tables as userdata. */
export function robloxType(value: unknown): string {
	const kind = type(value);
	return kind === "table" && datatypeOf(value) !== undefined ? "userdata" : kind;
}

/** Throws unless `value` has the Roblox type `datatype`. */
export function check(value: unknown, datatype: string, what: string): void {
	if (robloxTypeOf(value) !== datatype) raise(`${what}: ${datatype} expected, got ${robloxTypeOf(value)}`);
}

/** A metatable for a datatype whose only members are its fields and `methods`. */
export function strictMetatable(datatype: string, methods: object = {}): LuaMetatable<object> {
	return {
		datatype,
		__index: (_: object, key: string) => (methods as Fields)[key] ?? raiseUnknown(key, datatype),
		__newindex: (_: object, key: string) => raise(`${key} cannot be assigned to`),
		__tostring: () => datatype,
	} as never;
}

/** Makes the constructor of an immutable datatype that is compared by its fields. */
export function defineValue(datatype: string, methods?: object): (fields: Fields) => Fields {
	const metatable = strictMetatable(datatype, methods);
	metatable.__eq = (a, b) => {
		for (const [key, value] of pairs(a as Fields)) if (rawget(b, key) !== value) return false;
		return true;
	};
	return (fields) => table.freeze(setmetatable(fields, metatable as never));
}
