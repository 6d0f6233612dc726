// A zone's own claims on items: `trackItem`, and the waits of `onItemEnter` and `onItemExit`.
import { checkFunction } from "../support/errors";
import { channelOf } from "./activity";
import { link } from "./events/listeners";
import { hurry, itemLane } from "./lanes";
import { checkItem, Holder, holdItem, releaseItem, trackedItems } from "./occupants/items";
import { touchedParts } from "./questions/occupancy";
import { Core, Kind } from "./records";
import { afterNextStep, stepsBegun } from "./stepper";
import { Item } from "./types";

interface Wait {
	readonly forEnter: boolean;
	readonly callback: () => void;
	/** `stepsBegun` when it began. Until the next step, what is announced may be older than the wait. */
	readonly since: number;
}

interface Waits extends Holder {
	readonly byItem: Map<Item, Wait[]>;
	unlink?: () => void;
}

const holders = new Map<Core, Holder>();
const waiting = new Map<Core, Waits>();

export function trackItem(zone: Core, item: Item): void {
	const holder = holders.get(zone) ?? { items: new Set() };
	holders.set(zone, holder);
	holdItem(holder, item);
}

export function untrackItem(zone: Core, item: Item): void {
	const holder = holders.get(zone);
	if (holder !== undefined) releaseItem(holder, item);
}

/** Runs the item's waits for an enter or for an exit, and with `gone` gives up on the others. */
function answer(zone: Core, item: Item, entered: boolean, gone = false): void {
	const waits = waiting.get(zone);
	const all = waits?.byItem.get(item);
	if (waits === undefined || all === undefined) return;
	const isAnswered = (wait: Wait) => wait.forEnter === entered && (gone || wait.since < stepsBegun());
	const left = gone ? [] : all.filter((wait) => !isAnswered(wait));
	if (left.size() > 0) waits.byItem.set(item, left);
	else waits.byItem.delete(item);
	// The callback may well track the item itself, so it is let go only afterwards.
	for (const wait of all.filter(isAnswered)) task.spawn(wait.callback);
	if (!waits.byItem.has(item)) releaseItem(waits, item);
	if (!waits.byItem.isEmpty() || waiting.get(zone) !== waits) return;
	waiting.delete(zone);
	waits.unlink?.();
}

function startWaiting(zone: Core): Waits {
	const waits: Waits = { items: new Set(), byItem: new Map(), lost: (item) => answer(zone, item, false, true) };
	waiting.set(zone, waits);
	waits.unlink = link(zone, Kind.Item, {
		entered: (item: Item) => answer(zone, item, true),
		exited: (item: Item) => answer(zone, item, false),
	});
	return waits;
}

export function waitForItem(call: string, zone: Core, item: Item, forEnter: boolean, callback: () => void): void {
	checkItem(call, item);
	checkFunction(call, callback);
	if ((touchedParts(zone, item, itemLane) !== undefined) === forEnter) {
		task.spawn(callback);
		return;
	}
	const waits = waiting.get(zone) ?? startWaiting(zone);
	waits.byItem.set(item, [...(waits.byItem.get(item) ?? []), { forEnter, callback, since: stepsBegun() }]);
	holdItem(waits, item);
	// The item may cross before a check has seen it on this side, and there is then no event.
	const mover = trackedItems.get(item)!.mover;
	hurry(mover);
	afterNextStep(() => answer(zone, item, channelOf(zone, Kind.Item).inside.has(mover)));
}

/** Lets go of every item. An item waited on to exit has now done so. */
export function releaseItems(zone: Core): void {
	for (const item of [...(waiting.get(zone)?.items ?? new Set<Item>())]) answer(zone, item, false, true);
	const holder = holders.get(zone);
	if (holder === undefined) return;
	holders.delete(zone);
	for (const item of holder.items) releaseItem(holder, item);
}
