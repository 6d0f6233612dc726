/**
 * A set that is usually empty and sometimes huge. A Luau table never shrinks, and walking, clearing or testing an
 * emptied one takes as long as when it was full. So this one lets its table go whenever it empties.
 */
export interface Worklist<T> {
	items: Set<T> | false;
	count: number;
}

export function newWorklist<T>(): Worklist<T> {
	return { items: false, count: 0 };
}

export function enlist<T extends defined>(list: Worklist<T>, item: T): void {
	if (list.items === false) list.items = new Set();
	else if (list.items.has(item)) return;
	list.items.add(item);
	list.count += 1;
}

export function delist<T extends defined>(list: Worklist<T>, item: T): void {
	if (list.items !== false && list.items.delete(item) && --list.count === 0) list.items = false;
}

const NOTHING = new ReadonlySet<never>();

/** Empties the list, and returns what it held. */
export function takeAll<T>(list: Worklist<T>): ReadonlySet<T> {
	const items = list.items;
	list.items = false;
	list.count = 0;
	return items === false ? NOTHING : items;
}
