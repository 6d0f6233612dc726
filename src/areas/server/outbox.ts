//!native
//!optimize 2
import { numberMessage, ToClient } from "../../wire/protocol";
import { attach, Attachments } from "../../wire/references";
import type { Message } from "../values";
import type { Place, Viewer, World } from "./world";

/** A viewer is sent this much in a frame, or an eighth of its backlog if that is more, so the backlog always drains. */
const FRAME_BYTES = 16384;
const BACKLOG_FRAMES = 8;

/** Queues a reliable message, and counts it for the area that it goes through. */
export function post(world: World, viewer: Viewer, bytes: string, place?: Place): void {
	const size = bytes.size();
	if (viewer.backlog === 0) world.sending.add(viewer);
	viewer.outbox.push(bytes);
	viewer.backlog += size;
	if (place === undefined) return;
	place.bytesSent += size;
	place.messagesSent += 1;
}

/** Queues a message that may have instances. */
export function postMessage(world: World, viewer: Viewer, { bytes, instances }: Message, place?: Place): void {
	if (instances !== undefined) {
		const base = viewer.instanceCount;
		viewer.instanceCount += instances.size();
		bytes = numberMessage(ToClient.Instances, base) + bytes;
		(viewer.attached ??= new Map()).set(bytes, { base, instances });
	}
	post(world, viewer, bytes, place);
}

function takeFrame(viewer: Viewer): string[] {
	const outbox = viewer.outbox;
	let room = math.max(FRAME_BYTES, viewer.backlog / BACKLOG_FRAMES);
	if (viewer.backlog <= room) {
		viewer.outbox = [];
		return outbox;
	}
	let count = 0;
	while (room > 0) {
		room -= outbox[count].size();
		count += 1;
	}
	viewer.outbox = outbox.move(count, outbox.size() - 1, 0, []);
	return outbox.move(0, count - 1, 0, []);
}

function takeAttachments(viewer: Viewer, messages: readonly string[]): Attachments {
	const attachments: Attachments = new Map();
	for (const bytes of messages) {
		const attached = viewer.attached!.get(bytes);
		if (attached !== undefined) attach(attachments, attached.base, attached.instances);
		viewer.attached!.delete(bytes);
	}
	if (viewer.attached!.isEmpty()) viewer.attached = undefined;
	return attachments;
}

/** Sends one packet to each viewer that has anything queued. */
export function flush(world: World, remote: RemoteEvent): void {
	for (const viewer of world.sending) {
		// PlayerRemoving may still be on its way to us, and firing at a player who has left may throw (R10).
		if (viewer.player.Parent === undefined) continue;
		const messages = takeFrame(viewer);
		const packet = buffer.fromstring(messages.join(""));
		viewer.backlog -= buffer.len(packet);
		if (viewer.backlog === 0) world.sending.delete(viewer);
		viewer.stats.bytesSent += buffer.len(packet);
		viewer.stats.messagesSent += messages.size();
		if (viewer.attached === undefined) remote.FireClient(viewer.player, packet);
		else remote.FireClient(viewer.player, packet, takeAttachments(viewer, messages));
	}
}
