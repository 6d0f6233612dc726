import { fail } from "../../support/errors";
import { closeWriter, openWriter, writeByte, writeVarint } from "../../wire/bytes";
import type { Codec } from "../../wire/codec";
import { Request, ToServer, writeAreaId } from "../../wire/protocol";
import { Schema } from "../../wire/schema";
import { Rpc, rpcOn } from "../catalog";
import { MAX_NAMED_AREAS, MAX_PENDING_REQUESTS } from "../limits";
import { AreaId, checkAreaId, checkReceiver, MessageReceiver } from "../names";
import { closeMessage, writeArgs } from "../values";
import { enqueue } from "./uplink";
import type { Outgoing, Replica, View } from "./view";

// Not per view, so that a late answer to a replaced ClientNetwork matches nothing.
let lastTicket = 0;

interface Address {
	readonly receiver: MessageReceiver;
	readonly replica?: Replica;
	readonly areas?: readonly AreaId[];
	readonly ticket?: number;
}

function encodeCall(
	call: string,
	view: View,
	rpc: Rpc,
	{ receiver, replica, areas = [], ticket }: Address,
	args: readonly unknown[],
): Outgoing {
	checkReceiver(call, receiver);
	if (!rpc.fromClient.has(receiver)) {
		fail(call, `clients may not send ${rpc.name} to ${MessageReceiver[receiver]}; add that to its fromClient`);
	}
	if (areas.size() > MAX_NAMED_AREAS)
		fail(call, `${areas.size()} areas are named; a client may name ${MAX_NAMED_AREAS}`);
	const base = view.instanceCount;
	const writer = openWriter();
	writeByte(writer, ToServer.Call);
	writeVarint(writer, rpc.index);
	writeByte(writer, receiver);
	writeVarint(writer, ticket ?? 0);
	if (replica !== undefined) writeVarint(writer, replica.id);
	writeByte(writer, areas.size());
	for (const area of areas) writeAreaId(writer, area);
	writeVarint(writer, base);
	writeArgs(call, writer, rpc, args);
	const { bytes, instances } = closeMessage(writer);
	view.instanceCount += instances?.size() ?? 0;
	return { bytes, instances, base, ticket };
}

function ask<T>(
	call: string,
	view: View,
	name: string,
	codec: Codec,
	encode: (ticket: number) => Outgoing,
): Promise<T> {
	lastTicket += 1;
	const ticket = lastTicket;
	const message = encode(ticket);
	if (view.pending.size() >= MAX_PENDING_REQUESTS) {
		return Promise.reject(
			`${name}: ${MAX_PENDING_REQUESTS} requests are still unanswered; wait for some`,
		) as Promise<never>;
	}
	enqueue(call, view, message);
	return new Promise<unknown>((resolve, reject) =>
		view.pending.set(ticket, { name, codec, madeAt: os.clock(), resolve, reject }),
	) as Promise<T>;
}

export function sendCall(call: string, view: View, name: string, address: Address, args: readonly unknown[]): void {
	const message = encodeCall(call, view, rpcOn(call, view.catalog, name, address.replica?.spec), address, args);
	// To name no area is to reach nobody, and on the wire it would mean the sender's areas.
	if (!address.areas?.isEmpty()) enqueue(call, view, message);
}

export function sendInvoke<T>(
	call: string,
	view: View,
	name: string,
	replica: Replica | undefined,
	args: readonly unknown[],
): Promise<T> {
	const rpc = rpcOn(call, view.catalog, name, replica?.spec);
	if (rpc.returns === undefined) fail(call, `${name} gives no answer; use callRpc, or give it a \`returns\``);
	const receiver = MessageReceiver.ServerOnly;
	return ask(call, view, name, rpc.returns, (ticket) =>
		encodeCall(call, view, rpc, { receiver, replica, ticket }, args),
	);
}

export function sendRequest(call: string, view: View, kind: Request, area: AreaId, id?: number): Promise<boolean> {
	checkAreaId(call, area);
	return ask(call, view, call, Schema.boolean, (ticket) => {
		const writer = openWriter();
		writeByte(writer, ToServer.Request);
		writeVarint(writer, ticket);
		writeByte(writer, kind);
		writeAreaId(writer, area);
		if (id !== undefined) writeVarint(writer, id);
		return { bytes: closeWriter(writer), ticket };
	});
}
