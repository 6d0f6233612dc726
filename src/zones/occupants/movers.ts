// Keeps a tracked occupant's body current: arriving, changing and going.
import { Janitor } from "@rbxts/janitor";
import { delist } from "../../support/worklist";
import { connectLasting } from "../../support/lasting";
import { removeRow, sourceOf } from "../buckets";
import { endStays } from "../checks/stays";
import { hurried, hurry } from "../lanes";
import { Lane, Mover } from "../records";
import { countedVolume } from "../space/pieces";
import { ExitReason } from "../types";
import { locate, measureLimbs, NOWHERE, readBody } from "./bodies";

/** A whole character fills about 4 x 5 x 1 studs to its root's 2 x 2 x 1. */
const CHARACTER_TO_ROOT = 5;
const MOST_STALE = 64;

function volumeOf(mover: Mover): number {
	return mover.body === false ? 0 : countedVolume(mover.body.half) * (mover.jointed ? CHARACTER_TO_ROOT : 1);
}

function leaveWorld(mover: Mover, reason: ExitReason): void {
	endStays(mover, reason);
	removeRow(mover);
	delist(hurried, mover);
	mover.lane.members.delete(mover);
	mover.last = NOWHERE;
}

/** Has the body read again at the next step. By then a change that takes several signals is whole. */
export function markStale(mover: Mover): void {
	if (mover.stale) return;
	mover.stale = true;
	// With no steps to empty it, the list must not grow without end.
	if (mover.lane.stale.push(mover) > MOST_STALE && mover.lane.zoneCount === 0) refreshStale(mover.lane);
}

function watchBody(mover: Mover): void {
	const { model, root } = mover;
	if (model === false && root === false) return;
	const janitor = (mover.janitor ??= new Janitor());
	const changed = () => {
		// A deferred signal may outlast the mover.
		if (mover.janitor === janitor) markStale(mover);
	};
	const watchPart = (part: BasePart) => {
		janitor.Add(connectLasting(part.GetPropertyChangedSignal("Size"), changed));
		if (part.IsA("Part")) janitor.Add(connectLasting(part.GetPropertyChangedSignal("Shape"), changed));
	};
	if (root !== false) watchPart(root);
	if (model === false) return;

	const partChanged = (instance: Instance) => {
		if (instance.IsA("BasePart") || instance.IsA("Humanoid")) changed();
	};
	janitor.Add(connectLasting(model.DescendantAdded, partChanged));
	janitor.Add(connectLasting(model.DescendantRemoving, partChanged));
	janitor.Add(connectLasting(model.AncestryChanged, changed));
	if (!mover.jointed) janitor.Add(connectLasting(model.GetPropertyChangedSignal("PrimaryPart"), changed));
	if (root === false || mover.lane.wholeBodyCount === 0) return;
	for (const limb of measureLimbs(mover, model, locate(mover))) {
		if (limb.part !== root) watchPart(limb.part!);
	}
}

export function refreshMover(mover: Mover): void {
	const { lane, model } = mover;
	mover.stale = false;
	lane.bodyVolume -= volumeOf(mover);
	mover.janitor?.Cleanup();
	readBody(mover);
	watchBody(mover);
	lane.bodyVolume += volumeOf(mover);
	if (mover.body === false || mover.model !== model) leaveWorld(mover, "despawned");
	if (mover.body === false) return;
	lane.members.add(mover);
	// Its row may name a root that has been replaced.
	if (mover.bucket !== false) mover.bucket.sources.set(mover.row, sourceOf(mover));
	hurry(mover);
}

/** Reads the stale bodies, in the order in which they came. Parts made together are then read together, which is faster. */
export function refreshStale(lane: Lane): void {
	const stale = lane.stale;
	lane.stale = [];
	for (const mover of stale) {
		if (mover.stale) refreshMover(mover);
	}
}

/** Stops following the mover, and queues its exits. */
export function releaseMover(mover: Mover, reason: ExitReason): void {
	mover.stale = false;
	mover.lane.bodyVolume -= volumeOf(mover);
	mover.janitor?.Destroy();
	mover.janitor = undefined;
	mover.body = false;
	leaveWorld(mover, reason);
}
