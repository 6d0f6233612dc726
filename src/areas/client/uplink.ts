//!optimize 2
import { fail } from "../../support/errors";
import { delist, takeAll } from "../../support/worklist";
import {
	closeWriter,
	openWriter,
	varintSize,
	writeByte,
	Writer,
	writeRaw,
	writeSized,
	writeVarint,
} from "../../wire/bytes";
import { MAX_POSE_BYTES, writePose } from "../../wire/pose";
import { MAX_POSE_PACKET_BYTES } from "../../wire/pose-packet";
import { Packet, ToServer } from "../../wire/protocol";
import { attach, Attachments } from "../../wire/references";
import {
	CONNECT_TIMEOUT,
	MAX_BACKLOG_COST,
	MAX_MESSAGE_BYTES,
	MAX_PACKET_BYTES,
	MESSAGE_COST,
	MIN_POSE_PACKET_COST,
	POSE_COST_PER_SECOND,
	REST_AFTER,
} from "../limits";
import type { Remotes } from "../remotes";
import type { Outgoing, Replica, View } from "./view";

/** A packet's type and count. */
const HEADER_BYTES = 3;
/** A pose behind its length, type, id, epoch and sequence number. */
const MAX_POSE_MESSAGE_BYTES = MAX_POSE_BYTES + 26;
/** How far ahead of its pace a client may send poses, in seconds. */
const POSE_BURST = 0.1;

// Not per view, so that it keeps rising when a ClientNetwork is replaced.
let lastSequence = 0;

function sizeOf(bytes: string): number {
	return varintSize(bytes.size()) + bytes.size();
}

function push(view: View, message: Outgoing): void {
	view.outbox.push(message);
	view.backlog += sizeOf(message.bytes) + MESSAGE_COST;
}

function openWrite(kind: ToServer, replica: Replica): Writer {
	const writer = openWriter();
	writeByte(writer, kind);
	writeVarint(writer, replica.id);
	writeVarint(writer, replica.epoch);
	return writer;
}

function encodePose(replica: Replica): string {
	const writer = openWrite(ToServer.Pose, replica);
	lastSequence += 1;
	writeVarint(writer, lastSequence);
	writePose(writer, replica.spec.pose, replica.driven!);
	return closeWriter(writer);
}

function queueWrites(view: View): void {
	for (const replica of takeAll(view.written)) {
		const mask = replica.unsent;
		if (mask === 0) continue;
		replica.unsent = 0;
		const writer = openWrite(ToServer.State, replica);
		writeVarint(writer, mask);
		for (const field of replica.spec.fields)
			if (bit32.btest(mask, field.bit)) writeRaw(writer, replica.fields[field.index]);
		push(view, { bytes: closeWriter(writer) });
	}
}

/** Sends no more poses of an object, until this client moves it again. */
export function stopDriving(replica: Replica): void {
	replica.dueAt = undefined;
	delist(replica.view.moved, replica);
	delist(replica.view.driving, replica);
}

/** Queues a call or a request behind the state written before it, or throws if it cannot be sent. */
export function enqueue(call: string, view: View, message: Outgoing): void {
	if (view.broken !== undefined) fail(call, view.broken);
	const size = message.bytes.size();
	if (size > MAX_MESSAGE_BYTES)
		fail(call, `this takes ${size} bytes, and a client may send ${MAX_MESSAGE_BYTES} at once; split it`);
	if (view.backlog + size > MAX_BACKLOG_COST)
		fail(call, `${view.outbox.length} messages are still waiting to be sent; send fewer`);
	queueWrites(view);
	push(view, message);
}

/** Gives up all that has not been sent or answered. */
export function abandon(view: View, reason: string): void {
	view.stats.dropped += view.outbox.drain().size();
	view.backlog = 0;
	const pending = table.clone(view.pending);
	view.pending.clear();
	for (const [, { name, reject }] of pending) reject(`${name}: ${reason}`);
}

/** Rejects the requests that have waited too long for a server. Once one is sent, the server always answers. */
export function expireRequests(view: View, now: number): void {
	if (view.pending.isEmpty()) return;
	for (const [ticket, { name, madeAt, reject }] of table.clone(view.pending)) {
		if (now - madeAt < CONNECT_TIMEOUT) continue;
		view.pending.delete(ticket);
		reject(`${name}: no ServerNetwork answered in ${CONNECT_TIMEOUT} s; make one from the same definition`);
	}
}

export function transmit(
	view: View,
	remote: RemoteEvent | UnreliableRemoteEvent,
	bytes: string,
	count: number,
	attachments?: Attachments,
): void {
	view.stats.bytesSent += bytes.size();
	view.stats.messagesSent += count;
	const packet = buffer.fromstring(bytes);
	if (attachments === undefined) (remote as RemoteEvent).FireServer(packet);
	else (remote as RemoteEvent).FireServer(packet, attachments);
}

/** Sends as many queued messages as one packet and the client's credit allow. */
function sendMessages(view: View, remote: RemoteEvent): void {
	const body = openWriter();
	let attachments: Attachments | undefined;
	let count = 0;
	while (view.outbox.length > 0) {
		const { bytes, instances, base, ticket } = view.outbox.peek()!;
		const size = HEADER_BYTES + body.size + sizeOf(bytes);
		if (size > MAX_PACKET_BYTES || size + (count + 1) * MESSAGE_COST > view.credit) break;
		view.outbox.shift();
		view.backlog -= sizeOf(bytes) + MESSAGE_COST;
		// Its caller has been told that it failed.
		if (ticket !== undefined && !view.pending.has(ticket)) continue;
		count += 1;
		writeSized(body, bytes);
		if (instances !== undefined) attach((attachments ??= new Map()), base!, instances);
	}
	const messages = closeWriter(body);
	if (count === 0) return;
	const writer = openWriter();
	writeByte(writer, Packet.Messages);
	writeVarint(writer, count);
	writeRaw(writer, messages);
	view.credit -= writer.size + count * MESSAGE_COST;
	transmit(view, remote, closeWriter(writer), count, attachments);
}

/** Sends the poses that are due, the longest waiting first, as far as the pace allows. */
function sendPoses(view: View, remote: UnreliableRemoteEvent, now: number): void {
	if (view.moved.items === false) return;
	const due: Replica[] = [];
	for (const replica of view.moved.items) if (replica.dueAt! <= now) due.push(replica);
	table.sort(due, (a, b) => a.dueAt! > b.dueAt!);
	while (!due.isEmpty() && view.posesPaidUntil < now + POSE_BURST) {
		const writer = openWriter();
		let count = 0;
		while (!due.isEmpty() && writer.size + MAX_POSE_MESSAGE_BYTES <= MAX_POSE_PACKET_BYTES) {
			const replica = due.pop()!;
			const interval = 1 / replica.spec.rate;
			// Keeps to the rate on average, although frames do not divide the interval.
			replica.dueAt = math.max(replica.dueAt!, now - interval / 2) + interval;
			delist(view.moved, replica);
			writeSized(writer, encodePose(replica));
			count += 1;
		}
		view.posesPaidUntil =
			math.max(view.posesPaidUntil, now) + math.max(writer.size, MIN_POSE_PACKET_COST) / POSE_COST_PER_SECOND;
		transmit(view, remote, closeWriter(writer), count);
	}
}

/** Queues the exact pose of each object that has come to rest. */
function queueRests(view: View, now: number): void {
	if (view.driving.items === false) return;
	for (const replica of view.driving.items) {
		if (now - replica.drivenAt < REST_AFTER) continue;
		stopDriving(replica);
		push(view, { bytes: encodePose(replica) });
	}
}

/** Sends what this frame has to send. */
export function flush(view: View, remotes: Remotes, now: number): void {
	sendPoses(view, remotes.poses, now);
	// While messages wait for credit, later writes replace earlier ones rather than queue behind them.
	if (view.outbox.length === 0) {
		queueWrites(view);
		queueRests(view, now);
	}
	if (view.outbox.length > 0) sendMessages(view, remotes.reliable);
}
