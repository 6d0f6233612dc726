//!optimize 2
import { expectEnd, Reader, readVarint } from "../../wire/bytes";
import { readPose } from "../../wire/pose";
import { Channel } from "../../wire/protocol";
import { askNow } from "../callbacks";
import type { Field } from "../catalog";
import { encodeField, Values } from "../values";
import { assign } from "./entities";
import { correct } from "./marks";
import { move } from "./motions";
import { violate } from "./violations";
import type { Entity, Viewer, World } from "./world";

const NO_STATE: Values = table.freeze(new Map()) as Values;
const NO_FIELDS = table.freeze<string[]>([]);

/** The object that a write is for, if the sender owns it. A former owner's late write is no violation. */
function ownedTarget(world: World, viewer: Viewer, id: number): Entity | undefined {
	const entity = world.entities.get(id);
	if (entity?.keeper === viewer) return entity;
	viewer.stats.dropped += 1;
}

/** Asks the game's hooks. A refusal corrects the owner. */
function permits(
	viewer: Viewer,
	entity: Entity,
	mask: number,
	cframe: CFrame | undefined,
	state: Values,
	fields: readonly string[],
): boolean {
	const hooks = entity.world.writeHooks.get(entity.prefab);
	if (hooks === undefined) return true;
	const write = { player: viewer.player, object: entity, cframe, state, fields };
	const epoch = viewer.epoch;
	let allowed = hooks.list.every(
		({ active, callback }) => !active || askNow("An onOwnerWrite hook", callback, write) === true,
	);
	// A hook may itself have written to the object, given it away or destroyed it.
	if (entity.keeper !== viewer) allowed = false;
	for (const [bit, voidedAt] of entity.voided!) if (voidedAt > epoch && bit32.btest(mask, bit)) allowed = false;
	if (allowed) return true;
	viewer.stats.dropped += 1;
	correct(entity, mask);
	return false;
}

export function receivePose(world: World, viewer: Viewer, reader: Reader): void {
	const entity = ownedTarget(world, viewer, readVarint(reader));
	if (entity === undefined) return;
	if (!bit32.btest(entity.spec.writable, Channel.Pose)) {
		return violate(world, viewer, "forbidden", `owners may not move a ${entity.prefab}`);
	}
	const epoch = readVarint(reader);
	const sequence = readVarint(reader);
	const cframe = readPose(reader, entity.spec.pose);
	expectEnd(reader);
	if (epoch < entity.voided!.get(Channel.Pose)! || sequence <= (entity.sequence ?? -1)) {
		viewer.stats.dropped += 1;
		return;
	}
	entity.sequence = sequence;
	if (permits(viewer, entity, Channel.Pose, cframe, NO_STATE, NO_FIELDS)) move(entity, cframe);
}

export function receiveState(world: World, viewer: Viewer, reader: Reader): void {
	const entity = ownedTarget(world, viewer, readVarint(reader));
	if (entity === undefined) return;
	const spec = entity.spec;
	const epoch = readVarint(reader);
	const mask = readVarint(reader);
	if (mask === 0 || mask !== (mask & spec.writable & ~Channel.Pose)) {
		return violate(world, viewer, "forbidden", `owners may not write those fields of a ${entity.prefab}`);
	}
	const encoded = new Map<Field, string>();
	const state: Values = new Map();
	const names: string[] = [];
	let current = 0;
	for (const field of spec.fields) {
		if (!bit32.btest(mask, field.bit)) continue;
		const value = field.codec.read(reader);
		if (epoch < entity.voided!.get(field.bit)!) continue;
		current += field.bit;
		names.push(field.name);
		state.set(field.name, value);
		encoded.set(field, encodeField("owner write", spec, field, value));
	}
	expectEnd(reader);
	if (current === 0) viewer.stats.dropped += 1;
	else if (permits(viewer, entity, current, undefined, state, names)) assign(entity, encoded, state, false);
}
