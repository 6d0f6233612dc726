//!native
//!optimize 2
import { enlist } from "../../support/worklist";
import { Channel } from "../../wire/protocol";
import type { Entity, Marks, Place, Viewer, World } from "./world";

// Changes are only marked as they happen, for each viewer apart, and become messages when that viewer is settled.
// So an RPC that settles its receivers early changes nothing in what anybody else receives.

function mark(marks: Marks, entity: Entity, mask: number): void {
	const before = marks.masks.get(entity);
	if (before === undefined) marks.order.push(entity);
	marks.masks.set(entity, (before ?? 0) | mask);
}

/** Notes that a viewer joined or left an area. */
export function touch(world: World, viewer: Viewer, place: Place): void {
	if (!viewer.ready) return;
	viewer.touched.push(place);
	world.unsettled.add(viewer);
}

/** Notes that a viewer may have gained or lost sight of an object. */
export function recheck(viewer: Viewer, entity: Entity): void {
	if (!viewer.ready) return;
	enlist(viewer.recheck, entity);
	entity.world.unsettled.add(viewer);
}

export function markChangedFor(viewer: Viewer, entity: Entity, mask: number): void {
	mark(viewer.changes, entity, mask);
	entity.world.unsettled.add(viewer);
}

/** Notes changed channels for all who have the object. Its owner needs no echo of what it writes itself. */
export function markChanged(entity: Entity, mask: number): void {
	entity.encoded = undefined;
	const echoed = (mask & ~entity.spec.writable) === 0 ? entity.keeper : undefined;
	const unsettled = entity.world.unsettled;
	for (const viewer of entity.viewers) {
		if (viewer === echoed) continue;
		mark(viewer.changes, entity, mask);
		unsettled.add(viewer);
	}
}

/** Tells the owner the server's values of some channels, and voids what it wrote to them before it hears. */
export function correct(entity: Entity, channels: number): void {
	const keeper = entity.keeper;
	const mask = channels & entity.spec.writable;
	if (keeper === undefined || mask === 0) return;
	keeper.epoch += 1;
	const voided = (entity.voided ??= new Map());
	for (let bit: number = Channel.Pose; bit <= mask; bit *= 2)
		if (bit32.btest(mask, bit)) voided.set(bit, keeper.epoch);
	if (!keeper.ready) return;
	mark(keeper.corrections, entity, mask);
	entity.world.unsettled.add(keeper);
}
