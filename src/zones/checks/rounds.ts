//!native
//!optimize 2
// Checks the occupants whose turn it is. Most cost one position read and one comparison.
import { takeAll } from "../../support/worklist";
import { signedDistance } from "../../geometry/distance";
import { calm, isDisturbed, PADDING, scan } from "../../geometry/grid";
import { moveRow, sizeOf } from "../buckets";
import { counters } from "../counters";
import { deliver } from "../events/delivery";
import { activeLanes, hurried, roaming, wake } from "../lanes";
import { locate } from "../occupants/bodies";
import { Bucket, Kind, Lane, Mover } from "../records";
import { grid } from "../space/pieces";
import { resolvePairs } from "./engine";
import { settle } from "./stays";
import { FAR_ENOUGH, survey, sweep } from "./survey";

/** Handlers can hurry occupants without end, so what is left after this many passes waits for the next step. */
const MOST_PASSES = 3;

const unsettled = new Array<Mover>();

function examine(mover: Mover, position: Vector3): void {
	const { woken, resting, lane } = mover;
	if (resting !== false && position === (mover.bucket as Bucket).anchors.get(mover.row)) {
		if (mover.root === false || mover.root.CFrame === resting) return;
	}
	if (mover.pending) return;
	counters.surveys += 1;
	mover.woken = false;
	let changed = survey(mover, position);
	if (lane.sweepCount > 0 && sweep(mover, mover.last, position)) changed = true;
	if (changed || woken || lane.settled !== undefined || position !== position) {
		mover.pending = true;
		unsettled.push(mover);
	}
}

/**
 * The clearance is used up. While at most one piece is near, the index and that piece can renew it, without a look at
 * the mover or at any zone. Returns false if it takes a survey.
 */
function renew(bucket: Bucket, row: number, position: Vector3, moved: Vector3): boolean {
	let piece = bucket.nearest.get(row)!;
	let { X: slope, Y: offset, Z: others } = bucket.terms.get(row)!;
	others = piece === false ? 0 : others - vector.magnitude(moved);
	if (!(others > FAR_ENOUGH)) {
		const reach = bucket.reaches.get(row)!;
		if (reach === false) {
			if (!(others > 0)) return false;
		} else {
			const [count, beyond] = scan(grid, position, reach + FAR_ENOUGH);
			const hit = count === 1 && grid.hits[0];
			if (count > 1 || !(beyond > reach)) return false;
			others = beyond - reach;
			if (hit !== piece) {
				if (piece !== false && slope < 0) return false;
				// Further than its radius, a body is out by every detection.
				[piece, slope, offset] = [hit, 1, -reach];
				bucket.nearest.set(row, piece);
			}
		}
	}
	let clearance = others;
	if (piece !== false) {
		const room = slope * signedDistance(piece, position, math.abs(offset)) + offset;
		if (!(room > 0)) return false;
		clearance = piece.movedAt === false ? math.min(room, others) : 0;
		bucket.terms.set(row, new Vector3(slope, offset, others));
	}
	bucket.anchors.set(row, position);
	bucket.limits.set(row, clearance * clearance);
	return true;
}

function checkBucket(bucket: Bucket, sweeping: boolean): void {
	const { anchors, limits } = bucket;
	for (const [row, source] of bucket.sources) {
		const position = source.Position;
		const moved = position.sub(anchors.get(row)!);
		if (!(vector.dot(moved, moved) < limits.get(row)!) && !renew(bucket, row, position, moved)) {
			examine(bucket.movers.get(row)!, position);
		}
		if (sweeping) bucket.movers.get(row)!.last = position;
	}
}

/** Followers say when they move, so they need no turn until they do. */
function restFollowers(lane: Lane, bucket: Bucket): void {
	for (const row of $range(sizeOf(bucket), 1, -1)) {
		const mover = bucket.movers.get(row)!;
		if (roaming.has(mover)) continue;
		if (!mover.pending && (bucket.limits.get(row)! > 0 || mover.resting !== false)) moveRow(mover, lane.asleep);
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
		const size = sizeOf(bucket);
		if (size === 0) continue;
		counters.checks += size;
		checkBucket(bucket, lane.sweepCount > 0);
		if (lane.kind === Kind.Follower) restFollowers(lane, bucket);
	}
}

function wakeIn(bucket: Bucket, awake: boolean): void {
	// Backwards, since waking a follower takes it out of its bucket.
	for (const row of $range(sizeOf(bucket), 1, -1)) {
		// A body this large sees beyond its own cell.
		const wide = bucket.reaches.get(row) === false && bucket.movers.get(row)!.span + FAR_ENOUGH > PADDING;
		if (!wide && !isDisturbed(grid, bucket.anchors.get(row)!)) continue;
		// One that is in no zone only has to look at the index again.
		const vacant = bucket.nearest.get(row) === false || bucket.terms.get(row)!.X > 0;
		if (vacant && awake && bucket.reaches.get(row) !== false) {
			bucket.limits.set(row, 0);
			bucket.nearest.set(row, false);
		} else {
			wake(bucket.movers.get(row)!);
		}
	}
}

/** Wakes the occupants near the zones that changed. */
export function wakeDisturbed(): void {
	for (const lane of activeLanes) {
		for (const bucket of lane.buckets) wakeIn(bucket, true);
		wakeIn(lane.asleep, false);
	}
	calm(grid);
}

function checkHurried(): void {
	for (const mover of takeAll(hurried)) {
		if (mover.lane.zoneCount === 0 || mover.stale) continue;
		const position = locate(mover);
		counters.checks += 1;
		examine(mover, position);
		mover.last = position;
	}
}

/** Checks those in a hurry, has the engine decide what is open, and announces the changes. */
export function finishRound(): void {
	for (const _ of $range(1, MOST_PASSES)) {
		if (hurried.count > 0) checkHurried();
		if (unsettled.size() > 0) {
			resolvePairs();
			// Popping, unlike `clear`, does not cost as much as the longest the list has ever been.
			while (unsettled.size() > 0) {
				const mover = unsettled.pop()!;
				mover.pending = false;
				settle(mover);
			}
		}
		deliver();
		if (hurried.count === 0) return;
	}
}
