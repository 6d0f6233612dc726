//!native
//!optimize 2
import { packPoses } from "../../wire/pose-packet";
import { Channel } from "../../wire/protocol";
import { REST_AFTER } from "../limits";
import { markChanged } from "./marks";
import { freeSlot, UNSENT } from "./motions";
import { Entity, Lane, Motions, Place, sharedPlace, Viewer, World } from "./world";

// Poses are packed once for each area, not for each set of viewers: how an area's packets are cut and bounded then
// depends on that area alone, and tells nothing of where else its objects are.

/** What moved in one area, in one lane. */
interface Batch {
	readonly place: Place;
	/** Slots, sorted by id. */
	readonly movers: number[];
	/** Other areas that hold some of the same movers. */
	overlaps?: Set<Place>;
	/** Its packets, by the overlapping areas whose movers they leave out. */
	readonly packets: Map<string, buffer[]>;
}

// Keeps a lane's ticks off the edges of frames, where rounding would make them uneven.
const PHASE = 0.004;

function mergeStarted(lane: Lane, { ids }: Motions): void {
	const { moving, started } = lane;
	table.sort(started, (a, b) => ids[a] < ids[b]);
	const merged: number[] = [];
	let index = 0;
	for (const slot of started) {
		while (moving[index] !== undefined && ids[moving[index]] < ids[slot]) {
			merged.push(moving[index]);
			index += 1;
		}
		merged.push(slot);
	}
	lane.moving = moving.move(index, moving.size() - 1, merged.size(), merged);
	lane.started = [];
}

function batchOf(batches: Map<Place, Batch>, place: Place): Batch {
	const batch = batches.get(place) ?? { place, movers: [], packets: new Map() };
	batches.set(place, batch);
	return batch;
}

/** Adds a mover to each area through which somebody needs it. */
function route(batches: Map<Place, Batch>, entity: Entity): void {
	const { places, keeper, slot } = entity;
	if (!entity.hidden) {
		for (const place of places) {
			const batch = batchOf(batches, place);
			batch.movers.push(slot);
			if (places.size() > 1) for (const other of places) (batch.overlaps ??= new Set()).add(other);
			else if (keeper === undefined) entity.motions.shortcuts[slot] = place;
		}
	}
	if (keeper === undefined || bit32.btest(entity.spec.writable, Channel.Pose)) return;
	if (sharedPlace(keeper, entity) === undefined) batchOf(batches, keeper.home).movers.push(slot);
}

/** Sorts what moved into areas, and takes what has come to rest out of the lane. */
function gather(lane: Lane, motions: Motions, now: number): Map<Place, Batch> {
	const { entities, sentAt, shortcuts } = motions;
	const batches = new Map<Place, Batch>();
	let ended = false;
	for (const slot of lane.moving) {
		const moved = sentAt[slot] === UNSENT;
		const shortcut = shortcuts[slot];
		if (moved) sentAt[slot] = now;
		if (moved && shortcut !== false) {
			(batches.get(shortcut) ?? batchOf(batches, shortcut)).movers.push(slot);
			continue;
		}
		const entity = entities[slot] as Entity;
		if (entity.destroyed || now - (sentAt[slot] as number) >= REST_AFTER) {
			if (entity.destroyed) freeSlot(motions, slot);
			else markChanged(entity, Channel.Pose);
			const tracker = motions.trackers[slot];
			if (tracker) tracker.rested();
			sentAt[slot] = false;
			shortcuts[slot] = false;
			ended = true;
		} else if (moved) route(batches, entity);
	}
	if (ended) lane.moving = lane.moving.filter((slot) => sentAt[slot] !== false);
	return batches;
}

/** An area's packets for one viewer, without the movers that it gets through an area it joined earlier. */
function packetsFor(world: World, lane: Lane, batch: Batch, viewer: Viewer): buffer[] {
	let key = "";
	let earlier: Place[] | undefined;
	if (batch.overlaps !== undefined) {
		for (const place of viewer.places) {
			if (place === batch.place) break;
			if (!batch.overlaps.has(place)) continue;
			(earlier ??= []).push(place);
			key += tostring(place);
		}
	}
	let packets = batch.packets.get(key);
	if (packets === undefined) {
		const isNeeded = (slot: number) => {
			const entity = world.motions.entities[slot] as Entity;
			return entity.hidden || !earlier!.some((place) => place.objects.has(entity));
		};
		const movers = earlier === undefined ? batch.movers : batch.movers.filter(isNeeded);
		packets = packPoses(lane.spec.pose, world.stamp, world.motions, movers);
		batch.packets.set(key, packets);
	}
	return packets;
}

function send(world: World, lane: Lane, batch: Batch, viewer: Viewer, remote: UnreliableRemoteEvent): void {
	const { place } = batch;
	const { player, stats } = viewer;
	const packets = packetsFor(world, lane, batch, viewer);
	let bytes = 0;
	for (const packet of packets) {
		remote.FireClient(player, packet);
		bytes += buffer.len(packet);
	}
	stats.bytesSent += bytes;
	stats.messagesSent += packets.size();
	place.bytesSent += bytes;
	place.messagesSent += packets.size();
}

/** Sends the poses of each lane that is due. Lanes keep to the clock, so their timing tells nothing of what moves. */
export function streamPoses(world: World, remote: UnreliableRemoteEvent, now: number): void {
	for (const lane of world.lanes) {
		const tick = math.floor((now + PHASE) * lane.spec.rate);
		if (tick === lane.tick) continue;
		lane.tick = tick;
		if (!lane.started.isEmpty()) mergeStarted(lane, world.motions);
		if (lane.moving.isEmpty()) continue;
		const batches = gather(lane, world.motions, now);
		const receivers = new Set<Viewer>();
		for (const [place] of batches) for (const viewer of place.members) if (viewer.ready) receivers.add(viewer);
		for (const viewer of receivers) {
			if (viewer.player.Parent === undefined) continue;
			for (const place of viewer.places) {
				const batch = batches.get(place);
				if (batch !== undefined) send(world, lane, batch, viewer, remote);
			}
		}
	}
}
