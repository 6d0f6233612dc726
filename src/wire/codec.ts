import type { Reader, Writer } from "./bytes";

/** Why a value does not fit its schema. */
export interface Misfit {
	readonly expected: string;
	readonly value: unknown;
	/** Where the value sits inside the one that was sent, such as `.items[2]`. */
	path: string;
}

/** How one kind of value travels. Make codecs with `Schema`. Shared by server and client. */
export interface Codec<T = unknown> {
	/** Spells out the codec, for the definition's hash. */
	readonly signature: string;
	/** The most bytes a value can take. */
	readonly maxBytes: number;
	/** How many codecs deep it nests. */
	readonly depth: number;
	/** Whether a value can name a player or a network object, which may come and go. */
	readonly refers?: boolean;
	/** Whether a value can hold an Instance. */
	readonly holdsInstances?: boolean;
	/** Writes the value, or says why it does not fit. */
	readonly write: (writer: Writer, value: unknown) => Misfit | undefined;
	/** Reads a value, and throws on bytes that `write` could not have made. */
	readonly read: (reader: Reader) => T;
}

/** A codec whose value may be `undefined`. */
export interface MaybeCodec<T = unknown> extends Codec<T | undefined> {
	readonly optional: true;
}

/** What `Schema.optional` makes. */
export interface OptionalCodec<Inner> extends MaybeCodec {
	readonly present: Inner;
}

/** What `Schema.array` makes. */
export interface ArrayCodec<Element> extends Codec {
	readonly element: Element;
}

/** What `Schema.struct` makes. */
export interface StructCodec<Fields> extends Codec {
	readonly fields: Fields;
}

/** What `Schema.object` makes. */
export interface ObjectCodec<Prefab> extends MaybeCodec {
	readonly prefab: Prefab;
}

type AnyObjects = Record<string, { readonly id: number; readonly prefab: string }>;

/** The type of the values that a codec carries. `Objects` maps each prefab to its object type on one side. */
export type Value<C, Objects = AnyObjects> =
	C extends ObjectCodec<infer Prefab>
		? Objects[Prefab extends keyof Objects ? Prefab : keyof Objects] | undefined
		: C extends OptionalCodec<infer Inner>
			? Value<Inner, Objects> | undefined
			: C extends ArrayCodec<infer Element>
				? ReadonlyArray<NonNullable<Value<Element, Objects>>>
				: C extends StructCodec<infer Fields>
					? FieldValues<Fields, Objects>
					: C extends Codec<infer T>
						? T
						: never;

/** The type of a table with a codec for each field. Fields that may be `undefined` may be left out. */
export type FieldValues<Fields, Objects = AnyObjects> = {
	readonly [K in keyof Fields as Fields[K] extends MaybeCodec ? never : K]: Value<Fields[K], Objects>;
} & {
	readonly [K in keyof Fields as Fields[K] extends MaybeCodec ? K : never]?: Value<Fields[K], Objects>;
};

export function misfit(expected: string, value: unknown): Misfit {
	return { expected, value, path: "" };
}

export function isCodec(value: unknown): value is Codec {
	return typeIs(value, "table") && typeIs((value as Codec).write, "function");
}

/** A table's string keys in one order, the same on every machine. */
export function sortedKeys(record: object): string[] {
	const keys: string[] = [];
	for (const [key] of record as Map<unknown, unknown>) if (typeIs(key, "string")) keys.push(key);
	table.sort(keys);
	return keys;
}
