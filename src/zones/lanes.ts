//!native
//!optimize 2
import { enlist, newWorklist } from "../support/worklist";
import { addRow, moveRow, newBucket, sizeOf, voidClearance } from "./buckets";
import { Detection, INTERVALS } from "./enums";
import { Bucket, Core, Kind, Lane, Mover } from "./records";

const FRAME_RATE = 60;
/** Occupants are dealt to frames in batches, since a frame's first check costs far more than those that follow it. */
const BATCH = 32;

function newLane(kind: Kind): Lane {
	return {
		kind,
		members: new Set(),
		stale: [],
		buckets: [newBucket()],
		asleep: newBucket(),
		cursor: 0,
		credit: 0,
		interval: 0,
		zoneCount: 0,
		accuracyCounts: new Map(),
		wholeBodyCount: 0,
		sweepCount: 0,
		zoneVolume: 0,
		bodyVolume: 0,
	};
}

export const playerLane = newLane(Kind.Player);
export const itemLane = newLane(Kind.Item);
export const localPlayerLane = newLane(Kind.LocalPlayer);
export const partLane = newLane(Kind.Part);
export const followerLane = newLane(Kind.Follower);
export const lanes: readonly Lane[] = [playerLane, itemLane, localPlayerLane, partLane, followerLane];

/** The lanes that some zone listens to. */
export const activeLanes = new Array<Lane>();

/** Those to check in the next step, whatever their turn. */
export const hurried = newWorklist<Mover>();

/** Followers on the move. They keep their turn, since waking one for each check costs more than the check. */
export const roaming = new Set<Mover>();

let dealt = 0;

function nextBucket({ buckets }: Lane): Bucket {
	if (sizeOf(buckets[0]) < BATCH) return buckets[0];
	dealt += 1;
	return buckets[dealt.idiv(BATCH) % buckets.size()];
}

/** Gives the mover a turn in each interval. The turn never shifts, so no check is ever late. */
export function schedule(mover: Mover): void {
	const lane = mover.lane;
	if (mover.bucket === false) addRow(nextBucket(lane), mover);
	else if (mover.bucket === lane.asleep) moveRow(mover, nextBucket(lane));
}

/** Makes the mover's next check a full one. */
export function wake(mover: Mover): void {
	if (mover.body === false) return;
	mover.woken = true;
	schedule(mover);
	voidClearance(mover);
}

export function hurry(mover: Mover): void {
	if (mover.body === false) return;
	wake(mover);
	enlist(hurried, mover);
}

/** Follows the finest accuracy that any of the lane's zones asks for. */
export function retime(lane: Lane): void {
	let interval = math.huge;
	for (const [accuracy, count] of lane.accuracyCounts) {
		if (count > 0) interval = math.min(interval, INTERVALS.get(accuracy)!);
	}
	if (interval === math.huge || interval === lane.interval) return;
	const previous = lane.buckets;
	lane.interval = interval;
	lane.buckets = [];
	lane.cursor = 0;
	for (const _ of $range(1, math.max(1, math.round(interval * FRAME_RATE)))) lane.buckets.push(newBucket());
	for (const bucket of previous) {
		for (const [, mover] of table.clone(bucket.movers)) {
			moveRow(mover, nextBucket(lane));
			// A new turn could otherwise come later than the old one was due.
			enlist(hurried, mover);
		}
	}
}

export function usesWholeBody(zone: Core): boolean {
	const { enterDetection, exitDetection } = zone.settings;
	return enterDetection === Detection.WholeBody || exitDetection === Detection.WholeBody;
}

/** Adds a zone's needs to the lanes of its mask, or takes them away. */
export function tally(zone: Core, sign: 1 | -1): void {
	const { accuracy, sweep } = zone.settings;
	for (const lane of lanes) {
		if ((zone.mask & lane.kind) === 0) continue;
		lane.zoneCount += sign;
		lane.zoneVolume += sign * zone.bulk;
		lane.accuracyCounts.set(accuracy, (lane.accuracyCounts.get(accuracy) ?? 0) + sign);
		if (usesWholeBody(zone)) lane.wholeBodyCount += sign;
		if (sweep) lane.sweepCount += sign;
	}
}

export function addBulk(zone: Core, volume: number): void {
	zone.bulk += volume;
	if (zone.mask === 0) return;
	for (const lane of lanes) {
		if ((zone.mask & lane.kind) !== 0) lane.zoneVolume += volume;
	}
}
