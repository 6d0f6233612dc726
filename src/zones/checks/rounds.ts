//!native
//!optimize 2
// Checks the occupants whose turn it is. Most cost one position read and one comparison.
import { calm, isDisturbed, PADDING } from "../../geometry/grid";
import { counters } from "../counters";
import { deliver } from "../events/delivery";
import { activeLanes, hurried, unschedule, wake } from "../lanes";
import { locate } from "../occupants/bodies";
import { Kind, Lane, Mover } from "../records";
import { grid } from "../space/pieces";
import { resolvePairs } from "./engine";
import { settle } from "./stays";
import { survey, sweep } from "./survey";

/** Handlers can hurry occupants without end, so what is left after this many passes waits for the next step. */
const MOST_PASSES = 3;

const unsettled = new Array<Mover>();

function examine(mover: Mover, position: Vector3): void {
	const woken = mover.clearanceSquared < 0;
	const resting = mover.resting;
	if (resting !== false && !woken && position === mover.anchor) {
		if (mover.root === false || mover.root.CFrame === resting) return;
	}
	if (mover.pending) return;
	counters.surveys += 1;
	const lane = mover.lane;
	let changed = survey(mover, position);
	if (lane.sweepCount > 0 && sweep(mover, mover.last, position)) changed = true;
	if (changed || woken || lane.settled !== undefined || position !== position) {
		mover.pending = true;
		unsettled.push(mover);
	}
}

function checkBucket(bucket: readonly Mover[]): void {
	for (const mover of bucket) {
		const root = mover.root;
		const position = root ? root.Position : (mover.read as () => Vector3)();
		const moved = position.sub(mover.anchor);
		if (!(vector.dot(moved, moved) < mover.clearanceSquared)) examine(mover, position);
		mover.last = position;
	}
}

/** Followers say when they move, so they need no turn until they do. */
function restFollowers(bucket: readonly Mover[]): void {
	for (const index of $range(bucket.size() - 1, 0, -1)) {
		const mover = bucket[index];
		if (!mover.pending && (mover.clearanceSquared > 0 || mover.resting !== false)) unschedule(mover);
	}
}

/** Checks as many of the lane's buckets as it takes to get round them all within the interval. */
export function checkLane(lane: Lane, dt: number): void {
	const buckets = lane.buckets;
	const count = buckets.size();
	let due = 1;
	if (count > 1) {
		const credit = lane.credit + count / math.max(1, math.floor(lane.interval / dt + 1e-3));
		due = math.floor(credit + 1e-6);
		lane.credit = credit - due;
	}
	for (const _ of $range(1, due)) {
		const cursor = (lane.cursor % count) + 1;
		lane.cursor = cursor;
		const bucket = buckets[cursor - 1];
		counters.checks += bucket.size();
		checkBucket(bucket);
		if (lane.kind === Kind.Follower) restFollowers(bucket);
	}
}

/** Wakes the occupants near the zones that changed. */
export function wakeDisturbed(): void {
	if (grid.disturbedLevels.size() === 0) return;
	for (const lane of activeLanes) {
		for (const mover of lane.members) {
			// A body this large sees beyond its own cell.
			if (mover.span >= PADDING || isDisturbed(grid, mover.anchor)) wake(mover);
		}
	}
	calm(grid);
}

function checkHurried(): void {
	for (const mover of hurried) {
		if (mover.lane.zoneCount === 0 || mover.lane.stale.has(mover)) continue;
		const position = locate(mover);
		counters.checks += 1;
		examine(mover, position);
		mover.last = position;
	}
	hurried.clear();
}

/** Checks those in a hurry, has the engine decide what is open, and announces the changes. */
export function finishRound(): void {
	for (const _ of $range(1, MOST_PASSES)) {
		if (!hurried.isEmpty()) checkHurried();
		if (unsettled.size() > 0) {
			resolvePairs();
			for (const mover of unsettled) {
				if (!mover.pending) continue;
				mover.pending = false;
				settle(mover);
			}
			unsettled.clear();
		}
		deliver();
		if (hurried.isEmpty()) return;
	}
}
