//!optimize 2
import type { Entity, Motions } from "./world";

/** Stands in `sentAt` for an object that has moved since its lane last sent. */
export const UNSENT = math.huge;

/** Gives a new object, at rest, a slot. */
export function takeSlot(motions: Motions, entity: Entity, cframe: CFrame): number {
	const slot = motions.free.pop() ?? motions.ids.size();
	motions.ids[slot] = entity.id;
	motions.entities[slot] = entity;
	motions.sentAt[slot] = false;
	motions.shortcuts[slot] = false;
	motions.trackers[slot] = false;
	store(motions, slot, cframe);
	return slot;
}

export function freeSlot(motions: Motions, slot: number): void {
	motions.entities[slot] = false;
	motions.free.push(slot);
}

function store(motions: Motions, slot: number, cframe: CFrame): void {
	motions.cframes[slot] = cframe;
	motions.positions[slot] = cframe.Position;
	motions.looks[slot] = cframe.LookVector;
}

export function poseOf(entity: Entity): CFrame {
	return entity.lastPose ?? entity.motions.cframes[entity.slot];
}

export function move(entity: Entity, cframe: CFrame): void {
	const { motions, slot } = entity;
	if (cframe === motions.cframes[slot]) return;
	if (motions.sentAt[slot] === false) {
		entity.world.laneOf.get(entity.spec)!.started.push(slot);
		const tracker = motions.trackers[slot];
		if (tracker) tracker.moved();
	}
	store(motions, slot, cframe);
	motions.sentAt[slot] = UNSENT;
}

/** Has the object's lane work out anew who needs its poses. */
export function reroute(entity: Entity): void {
	if (entity.lastPose === undefined) entity.motions.shortcuts[entity.slot] = false;
}

/** Parts a destroyed object from its slot and the zones. A slot that is still in a lane is freed by that lane. */
export function retire(entity: Entity): void {
	const { motions, slot } = entity;
	const tracker = motions.trackers[slot];
	motions.trackers[slot] = false;
	reroute(entity);
	entity.lastPose = poseOf(entity);
	entity.slot = -1;
	if (motions.sentAt[slot] === false) freeSlot(motions, slot);
	if (tracker) tracker.stop();
}
