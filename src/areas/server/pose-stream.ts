//!native
//!optimize 2
import { PoseKind } from "../../wire/pose";
import { packPoses } from "../../wire/pose-packet";
import { Channel } from "../../wire/protocol";
import { packRotation, packYaw } from "../../wire/rotation";
import { REST_AFTER } from "../limits";
import { markChanged } from "./marks";
import { Entity, Lane, Place, sharedPlace, Viewer, World } from "./world";

// Poses are packed once for each area, not for each set of viewers: how an area's packets are cut and bounded then
// depends on that area alone, and tells nothing of where else its objects are.

/** What moved in one area, in one lane. */
interface Batch {
	readonly place: Place;
	readonly movers: Entity[];
	/** Other areas that hold some of the same movers. */
	overlaps?: Set<Place>;
	/** Its packets, by the overlapping areas whose movers they leave out. */
	readonly packets: Map<string, buffer[]>;
}

// Keeps a lane's ticks off the edges of frames, where rounding would make them uneven.
const PHASE = 0.004;

function mergeStarted(lane: Lane): void {
	const { moving, started } = lane;
	table.sort(started, (a, b) => a.id < b.id);
	const merged: Entity[] = [];
	let index = 0;
	for (const entity of started) {
		while (moving[index] !== undefined && moving[index].id < entity.id) {
			merged.push(moving[index]);
			index += 1;
		}
		merged.push(entity);
	}
	lane.moving = moving.move(index, moving.size() - 1, merged.size(), merged);
	lane.started = [];
}

function openBatch(batches: Map<Place, Batch>, place: Place): Batch {
	const batch: Batch = { place, movers: [], packets: new Map() };
	batches.set(place, batch);
	return batch;
}

/** Sorts what moved into areas, and takes what has come to rest out of the lane. */
function gather(lane: Lane, now: number): Map<Place, Batch> {
	const batches = new Map<Place, Batch>();
	const kind = lane.spec.pose;
	let ended = false;
	for (const entity of lane.moving) {
		if (!entity.moved || entity.destroyed) {
			if (!entity.destroyed && now - entity.movedAt! < REST_AFTER) continue;
			if (!entity.destroyed) markChanged(entity, Channel.Pose);
			entity.movedAt = undefined;
			ended = true;
			continue;
		}
		entity.moved = false;
		entity.movedAt = now;
		if (kind === PoseKind.Yaw) entity.rotation = packYaw(entity.look);
		else if (kind === PoseKind.Full) entity.rotation = packRotation(entity.cframe);

		const { places, keeper } = entity;
		if (!entity.hidden) {
			for (const place of places) {
				const batch = batches.get(place) ?? openBatch(batches, place);
				batch.movers.push(entity);
				if (places.size() > 1) for (const other of places) (batch.overlaps ??= new Set()).add(other);
			}
		}
		if (keeper === undefined || bit32.btest(entity.spec.writable, Channel.Pose)) continue;
		if (sharedPlace(keeper, entity) !== undefined) continue;
		(batches.get(keeper.home) ?? openBatch(batches, keeper.home)).movers.push(entity);
	}
	if (ended) lane.moving = lane.moving.filter((entity) => entity.movedAt !== undefined);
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
		const skipped = earlier;
		const movers =
			skipped === undefined
				? batch.movers
				: batch.movers.filter(
						(entity) => entity.hidden === true || !skipped.some((place) => place.objects.has(entity)),
					);
		packets = packPoses(lane.spec.pose, world.stamp, movers);
		batch.packets.set(key, packets);
	}
	return packets;
}

function send(world: World, lane: Lane, batch: Batch, viewer: Viewer, remote: UnreliableRemoteEvent): void {
	const { place } = batch;
	for (const packet of packetsFor(world, lane, batch, viewer)) {
		remote.FireClient(viewer.player, packet);
		viewer.stats.bytesSent += buffer.len(packet);
		viewer.stats.messagesSent += 1;
		place.bytesSent += buffer.len(packet);
		place.messagesSent += 1;
	}
}

/** Sends the poses of each lane that is due. Lanes keep to the clock, so their timing tells nothing of what moves. */
export function streamPoses(world: World, remote: UnreliableRemoteEvent, now: number): void {
	for (const lane of world.lanes) {
		const slot = math.floor((now + PHASE) * lane.spec.rate);
		if (slot === lane.slot) continue;
		lane.slot = slot;
		if (!lane.started.isEmpty()) mergeStarted(lane);
		if (lane.moving.isEmpty()) continue;
		const batches = gather(lane, now);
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
