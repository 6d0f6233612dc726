//!optimize 2
import { report } from "../../support/errors";
import { enlist } from "../../support/worklist";
import { openReader, readByte, Reader, readVarint, Resolver, take } from "../../wire/bytes";
import { readPose } from "../../wire/pose";
import { stampOfPoses, unpackPoses } from "../../wire/pose-packet";
import { Channel, readAreaId, ToClient } from "../../wire/protocol";
import { Attachments, readUserId } from "../../wire/references";
import { unwrapStamp } from "../../wire/stamp";
import type { Rpc } from "../catalog";
import { CREDIT_WINDOW, MAX_WAITING_CALLS } from "../limits";
import { Queue } from "../queue";
import { callHandler, readArgs } from "../values";
import { commit, noteChange, stopWriting } from "./batch";
import { readField, setOwnerId } from "./referents";
import { createTrack, extend } from "./track";
import { abandon, stopDriving } from "./uplink";
import { HeldCall, ownChannels, Replica, serverTime, View } from "./view";

/** Turns a stamp into the server's time, and learns from it how that clock stands to ours. */
function readClock(view: View, wrapped: number): number {
	const time = (view.offset === undefined ? wrapped : unwrapStamp(wrapped, serverTime(view) * 1000)) / 1000;
	const offset = time - os.clock();
	const known = view.offset ?? offset;
	// The quickest packets tell the truth, so the estimate rises fast and sinks slowly.
	view.offset = known + math.max(offset - known, -0.1) * (offset > known ? 0.5 : 0.02);
	return time;
}

function readOwner(view: View, reader: Reader, replica: Replica): void {
	const { driven, owner } = replica;
	setOwnerId(replica, readUserId(reader), reader.resolver);
	if (replica.owner === owner) return;
	noteChange(view.batch, replica, Channel.Owner);
	stopWriting(replica);
	replica.driven = undefined;
	if (driven !== undefined) replica.track = createTrack(replica.spec, view.time - 1, driven);
}

function takePose(view: View, replica: Replica, cframe: CFrame, kind: ToClient): void {
	const track = replica.track;
	if (track === undefined) replica.track = createTrack(replica.spec, view.time, cframe);
	if (kind === ToClient.Correction) {
		replica.driven = cframe;
		stopDriving(replica);
	} else if (track !== undefined && replica.driven === undefined && view.time >= track.latest) {
		extend(track, replica.spec, view.time, cframe, serverTime(view));
	}
	if (replica.models !== undefined) enlist(view.animated, replica);
}

function readChange(view: View, reader: Reader, replica: Replica, kind: ToClient): void {
	const mask = readVarint(reader);
	if (bit32.btest(mask, Channel.Owner)) readOwner(view, reader, replica);
	if (bit32.btest(mask, Channel.Pose)) takePose(view, replica, readPose(reader, replica.spec.pose), kind);
	const echoed = kind === ToClient.Update ? ownChannels(replica) : 0;
	let changed = 0;
	for (const field of replica.spec.fields) {
		if (!bit32.btest(mask, field.bit)) continue;
		if (bit32.btest(echoed, field.bit)) field.codec.read(reader);
		else if (readField(replica, field, reader)) changed += field.bit;
	}
	if (kind === ToClient.Correction) replica.unsent &= ~mask;
	if (changed !== 0) noteChange(view.batch, replica, changed);
}

function readReplica(view: View, reader: Reader): Replica {
	const id = readVarint(reader);
	return view.objects.get(id) ?? view.batch.spawnedById.get(id)!;
}

function readRemoval(view: View, reader: Reader): void {
	let id = 0;
	for (const _ of $range(1, readVarint(reader))) {
		id += readVarint(reader);
		view.batch.removed.push(view.objects.get(id)!);
	}
}

function isHandled(view: View, rpc: Rpc): boolean {
	return view.handlers.get(rpc)?.list.isEmpty() === false;
}

function dispatch(view: View, held: HeldCall): void {
	const rpc = held.rpc;
	if (isHandled(view, rpc)) {
		for (const { active, callback } of view.handlers.get(rpc)!.list) {
			if (active) task.spawn(callHandler, callback, held.call, rpc, held.args);
		}
		return;
	}
	const queue = view.held.get(rpc) ?? new Queue<HeldCall>();
	view.held.set(rpc, queue);
	queue.push(held);
	if (queue.length <= MAX_WAITING_CALLS) return;
	queue.shift();
	view.stats.dropped += 1;
}

/** Runs the waiting calls that now have a handler, in the order they came. */
export function releaseCalls(view: View): void {
	const released: HeldCall[] = [];
	for (const [rpc, queue] of view.held) {
		if (!isHandled(view, rpc)) continue;
		for (const held of queue.drain()) released.push(held);
		view.held.delete(rpc);
	}
	table.sort(released, (a, b) => a.order < b.order);
	for (const held of released) dispatch(view, held);
}

function readCall(view: View, reader: Reader): void {
	const rpc = view.catalog.rpcs[readVarint(reader)];
	const userId = readUserId(reader);
	const sender = userId === undefined ? undefined : reader.resolver.player(userId);
	const object = rpc.on === undefined ? undefined : readReplica(view, reader);
	const args = readArgs(reader, rpc);
	// With its sender gone, a relayed call would pass for the server's own.
	if (userId !== undefined && sender === undefined) {
		view.stats.dropped += 1;
		return;
	}
	if (!view.held.isEmpty()) releaseCalls(view);
	dispatch(view, { rpc, order: view.stats.messagesReceived, call: { sender, object }, args });
}

function readAnswer(view: View, reader: Reader, refused: boolean): void {
	const ticket = readVarint(reader);
	const pending = view.pending.get(ticket);
	view.pending.delete(ticket);
	if (refused) return pending?.reject(`${pending.name}: the server did not answer`);
	const size = readVarint(reader);
	if (pending === undefined) take(reader, size);
	else pending.resolve(pending.codec.read(reader));
}

function readMessage(view: View, reader: Reader): void {
	const kind: ToClient = readByte(reader);
	const batch = view.batch;
	if (kind === ToClient.Update) {
		readChange(view, reader, readReplica(view, reader), kind);
	} else if (kind === ToClient.Spawn) {
		const spec = view.catalog.prefabs[readVarint(reader)];
		const replica = view.create(view, readVarint(reader), spec);
		batch.spawned.push(replica);
		batch.spawnedById.set(replica.id, replica);
		readChange(view, reader, replica, kind);
	} else if (kind === ToClient.Correction) {
		const epoch = readVarint(reader);
		const replica = readReplica(view, reader);
		replica.epoch = epoch;
		readChange(view, reader, replica, kind);
	} else if (kind === ToClient.Remove) readRemoval(view, reader);
	else if (kind === ToClient.Call) readCall(view, reader);
	else if (kind === ToClient.Settled) commit(view, reader.resolver);
	else if (kind === ToClient.Clock) view.time = readClock(view, readVarint(reader));
	else if (kind === ToClient.Credit) view.credit += readVarint(reader);
	else if (kind === ToClient.Instances) view.base = readVarint(reader);
	else if (kind === ToClient.Answer || kind === ToClient.Refusal) readAnswer(view, reader, kind === ToClient.Refusal);
	else batch.areas.push({ area: readAreaId(reader), entered: kind === ToClient.Entered });
}

/** Whether a packet opens this client's session. What comes before it was meant for an earlier ClientNetwork. */
function readGreeting(view: View, reader: Reader): boolean {
	const kind: ToClient = readByte(reader);
	if ((kind !== ToClient.Welcome && kind !== ToClient.Mismatch) || readVarint(reader) !== view.nonce) return false;
	view.welcomed = kind === ToClient.Welcome;
	view.credit = CREDIT_WINDOW;
	if (view.welcomed) return true;
	view.broken = "the server has a different network definition; give both sides the same module and Zonecast version";
	report(`ClientNetwork: ${view.broken}`);
	abandon(view, view.broken);
	return false;
}

export function receiveReliable(view: View, resolver: Resolver, packet: buffer, attachments?: Attachments): void {
	const reader = openReader(packet, resolver);
	view.stats.bytesReceived += buffer.len(packet);
	if (!view.welcomed) {
		if (!readGreeting(view, reader)) return;
		view.stats.messagesReceived += 1;
	}
	debug.profilebegin("Zonecast.decode");
	view.attachments = attachments;
	// A callback may destroy the network.
	while (reader.at < reader.stop && view.welcomed) {
		view.stats.messagesReceived += 1;
		readMessage(view, reader);
	}
	view.attachments = undefined;
	debug.profileend();
}

/** Takes the poses in a packet, but for objects that are not here, driven here, or have a newer one. */
export function receivePoses(view: View, packet: buffer): void {
	view.stats.bytesReceived += buffer.len(packet);
	view.stats.messagesReceived += 1;
	if (!view.welcomed) return;
	debug.profilebegin("Zonecast.decodePoses");
	const time = readClock(view, stampOfPoses(packet));
	const now = serverTime(view);
	const { objects, animated } = view;
	unpackPoses(packet, (id, cframe) => {
		const replica = objects.get(id);
		if (replica === undefined || replica.driven !== undefined || time <= replica.track!.latest) return;
		extend(replica.track!, replica.spec, time, cframe, now);
		if (replica.models !== undefined) enlist(animated, replica);
	});
	debug.profileend();
}
