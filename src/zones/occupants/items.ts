// Tracked items. Every zone sees them, for as long as anyone holds them.
import { fail, show } from "../../support/errors";
import { deliver } from "../events/delivery";
import { itemLane } from "../lanes";
import { Watch, watchPresence } from "../presence";
import { Mover } from "../records";
import { isSolidPart } from "../space/shapes";
import { ExitReason, Item } from "../types";
import { isLocatable, memberOf, newMover } from "./bodies";
import { markStale, releaseMover } from "./movers";

/** Someone's claim on some items. Items that go are taken out of it. */
export interface Holder {
	readonly items: Set<Item>;
	readonly lost?: (item: Item) => void;
}

interface Tracked {
	readonly mover: Mover;
	readonly holders: Set<Holder>;
	readonly presence?: Watch;
}

export const trackedItems = new Map<Item, Tracked>();

// Objects give no signal when they are destroyed. Checks notice it; without checks, they are swept as they pile up.
let objectsUntilSweep = 0;

export function isItem(value: unknown): value is Item {
	if (typeIs(value, "Instance")) {
		return isSolidPart(value) || value.IsA("Model") || value.IsA("Attachment") || value.IsA("Camera");
	}
	return isLocatable(value) || (typeIs(value, "table") && typeIs(memberOf(value, "Position"), "Vector3"));
}

export function checkItem(call: string, value: unknown): void {
	if (isItem(value)) return;
	const kinds = "a BasePart, Model, Attachment, Camera, network object, or table with a Vector3 Position";
	fail(call, `${show(value)} is not an item; pass ${kinds}`);
}

function forget(item: Item, reason: ExitReason): void {
	const tracked = trackedItems.get(item);
	if (tracked === undefined) return;
	trackedItems.delete(item);
	tracked.presence?.Disconnect();
	releaseMover(tracked.mover, reason);
	for (const holder of tracked.holders) holder.items.delete(item);
	// Users' code runs from here, and must find no claim left.
	for (const holder of tracked.holders) holder.lost?.(item);
}

function sweepObjects(): void {
	objectsUntilSweep = 16;
	for (const [item] of trackedItems) {
		if (!forgetIfDestroyed(item)) objectsUntilSweep += 1;
	}
}

/** Lets go of an object that says it is destroyed, and tells whether it did. */
function forgetIfDestroyed(item: Item): boolean {
	if (!isLocatable(item) || memberOf(item, "destroyed") !== true) return false;
	forget(item, "despawned");
	return true;
}

function startTracking(item: Item): Tracked {
	const mover = newMover(item, itemLane);
	markStale(mover);
	if (typeIs(item, "Instance")) {
		const presence = watchPresence(item, (exists) => {
			if (trackedItems.get(item)?.mover !== mover) return;
			if (exists) return markStale(mover);
			forget(item, "despawned");
			deliver();
		});
		return { mover, holders: new Set(), presence };
	}
	if (isLocatable(item)) {
		mover.vanished = () => forgetIfDestroyed(item);
		if (--objectsUntilSweep < 0) sweepObjects();
	}
	return { mover, holders: new Set() };
}

export function holdItem(holder: Holder, item: Item): void {
	const tracked = trackedItems.get(item) ?? startTracking(item);
	trackedItems.set(item, tracked);
	tracked.holders.add(holder);
	holder.items.add(item);
}

/** Queues the item's exits, if this was its last holder. */
export function releaseItem(holder: Holder, item: Item): void {
	if (!holder.items.delete(item)) return;
	const holders = trackedItems.get(item)!.holders;
	holders.delete(holder);
	// The signal that it has gone may still be on its way.
	if (holders.isEmpty())
		forget(item, typeIs(item, "Instance") && !item.IsDescendantOf(game) ? "despawned" : "untracked");
}
