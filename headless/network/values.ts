import { raise } from "../core/errors";
import { datatypeOf, robloxTypeOf } from "../datatypes/value";

interface Rules {
	/** What becomes of anything that is not a plain table. */
	readonly leaf: (value: unknown) => unknown;
	readonly holesCutArrays: boolean;
}

type Table = Map<unknown, unknown>;

const isPlainTable = (value: unknown): value is Table => typeIs(value, "table") && datatypeOf(value) === undefined;

/** Copies a value as the engine does when it crosses an event (S10, R8, R9, R10). */
export function copyValue(value: unknown, rules: Rules, ancestors?: Set<unknown>): unknown {
	if (!isPlainTable(value)) return rules.leaf(value);
	ancestors ??= new Set();
	if (ancestors.has(value)) raise("tables cannot be cyclic");
	ancestors.add(value);
	const copy: Table = new Map();
	if (rawget(value, 1) !== undefined) {
		let length = 0;
		for (const [key] of pairs(value)) if (typeIs(key, "number") && key < 2 ** 20) length = math.max(length, key);
		for (const i of $range(1, length)) {
			const item = rawget(value, i);
			if (item === undefined && rules.holesCutArrays) break;
			copy.set(i, copyValue(item, rules, ancestors));
		}
	} else {
		for (const [key, item] of pairs(value)) {
			if (typeIs(key, "boolean")) raise("Cannot convert mixed or non-array tables: keys must be strings");
			const name = datatypeOf(key) === "Instance" ? `<Instance> (${key})` : tostring(key);
			copy.set(name, copyValue(item, rules, ancestors));
		}
	}
	ancestors.delete(value);
	return copy;
}

const BINDABLE: Rules = { leaf: (value) => value, holesCutArrays: false };

export const copyForBindable = (value: unknown) => copyValue(value, BINDABLE);

const FIXED_SIZES: Record<string, number | undefined> = {
	nil: 0,
	boolean: 1,
	number: 8,
	Instance: 4,
	EnumItem: 4,
	Vector2: 8,
	Vector3: 12,
	Color3: 12,
};

const lengthSize = (length: number): number => (length < 128 ? 1 : 1 + lengthSize(length.idiv(128)));
const isAxis = (v: Vector3) => math.abs(v.X) + math.abs(v.Y) + math.abs(v.Z) === 1;

/** The bytes that a copied value takes on Roblox's wire, its type byte included, before compression. */
export function wireSize(value: unknown): number {
	const datatype = robloxTypeOf(value);
	if (datatype === "string" || datatype === "buffer") {
		const length = typeIs(value, "string") ? value.size() : buffer.len(value as buffer);
		return 1 + lengthSize(length) + length;
	}
	if (datatype === "CFrame") return isAxis((value as CFrame).XVector) && isAxis((value as CFrame).YVector) ? 14 : 20;
	if (datatype !== "table") return 1 + (FIXED_SIZES[datatype] ?? 16);
	let [size, count] = [1, 0];
	for (const [key, item] of value as Table) {
		size += wireSize(item) + (typeIs(key, "string") ? wireSize(key) - 1 : 0);
		count += 1;
	}
	return size + lengthSize(count);
}
