// Loose parts. A touch or a query only says where to look: the part is then checked like an item, until it has gone.
import { Workspace } from "@rbxts/services";
import { delist, enlist, newWorklist } from "../../support/worklist";
import { signedDistance } from "../../geometry/distance";
import { scanBox } from "../../geometry/grid";
import { boxVolume } from "../../geometry/solid";
import { voidClearance } from "../buckets";
import { counters } from "../counters";
import { INTERVALS } from "../enums";
import { deliver } from "../events/delivery";
import { partLane } from "../lanes";
import { Watch, watchPresence } from "../presence";
import { Core, Kind, Mover } from "../records";
import { grid, outlineOf } from "../space/pieces";
import { isSolidPart } from "../space/shapes";
import { ExitReason } from "../types";
import { locate, newMover } from "./bodies";
import { addSensor, canBeTouched, mute, removeSensor, unmute } from "./canTouch";
import { markStale, releaseMover } from "./movers";

/** A client's touch can arrive before the position that caused it. */
const LEAST_GRACE = 0.1;
/** The engine may count parts this far apart as still touching. */
const CONTACT = 0.25;
/** A zone whose pieces fill less of its bounds than this is searched piece by piece. */
const SPARSE = 1 / 16;

interface Visitor {
	readonly mover: Mover;
	readonly presence: Watch;
	/** Until then it is kept even if it is far away, so that more touches from it cost nothing. */
	keptUntil: number;
}

/** How one zone finds its visitors. */
interface Scout {
	readonly zone: Core;
	readonly sensed: Set<BasePart>;
	readonly changed: () => void;
	dueAt: number;
}

export const visitors = new Map<BasePart, Visitor>();
const scouts = new Map<Core, Scout>();
/** Those whose zone has changed, or cannot be touched. */
const searching = newWorklist<Scout>();
let clock = 0;

function forget(part: BasePart, reason: ExitReason): void {
	const visitor = visitors.get(part)!;
	visitors.delete(part);
	visitor.presence.Disconnect();
	releaseMover(visitor.mover, reason);
	unmute(part);
}

function visit(part: BasePart): void {
	const keptUntil = clock + math.max(partLane.interval, LEAST_GRACE);
	const known = visitors.get(part);
	if (known !== undefined) {
		known.keptUntil = keptUntil;
		return;
	}
	if (partLane.zoneCount === 0 || part.Anchored || !isSolidPart(part) || !part.IsDescendantOf(Workspace)) return;
	const mover = newMover(part, partLane);
	const presence = watchPresence(part, () => {
		if (visitors.get(part)?.mover !== mover || part.IsDescendantOf(Workspace)) return;
		forget(part, "despawned");
		deliver();
	});
	visitors.set(part, { mover, presence, keptUntil });
	markStale(mover);
}

/** A part that is out by `Point` may still touch the zone, and then gives no new touch when it goes further in. */
function mayBeTouching(mover: Mover): boolean {
	const position = locate(mover);
	const reach = mover.outer + CONTACT;
	for (const index of $range(1, scanBox(grid, position, Vector3.one.mul(reach)))) {
		const piece = grid.hits[index - 1];
		if ((piece.zone.mask & Kind.Part) !== 0 && signedDistance(piece, position, reach) <= reach) return true;
	}
	return false;
}

function settled(mover: Mover): void {
	const part = mover.subject as BasePart;
	let quiet = false;
	for (const zone of mover.stays) quiet ||= zone.settings.disableCanTouch;
	if (quiet) mute(part);
	else unmute(part);
	if (mover.nearby || mover.body === false) return;
	if (clock >= visitors.get(part)!.keptUntil && !mayBeTouching(mover)) forget(part, "moved");
	else voidClearance(mover);
}

/** The unanchored parts in the zone's bounds, other than its own. */
export function findLooseParts(zone: Core): Set<BasePart> {
	const loose = new Set<BasePart>();
	const outline = outlineOf(zone);
	if (outline === undefined) return loose;
	const search = (cframe: CFrame, half: Vector3) => {
		counters.queries += 1;
		for (const part of Workspace.GetPartBoundsInBox(cframe, half.mul(2))) {
			if (!part.Anchored && !zone.parts.has(part) && isSolidPart(part)) loose.add(part);
		}
	};
	const half = outline.high.sub(outline.low).div(2);
	if (zone.pieces.size() > 1 && zone.bulk >= boxVolume(half) * SPARSE) {
		search(new CFrame(outline.low.add(half)), half);
	} else {
		for (const piece of zone.pieces) {
			if (piece.level !== false) search(piece.cframe, piece.half);
		}
	}
	return loose;
}

/** Gives each of the zone's parts a sensor. Returns whether touches alone will find every visitor from now on. */
function placeSensors(scout: Scout): boolean {
	const { zone, sensed, changed } = scout;
	for (const part of sensed) {
		if (zone.parts.has(part)) continue;
		sensed.delete(part);
		removeSensor(part, changed);
	}
	let touchable = zone.settings.autoUpdate;
	// CanTouch is written here, and a game's handler of that may change or destroy the zone.
	for (const { part } of table.clone(zone.pieces)) {
		if (part !== undefined && !sensed.has(part) && scouts.get(zone) === scout) {
			addSensor(part, changed, visit);
			if (scouts.get(zone) === scout) sensed.add(part);
			else removeSensor(part, changed);
		}
		touchable &&= part !== undefined && canBeTouched(part);
	}
	return touchable;
}

/** A zone that a script moves onto a resting part is never touched by it, so it searches again. */
export function searchAgain(zone: Core): void {
	scouts.get(zone)?.changed();
}

/** Its settings decide whether touches are enough, and how long a search may wait. */
export function searchAtNextStep(zone: Core): void {
	const scout = scouts.get(zone);
	if (scout === undefined) return;
	scout.dueAt = 0;
	scout.changed();
}

export function runScouts(dt: number): void {
	clock += dt;
	if (searching.items === false) return;
	// One is due if waiting for another frame would make it late.
	let due: Scout[] | undefined;
	for (const scout of searching.items) {
		if (clock + dt * 0.99 >= scout.dueAt) (due ??= []).push(scout);
	}
	if (due === undefined) return;
	for (const scout of due) {
		if (scouts.get(scout.zone) !== scout) continue;
		scout.dueAt = clock + INTERVALS.get(scout.zone.settings.accuracy)!;
		if (placeSensors(scout)) delist(searching, scout);
		for (const part of findLooseParts(scout.zone)) visit(part);
	}
}

export function startScouting(zone: Core): void {
	const scout: Scout = { zone, sensed: new Set(), changed: () => enlist(searching, scout), dueAt: 0 };
	scouts.set(zone, scout);
	scout.changed();
}

export function stopScouting(zone: Core): void {
	const scout = scouts.get(zone)!;
	scouts.delete(zone);
	delist(searching, scout);
	for (const part of scout.sensed) removeSensor(part, scout.changed);
	scout.sensed.clear();
}

/** Starts the part lane. Returns the way to stop it. */
export function followVisitors(): () => void {
	partLane.settled = settled;
	return () => {
		for (const [part] of visitors) forget(part, "untracked");
	};
}
