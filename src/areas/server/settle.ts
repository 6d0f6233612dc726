//!native
//!optimize 2
import { takeAll } from "../../support/worklist";
import { closeWriter, openWriter, writeByte, writeRaw, writeVarint } from "../../wire/bytes";
import { writePose } from "../../wire/pose";
import { Channel, numberMessage, ToClient, writeAreaId } from "../../wire/protocol";
import { writePlayer } from "../../wire/references";
import { STAMP_RANGE } from "../../wire/stamp";
import { isAreaId } from "../names";
import { poseOf } from "./motions";
import { post } from "./outbox";
import { Entity, Marks, Place, seenThrough, Viewer, World } from "./world";

const SETTLED = string.char(ToClient.Settled);
const SPAWN_MASK = -1;
/** Clearing a table costs as much as when it was fullest, so one that held more than this is let go. */
const MOST_REUSED = 64;

function encodeChange(kind: ToClient, lead: number | undefined, entity: Entity, mask: number): string {
	const writer = openWriter();
	writeByte(writer, kind);
	if (lead !== undefined) writeVarint(writer, lead);
	writeVarint(writer, entity.id);
	writeVarint(writer, mask);
	if (bit32.btest(mask, Channel.Owner)) writePlayer(writer, entity.owner);
	if (bit32.btest(mask, Channel.Pose)) writePose(writer, entity.spec.pose, poseOf(entity));
	for (const field of entity.spec.fields)
		if (bit32.btest(mask, field.bit)) writeRaw(writer, entity.fields[field.index]);
	return closeWriter(writer);
}

/** A spawn or an update, encoded once for all who need the same. */
function sharedChange(entity: Entity, mask: number): string {
	const pose = poseOf(entity);
	if (entity.encoded === undefined || entity.encodedMask !== mask || !rawequal(entity.encodedPose, pose)) {
		entity.encodedMask = mask;
		entity.encodedPose = pose;
		entity.encoded =
			mask === SPAWN_MASK
				? encodeChange(ToClient.Spawn, entity.spec.index, entity, entity.spec.channels)
				: encodeChange(ToClient.Update, undefined, entity, mask);
	}
	return entity.encoded;
}

function postChange(world: World, viewer: Viewer, entity: Entity, mask: number, bytes: string): void {
	if (viewer.stamp !== world.stamp && bit32.btest(mask, Channel.Pose)) {
		viewer.stamp = world.stamp;
		post(world, viewer, numberMessage(ToClient.Clock, world.stamp % STAMP_RANGE));
	}
	post(world, viewer, bytes, seenThrough(viewer, entity));
}

function encodeRemoval(ids: readonly number[]): string {
	const writer = openWriter();
	writeByte(writer, ToClient.Remove);
	writeVarint(writer, ids.size());
	let previous = 0;
	for (const id of ids) {
		writeVarint(writer, id - previous);
		previous = id;
	}
	return closeWriter(writer);
}

function announce(world: World, viewer: Viewer, { key }: Place): void {
	if (!isAreaId(key)) return;
	const member = viewer.holds.has(key);
	if (member === viewer.announced.has(key)) return;
	if (member) viewer.announced.add(key);
	else viewer.announced.delete(key);
	const writer = openWriter();
	writeByte(writer, member ? ToClient.Entered : ToClient.Exited);
	writeAreaId(writer, key);
	post(world, viewer, closeWriter(writer));
}

/** Compares what the client has with what the rule gives, and returns the ids that it gains and loses. */
function reviewSight(world: World, viewer: Viewer): LuaTuple<[gained: number[], lost: number[]]> {
	const gained: number[] = [];
	const lost: number[] = [];
	const review = (entities: ReadonlySet<Entity>, shared: boolean) => {
		for (const entity of entities) {
			const sees = (shared && !entity.hidden) || seenThrough(viewer, entity) !== undefined;
			if (sees === entity.viewers.has(viewer)) continue;
			if (sees) {
				entity.viewers.add(viewer);
				gained.push(entity.id);
			} else {
				entity.viewers.delete(viewer);
				lost.push(entity.id);
				if (!entity.destroyed) viewer.changes.masks.delete(entity);
			}
		}
	};
	const reviewed = new Set<Place>();
	for (const place of viewer.touched) {
		if (reviewed.has(place)) continue;
		reviewed.add(place);
		announce(world, viewer, place);
		review(place.objects, place.members.has(viewer));
	}
	review(takeAll(viewer.recheck), false);
	viewer.touched = [];
	// A set's order depends on what else it holds. The order of ids tells nothing, and is that of creation.
	table.sort(gained);
	table.sort(lost);
	return $tuple(gained, lost);
}

function clearMarks(marks: Marks): void {
	const count = marks.order.size();
	if (count > MOST_REUSED) {
		marks.order = [];
		marks.masks = new Map();
	} else if (count > 0) {
		marks.order.clear();
		marks.masks.clear();
	}
}

/** Turns all that is pending for one viewer into one batch of messages. */
export function settle(world: World, viewer: Viewer): void {
	if (!world.unsettled.delete(viewer)) return;
	const { changes, corrections, backlog } = viewer;
	if (!viewer.touched.isEmpty() || viewer.recheck.count > 0) {
		const [gained, lost] = reviewSight(world, viewer);
		for (const id of gained) {
			const entity = world.entities.get(id)!;
			postChange(world, viewer, entity, entity.spec.channels, sharedChange(entity, SPAWN_MASK));
		}
		// A client removes objects at the end of the batch, so the changes below still reach a destroyed one.
		if (!lost.isEmpty()) post(world, viewer, encodeRemoval(lost));
	}
	for (const entity of changes.order) {
		const mask = changes.masks.get(entity);
		if (mask !== undefined) postChange(world, viewer, entity, mask, sharedChange(entity, mask));
	}
	for (const entity of corrections.order) {
		const mask = corrections.masks.get(entity);
		if (mask === undefined) continue;
		corrections.masks.delete(entity);
		postChange(world, viewer, entity, mask, encodeChange(ToClient.Correction, viewer.epoch, entity, mask));
	}
	clearMarks(changes);
	clearMarks(corrections);
	if (viewer.backlog > backlog) post(world, viewer, SETTLED);
}

/** Forgets all that a viewer's client was or would be sent. */
export function resetView(world: World, viewer: Viewer): void {
	if (!viewer.ready) return;
	viewer.ready = false;
	for (const places of [viewer.places, viewer.touched]) {
		for (const place of places) for (const entity of place.objects) entity.viewers.delete(viewer);
	}
	for (const entities of [viewer.owned, takeAll(viewer.recheck)])
		for (const entity of entities) entity.viewers.delete(viewer);
	viewer.announced.clear();
	viewer.touched = [];
	clearMarks(viewer.changes);
	clearMarks(viewer.corrections);
	viewer.outbox = [];
	viewer.backlog = 0;
	viewer.stamp = -1;
	viewer.attached = undefined;
	world.unsettled.delete(viewer);
	world.sending.delete(viewer);
}
