//!optimize 2
import { Players } from "@rbxts/services";
import { fail } from "../../support/errors";
import { closeWriter, openWriter, writeByte, writeSized, writeVarint } from "../../wire/bytes";
import type { Codec } from "../../wire/codec";
import { numberMessage, ToClient } from "../../wire/protocol";
import { writePlayer } from "../../wire/references";
import type { Rpc } from "../catalog";
import { MAX_WAITING_CALLS } from "../limits";
import { AreaKey, checkReceiver, isPlayer, MessageReceiver } from "../names";
import { closeMessage, Message, writeArgs, writeValue } from "../values";
import { post, postMessage } from "./outbox";
import { settle } from "./settle";
import { Delivery, Entity, Place, seenThrough, Viewer, viewerOf, World } from "./world";

/** The receivers of an RPC, each with the area through which it is reached. */
export type Audience = Map<Viewer, Place>;

export function checkServerReceiver(call: string, receiver: MessageReceiver): void {
	checkReceiver(call, receiver);
	if (receiver === MessageReceiver.ServerOnly)
		fail(call, "ServerOnly is for clients; on the server, call your own function");
}

export function encodeCall(
	call: string,
	rpc: Rpc,
	sender: Player | undefined,
	entity: Entity | undefined,
	args: readonly unknown[],
): Delivery {
	const writer = openWriter();
	writeByte(writer, ToClient.Call);
	writeVarint(writer, rpc.index);
	writePlayer(writer, sender);
	if (entity !== undefined) writeVarint(writer, entity.id);
	writeArgs(call, writer, rpc, args);
	const delivery: Message & { entity?: Entity } = closeMessage(writer);
	delivery.entity = entity;
	return delivery;
}

/** Makes viewers of the players whose PlayerAdded has yet to reach us. */
export function admitPlayers(world: World): void {
	for (const player of Players.GetPlayers()) viewerOf(world, player);
}

/** The area of a key, if it is in use. */
export function findPlace(world: World, key: AreaKey): Place | undefined {
	if (key === world.everyone.key) admitPlayers(world);
	return world.places.get(key) ?? (isPlayer(key) ? viewerOf(world, key)?.home : undefined);
}

export function audienceIn(world: World, areas: readonly AreaKey[]): Audience {
	const audience: Audience = new Map();
	for (const key of areas) {
		const place = findPlace(world, key);
		if (place !== undefined) for (const viewer of place.members) audience.set(viewer, place);
	}
	return audience;
}

export function audienceOf(entity: Entity): Audience {
	const audience = audienceIn(entity.world, entity.hidden ? [] : entity.places.map((place) => place.key));
	const keeper = entity.keeper;
	if (keeper !== undefined && !audience.has(keeper)) audience.set(keeper, keeper.home);
	return audience;
}

/** Queues an RPC behind all that is pending for the viewer, or holds it until its client is ready. */
export function deliver(world: World, viewer: Viewer, delivery: Delivery, place?: Place): void {
	if (viewer.ready) {
		settle(world, viewer);
		return postMessage(world, viewer, delivery, place);
	}
	viewer.early.push(delivery);
	if (viewer.early.length <= MAX_WAITING_CALLS) return;
	viewer.early.shift();
	viewer.stats.dropped += 1;
}

export function broadcast(world: World, audience: Audience, delivery: Delivery): void {
	for (const [viewer, place] of audience) deliver(world, viewer, delivery, place);
}

/** Sends the RPCs that were held for a client, but for those on objects that it no longer sees. */
export function deliverEarly(world: World, viewer: Viewer): void {
	for (const delivery of viewer.early.drain()) {
		if (delivery.entity === undefined || seenThrough(viewer, delivery.entity) !== undefined)
			deliver(world, viewer, delivery);
		else viewer.stats.dropped += 1;
	}
}

export function encodeAnswer(what: string, ticket: number, codec: Codec, value: unknown): Message {
	const writer = openWriter();
	writeValue("ServerNetwork.onRpc", what, writer, codec, value);
	const { bytes, instances } = closeMessage(writer);
	const head = openWriter();
	writeByte(head, ToClient.Answer);
	writeVarint(head, ticket);
	writeSized(head, bytes);
	return { bytes: closeWriter(head), instances };
}

/** Answers a client's ticket, behind the changes that its handler made. With no answer, it is refused. */
export function answer(world: World, viewer: Viewer, ticket: number, message: Message | undefined): void {
	if (!viewer.ready) return;
	settle(world, viewer);
	if (message === undefined) post(world, viewer, numberMessage(ToClient.Refusal, ticket));
	else postMessage(world, viewer, message);
}
