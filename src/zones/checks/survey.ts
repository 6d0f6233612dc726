//!native
//!optimize 2
// Finds the zones that an occupant is geometrically in, by signed distance, and how far it can go before that changes.
import { gapToBox, passesThrough } from "../../geometry/approach";
import { signedDistance } from "../../geometry/distance";
import { near, PADDING, within } from "../../geometry/grid";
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
const FAR_ENOUGH = 2;
const ZERO = Vector3.zero;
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
 * Fills `mover.found`, but for what `resolvePairs` will add, and sets its clearance.
 * Returns false if it is sure that nothing about the mover's stays has to change.
 */
export function survey(mover: Mover, position: Vector3, scope?: Scope): boolean {
	const { inner, outer } = mover.body as Limb;
	const { lane, found, stays } = mover;
	// Set by whatever can change an answer while the root stands still.
	let restless = false;
	let reach = outer;
	if (mover.model !== false && (scope === undefined ? lane.wholeBodyCount > 0 : scope.wholeBody)) {
		restless = !mover.jointed;
		if (restless || mover.limbs === false) measureLimbs(mover, mover.model, position);
		reach = mover.span;
	}

	let [pieces, sight] = near(grid, position);
	if (scope?.pieces !== undefined) {
		pieces = scope.pieces;
		sight = math.huge;
	} else if (reach >= PADDING) {
		const around = Vector3.one.mul(reach);
		pieces = within(grid, position.sub(around), position.add(around));
		sight = reach + PADDING;
	}
	if (found.size() > 0) found.clear();
	mover.anchor = position;
	mover.resting = false;

	let clearance = sight - reach;
	let heldCount = 0;
	let unsettled = false;
	let stamp = 0;
	if (pieces !== undefined) {
		for (const piece of pieces) {
			const outside = vector.max(vector.abs(position.sub(piece.boxCentre)).sub(piece.boxExtent), ZERO);
			const gap = vector.magnitude(outside) - reach;
			if (gap > clearance) continue;
			const zone = piece.zone;
			if (scope === undefined ? (zone.mask & lane.kind) === 0 : !scope.includes(zone)) continue;
			if (gap > FAR_ENOUGH) {
				clearance = gap;
				continue;
			}
			if (stamp === 0) stamp = nextStamp();
			else if (zone.stamp === stamp && mover.touching === undefined) continue;

			const held = stays.has(zone);
			const detection = detectionFor(zone, held);
			const margin = held ? zone.settings.exitMargin : 0;
			const distance = signedDistance(piece, position) - margin;
			const beyond = detection === POINT ? distance : distance - (detection === WHOLE_BODY ? reach : outer);
			const depth = detection === POINT ? -distance : inner - distance;
			if (piece.movedAt !== false) restless = true;
			if (beyond > 0) {
				if (beyond < clearance) clearance = beyond;
			} else if (depth >= 0 && (piece.shape !== Shape.Mesh || margin > 0)) {
				if (depth < clearance) clearance = depth;
				zone.stamp = stamp;
				register(mover, piece);
				if (held) heldCount += 1;
				else unsettled = true;
			} else if (beyond <= 0) {
				doubts.push(piece);
			}
		}
	}

	let doubted = false;
	if (stamp !== 0) {
		for (const piece of doubts) doubted ||= piece.zone.stamp !== stamp || mover.touching !== undefined;
		if (doubted && !settleDoubts(mover, position, stamp)) restless = true;
		if (doubts.size() > 0) doubts.clear();
		if (doubted && !restless) mover.resting = mover.root === false ? CFrame.identity : mover.root.CFrame;
		for (const zone of found) {
			if (zone.askers > 0 && lane.kind !== Kind.Follower) unsettled = true;
		}
	}
	mover.nearby = doubted || found.size() > 0;
	mover.clearanceSquared = restless || doubted ? 0 : clearance * clearance;
	return unsettled || doubted || heldCount !== mover.stayCount;
}

/** Notes the sweeping zones that the mover went right through. Returns whether there were any. */
export function sweep(mover: Mover, from: Vector3, to: Vector3): boolean {
	if (!(vector.magnitude(to.sub(from)) <= LONGEST_SWEEP)) return false;
	const inner = (mover.body as Limb).inner;
	const around = Vector3.one.mul(inner);
	for (const piece of within(grid, vector.min(from, to).sub(around), vector.max(from, to).add(around))) {
		const zone = piece.zone;
		if (!zone.settings.sweep || (zone.mask & mover.lane.kind) === 0 || mover.stays.has(zone)) continue;
		if (!passesThrough(piece, from, to, zone.settings.enterDetection === POINT ? 0 : inner)) continue;
		if (mover.crossed === false) mover.crossed = [];
		mover.crossed.push(zone);
	}
	return mover.crossed !== false;
}
