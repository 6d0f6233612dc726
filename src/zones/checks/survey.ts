//!native
//!optimize 2
// Finds the zones that an occupant is geometrically in, by signed distance, and how far it can go before that changes.
import { gapToBox, passesThrough } from "../../geometry/approach";
import { signedDistance } from "../../geometry/distance";
import { PADDING, scan, scanBox } from "../../geometry/grid";
import { Shape } from "../../geometry/solid";
import { nextStamp } from "../counters";
import { Detection } from "../enums";
import { measureLimbs, SPECK } from "../occupants/bodies";
import { Core, Kind, Limb, Mover, Piece } from "../records";
import { grid } from "../space/pieces";
import { askEngine, register } from "./engine";

/** A longer move between two checks is a teleport, and is not swept. */
const LONGEST_SWEEP = 256;
/** From this far, the distance to a piece's box is clearance enough, and its shape is not looked at. */
export const FAR_ENOUGH = 1;
const POINT = Detection.Point;
const WHOLE_BODY = Detection.WholeBody;

/** What a question looks at. A step has none, and looks at the zones that listen. */
export interface Scope {
	readonly includes: (zone: Core) => boolean;
	readonly wholeBody: boolean;
	/** Spares the index, when the pieces are few and known. */
	readonly pieces?: readonly Piece[];
}

const doubts = new Array<Piece>();

/** A stay lasts while either detection holds, and each detection takes in those numbered after it. */
function detectionFor(zone: Core, held: boolean): Detection {
	const settings = zone.settings;
	return held ? math.min(settings.enterDetection, settings.exitDetection) : settings.enterDetection;
}

/** Decides about one limb near a piece's surface, or asks the engine to. Returns true if it is known to be in. */
function judgeLimb(mover: Mover, limb: Limb, piece: Piece, margin: number): boolean {
	limb.cframe = limb.part!.CFrame;
	if (margin > 0) return gapToBox(piece, limb.cframe, limb.half) <= margin;
	askEngine(mover, limb, piece);
	return false;
}

function judgeLimbs(mover: Mover, limbs: readonly Limb[], piece: Piece, margin: number): boolean {
	const exact = piece.shape !== Shape.Mesh || margin > 0;
	let unsure: Limb[] | undefined;
	for (const limb of limbs) {
		const distance = signedDistance(piece, limb.part!.Position) - margin;
		if (exact && distance <= limb.inner) return true;
		if (distance <= limb.outer) (unsure ??= []).push(limb);
	}
	return unsure !== undefined && unsure.some((limb) => judgeLimb(mover, limb, piece, margin));
}

/** Takes up the pieces whose surface passes through the body's reach. Returns whether only the root was in doubt. */
function settleDoubts(mover: Mover, position: Vector3, stamp: number): boolean {
	let limbs: Limb[] | undefined;
	for (const piece of doubts) {
		const zone = piece.zone;
		if (zone.stamp === stamp && mover.touching === undefined) continue;
		const held = mover.stays.has(zone);
		const detection = detectionFor(zone, held);
		const margin = held ? zone.settings.exitMargin : 0;
		let inside = false;
		if (detection === POINT || mover.root === false) {
			SPECK.cframe = new CFrame(position);
			askEngine(mover, SPECK, piece);
		} else if (detection === WHOLE_BODY && mover.model !== false) {
			limbs ??= measureLimbs(mover, mover.model, position);
			inside = judgeLimbs(mover, limbs, piece, margin);
		} else {
			inside = judgeLimb(mover, mover.body as Limb, piece, margin);
		}
		if (!inside) continue;
		zone.stamp = stamp;
		register(mover, piece);
	}
	return limbs === undefined;
}

/**
 * Fills `mover.found`, but for what `resolvePairs` will add, and writes the clearance to the mover's row.
 * Returns false if it is sure that nothing about the mover's stays has to change.
 */
export function survey(mover: Mover, position: Vector3, scope?: Scope): boolean {
	const { inner, outer } = mover.body as Limb;
	const { lane, found, stays } = mover;
	// Set by whatever can change an answer while the root stands still.
	let restless = false;
	let reach = outer;
	if ((scope === undefined ? lane.wholeBodyCount > 0 : scope.wholeBody) && mover.model !== false) {
		restless = !mover.jointed;
		if (restless || mover.limbs === false) measureLimbs(mover, mover.model, position);
		reach = mover.span;
	}

	let pieces: readonly Piece[] = grid.hits;
	let count: number;
	let others = FAR_ENOUGH;
	const narrow = reach + FAR_ENOUGH <= PADDING;
	if (scope !== undefined && scope.pieces !== undefined) {
		pieces = scope.pieces;
		count = pieces.size();
	} else if (narrow) {
		[count, others] = scan(grid, position, reach + FAR_ENOUGH);
		others -= reach;
	} else {
		count = scanBox(grid, position, Vector3.one.mul(reach + FAR_ENOUGH));
	}
	if (found.size() > 0) found.clear();

	let clearance = others;
	let nearest: Piece | false = false;
	let [slope, offset] = [0, 0];
	let heldCount = 0;
	let unsettled = false;
	let moving = false;
	const stamp = nextStamp();
	for (const index of $range(1, count)) {
		const piece = pieces[index - 1];
		const zone = piece.zone;
		if (scope === undefined ? (zone.mask & lane.kind) === 0 : !scope.includes(zone)) continue;
		if (zone.stamp === stamp && mover.touching === undefined) continue;

		const held = stays.has(zone);
		const detection = detectionFor(zone, held);
		const margin = held ? zone.settings.exitMargin : 0;
		const distance = signedDistance(piece, position);
		const outBeyond = detection === POINT ? margin : margin + (detection === WHOLE_BODY ? reach : outer);
		const inWithin = detection === POINT ? margin : margin + inner;
		let room = distance - outBeyond;
		const outside = room > 0;
		if (piece.movedAt !== false) moving = true;
		if (!outside) {
			room = inWithin - distance;
			if (!(room >= 0) || (piece.shape === Shape.Mesh && margin === 0)) {
				if (distance <= outBeyond) doubts.push(piece);
				continue;
			}
			zone.stamp = stamp;
			register(mover, piece);
			if (held) heldCount += 1;
			if (!held || (zone.askers > 0 && lane.kind !== Kind.Follower)) unsettled = true;
		}
		// A piece that moves may be anywhere by the next check.
		if (piece.movedAt !== false) room = 0;
		if (room < clearance) {
			others = clearance;
			clearance = room;
			nearest = piece;
			slope = outside ? 1 : -1;
			offset = outside ? -outBeyond : inWithin;
		} else if (room < others) {
			others = room;
		}
	}

	let doubted = false;
	mover.resting = false;
	if (doubts.size() > 0) {
		for (const piece of doubts) doubted ||= piece.zone.stamp !== stamp || mover.touching !== undefined;
		const byRoot = doubted && settleDoubts(mover, position, stamp);
		doubts.clear();
		if (byRoot && !restless && !moving) mover.resting = mover.root === false ? SPECK.cframe : mover.root.CFrame;
	}
	const nearby = doubted || found.size() > 0;
	mover.nearby = nearby;

	const { bucket, row } = mover;
	if (bucket !== false) {
		const steady = !restless && !doubted;
		// A sweep has to see every move near a piece.
		const shortcuts = steady && narrow && lane.sweepCount === 0;
		bucket.anchors.set(row, position);
		bucket.limits.set(row, steady ? clearance * clearance : 0);
		bucket.nearest.set(row, shortcuts && nearest);
		if (nearest !== false) bucket.terms.set(row, new Vector3(slope, offset, others));
		bucket.vacant.set(row, shortcuts && !nearby && reach);
	}
	return unsettled || doubted || heldCount !== mover.stayCount;
}

/** Notes the sweeping zones that the mover went right through. Returns whether there were any. */
export function sweep(mover: Mover, from: Vector3, to: Vector3): boolean {
	const half = to.sub(from).div(2);
	if (!(vector.magnitude(half) * 2 <= LONGEST_SWEEP)) return false;
	const inner = (mover.body as Limb).inner;
	for (const index of $range(1, scanBox(grid, from.add(half), vector.abs(half).add(Vector3.one.mul(inner))))) {
		const piece = grid.hits[index - 1];
		const zone = piece.zone;
		if (!zone.settings.sweep || (zone.mask & mover.lane.kind) === 0 || mover.stays.has(zone)) continue;
		if (!passesThrough(piece, from, to, zone.settings.enterDetection === POINT ? 0 : inner)) continue;
		if (mover.crossed === false) mover.crossed = [];
		mover.crossed.push(zone);
	}
	return mover.crossed !== false;
}
