//!optimize 2
// Questions about occupants. Each runs the same check as a step, on a copy of the occupant, and changes nothing.
import { Players } from "@rbxts/services";
import { admit } from "../checks/admission";
import { resolvePairs } from "../checks/engine";
import { Scope, survey } from "../checks/survey";
import { itemLane, localPlayerLane, partLane, playerLane, usesWholeBody } from "../lanes";
import { locate, newMover, readBody } from "../occupants/bodies";
import { trackedItems } from "../occupants/items";
import { refreshStale } from "../occupants/movers";
import { trackedPlayer } from "../occupants/players";
import { findLooseParts, visitors } from "../occupants/visitors";
import { Core, Lane, Mover, Piece } from "../records";
import { FEW_PIECES, pollZones, refresh } from "../space/motion";
import { outlineOf } from "../space/pieces";
import { Item, Occupant } from "../types";

const EVERY_ZONE: Scope = { includes: (zone) => zone.settings.enabled, wholeBody: true };

/** The zone, and those that could take an occupant from it. */
function scopeOf(zone: Core): Scope {
	const group = zone.group;
	if (group === undefined || !group.settings.onlyEnterOnceExitedAll) {
		const pieces = zone.pieces.size() <= FEW_PIECES ? zone.pieces : undefined;
		return {
			includes: (other) => other === zone && other.settings.enabled,
			wholeBody: usesWholeBody(zone),
			pieces,
		};
	}
	pollZones(false);
	return { includes: (other) => other.group === group && other.settings.enabled, wholeBody: true };
}

function trackedAs(subject: Occupant, lane: Lane): Mover | undefined {
	if (lane === playerLane) return trackedPlayer(subject as Player, lane);
	return (lane === itemLane ? trackedItems.get(subject as Item) : visitors.get(subject as BasePart))?.mover;
}

/** Most occupants are far from a zone, and a read or two says so. The zone must have been refreshed. */
function isFar(zone: Core, subject: Occupant, lane: Lane): boolean {
	const outline = outlineOf(zone);
	if (outline === undefined) return true;
	// A respawn may not have been signalled yet, so a player is always looked up afresh.
	const tracked = lane === playerLane ? undefined : trackedAs(subject, lane);
	let position: Vector3;
	let reach: number;
	if (tracked !== undefined && tracked.body !== false && !tracked.stale) {
		if (tracked.model !== false && usesWholeBody(zone)) return false;
		// Nor may a change of size have been.
		[position, reach] = [locate(tracked), tracked.root === false ? 0 : vector.magnitude(tracked.root.Size) / 2];
	} else {
		const root = lane === playerLane ? (subject as Player).Character?.FindFirstChild("HumanoidRootPart") : subject;
		if (!typeIs(root, "Instance") || !root.IsA("BasePart") || (root !== subject && usesWholeBody(zone)))
			return false;
		[position, reach] = [root.Position, vector.magnitude(root.Size) / 2];
	}
	const nearest = vector.min(vector.max(position, outline.low), outline.high);
	return vector.magnitude(position.sub(nearest)) > reach + zone.settings.exitMargin;
}

/** Stays count, for they decide margins and groups. The set may be the tracked mover's own, and is never changed. */
function borrowStays(mover: Mover, tracked: Mover | undefined): void {
	if (tracked === undefined || tracked.stayCount === 0 || tracked.model !== mover.model) return;
	mover.stays = mover.stayCount === 0 ? tracked.stays : new Set([...mover.stays, ...tracked.stays]);
	mover.stayCount += tracked.stayCount;
}

/** Starts a check, which `resolvePairs` and `admit` finish. */
function inquire(subject: Occupant, lane: Lane, scope: Scope, touching?: Piece[]): Mover {
	const mover = newMover(subject, lane);
	const tracked = trackedAs(subject, lane);
	mover.jointed = tracked !== undefined && tracked.jointed;
	mover.touching = touching;
	readBody(mover);
	borrowStays(mover, tracked);
	if (lane === playerLane) borrowStays(mover, trackedPlayer(subject as Player, localPlayerLane));
	if (mover.body !== false) survey(mover, locate(mover), scope);
	return mover;
}

function zonesOf(subject: Occupant, lane: Lane, scope: Scope, touching?: Piece[]): Core[] {
	const mover = inquire(subject, lane, scope, touching);
	resolvePairs();
	admit(mover, mover.found);
	return mover.found;
}

export function hasPlayer(zone: Core, player: Player): boolean {
	refresh(zone);
	return !isFar(zone, player, playerLane) && zonesOf(player, playerLane, scopeOf(zone)).includes(zone);
}

/** The zone's parts that the item or part touches, or undefined if it is not in the zone. */
export function touchedParts(zone: Core, subject: Item, lane: Lane): BasePart[] | undefined {
	refresh(zone);
	if (isFar(zone, subject, lane)) return undefined;
	const touching = new Array<Piece>();
	if (!zonesOf(subject, lane, scopeOf(zone), touching).includes(zone)) return undefined;
	const parts = new Set<BasePart>();
	for (const piece of touching) {
		if (piece.zone === zone && piece.part !== undefined) parts.add(piece.part);
	}
	return [...parts];
}

/** The zones that have the occupant, and the zone of each part that it touches. */
export function touchingZones(subject: Occupant, lane: Lane): LuaTuple<[Core[], Map<BasePart, object>]> {
	pollZones(false);
	const touching = new Array<Piece>();
	const zones = zonesOf(subject, lane, EVERY_ZONE, touching);
	const admitted = new Set(zones);
	const parts = new Map<BasePart, object>();
	for (const { part, zone } of touching) {
		if (part !== undefined && admitted.has(zone)) parts.set(part, zone.handle);
	}
	return $tuple(zones, parts);
}

/** Those of the subjects that are in the zone. The engine decides about them all together. */
function among<T extends Occupant>(zone: Core, lane: Lane, subjects: readonly T[]): T[] {
	refresh(zone);
	const scope = scopeOf(zone);
	const movers = new Array<Mover>();
	for (const subject of subjects) {
		if (!isFar(zone, subject, lane)) movers.push(inquire(subject, lane, scope));
	}
	resolvePairs();
	const inside = new Array<T>();
	for (const mover of movers) {
		if (!mover.found.includes(zone)) continue;
		admit(mover, mover.found);
		if (mover.found.includes(zone)) inside.push(mover.subject as T);
	}
	return inside;
}

export function playersIn(zone: Core): Player[] {
	return among(zone, playerLane, Players.GetPlayers());
}

export function itemsIn(zone: Core): Item[] {
	// With no listener no step reads new bodies, and each question would have to.
	if (itemLane.zoneCount === 0) refreshStale(itemLane);
	const items = new Array<Item>();
	for (const [item] of trackedItems) items.push(item);
	return among(zone, itemLane, items);
}

export function partsIn(zone: Core): BasePart[] {
	refresh(zone);
	const parts = findLooseParts(zone);
	// A stay outlasts anchoring, a margin, and flags that hide a part from the query.
	for (const mover of zone.channels.get(partLane.kind)?.inside ?? new Set<Mover>())
		parts.add(mover.subject as BasePart);
	return among(zone, partLane, [...parts]);
}
