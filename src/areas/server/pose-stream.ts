//!native
//!optimize 2
import { packPoses } from "../../wire/pose-packet";
import { Channel } from "../../wire/protocol";
import { REST_AFTER } from "../limits";
import { markChanged } from "./marks";
import { Lane, Motion, Place, sharedPlace, UNSENT, Viewer, World } from "./world";

// Poses are packed once for each area, not for each set of viewers: how an area's packets are cut and bounded then
// depends on that area alone, and tells nothing of where else its objects are.

/** What moved in one area, in one lane. */
interface Batch {
	readonly place: Place;
	readonly movers: Motion[];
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
	const merged: Motion[] = [];
	let index = 0;
	for (const motion of started) {
		while (moving[index] !== undefined && moving[index].id < motion.id) {
			merged.push(moving[index]);
			index += 1;
		}
		merged.push(motion);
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
function route(batches: Map<Place, Batch>, motion: Motion): void {
	const entity = motion.entity;
	const { places, keeper } = entity;
	if (!entity.hidden) {
		for (const place of places) {
			const batch = batchOf(batches, place);
			batch.movers.push(motion);
			if (places.size() > 1) for (const other of places) (batch.overlaps ??= new Set()).add(other);
			else if (keeper === undefined && entity.tracker === undefined) motion.shortcut = place;
		}
	}
	if (keeper === undefined || bit32.btest(entity.spec.writable, Channel.Pose)) return;
	if (sharedPlace(keeper, entity) === undefined) batchOf(batches, keeper.home).movers.push(motion);
}

/** Sorts what moved into areas, and takes what has come to rest out of the lane. */
function gather(lane: Lane, now: number): Map<Place, Batch> {
	const batches = new Map<Place, Batch>();
	const unsent = UNSENT;
	let ended = false;
	for (const motion of lane.moving) {
		const { sentAt, shortcut } = motion;
		if (sentAt === unsent && shortcut !== false) {
			motion.sentAt = now;
			(batches.get(shortcut) ?? batchOf(batches, shortcut)).movers.push(motion);
		} else if (sentAt === unsent && !motion.entity.destroyed) {
			motion.sentAt = now;
			route(batches, motion);
		} else if (motion.entity.destroyed || now - (sentAt as number) >= REST_AFTER) {
			if (!motion.entity.destroyed) markChanged(motion.entity, Channel.Pose);
			motion.sentAt = false;
			motion.shortcut = false;
			ended = true;
		}
	}
	if (ended) lane.moving = lane.moving.filter((motion) => motion.sentAt !== false);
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
						({ entity }) => entity.hidden || !skipped.some((place) => place.objects.has(entity)),
					);
		packets = packPoses(lane.spec.pose, world.stamp, movers);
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
