import { expectEnd, readByte, Reader, readVarint } from "../../wire/bytes";
import { readAreaId } from "../../wire/protocol";
import { awaited, listenersAt } from "../callbacks";
import type { Rpc } from "../catalog";
import { HANDLER_TIMEOUT, MAX_NAMED_AREAS } from "../limits";
import { Area, AreaId, isInArea, MessageReceiver } from "../names";
import { callHandler, Message, readArgs } from "../values";
import { answer, Audience, audienceIn, audienceOf, deliver, encodeAnswer, encodeCall } from "./delivery";
import { submit } from "./jobs";
import { areasOf } from "./membership";
import { violate } from "./violations";
import { Delivery, Entity, findSeen, Viewer, World } from "./world";

/** What a handler gets as its first argument. */
class IncomingCall {
	public aborted = false;
	/** Encoded anew from the decoded arguments, so that no byte of a client's own reaches another. */
	public relay?: Delivery;

	constructor(
		public readonly rpc: Rpc,
		public readonly sender: Player,
		public readonly receiver: MessageReceiver,
		public readonly object: Entity | undefined,
		public readonly areas: readonly AreaId[],
		public args: readonly unknown[],
	) {
		if (receiver !== MessageReceiver.ServerOnly) this.relay = encodeCall("relay", rpc, sender, object, args);
	}

	public abort(): void {
		this.aborted = true;
	}

	public rewrite(...args: unknown[]): void {
		const relay = encodeCall("ServerCall.rewrite", this.rpc, this.sender, this.object, args);
		if (this.relay !== undefined) this.relay = relay;
		this.args = args;
	}
}

function startCall(world: World, viewer: Viewer, call: IncomingCall, ticket: number): void {
	const { rpc, receiver, object, relay } = call;
	const handlers = listenersAt(world.handlers, rpc.name);
	const areas = isInArea(receiver) ? table.clone(call.areas) : [Area.Everyone];
	const findAudience = () => (object !== undefined ? audienceOf(object) : audienceIn(world, areas));
	const atArrival: Audience | undefined = relay && findAudience();
	let result: Message | undefined;

	const run = () => {
		if (object?.destroyed || (relay === undefined && handlers.list.isEmpty())) return call.abort();
		for (const { active, callback } of handlers.list) {
			if (!active || call.aborted) continue;
			const value = awaited(callHandler(callback, call, rpc, call.args));
			if (ticket !== 0 && !call.aborted)
				result = encodeAnswer(`${rpc.name}'s answer`, ticket, rpc.returns!, value);
		}
	};
	const finish = (ok: boolean) => {
		const passed = ok && !call.aborted && !(relay !== undefined && object?.destroyed);
		call.aborted = true;
		if (!passed) viewer.stats.dropped += 1;
		if (ticket !== 0) answer(world, viewer, ticket, passed ? result : undefined);
		if (!passed || atArrival === undefined) return;
		if (receiver === MessageReceiver.OtherClients || receiver === MessageReceiver.OtherClientsInArea)
			atArrival.delete(viewer);
		for (const [member, place] of findAudience())
			if (atArrival.has(member)) deliver(world, member, call.relay!, place);
	};
	submit(world, viewer, {
		ordered: relay !== undefined,
		needs: relay === undefined ? handlers : undefined,
		awaited: ticket !== 0,
		deadline: os.clock() + HANDLER_TIMEOUT,
		run,
		finish,
	});
}

/** Checks and starts a client's call of an RPC. `countFrom` is told where its instances are numbered from. */
export function receiveCall(world: World, viewer: Viewer, reader: Reader, countFrom: (base: number) => void): void {
	const rpc = world.catalog.rpcs[readVarint(reader)] ?? error("there is no such RPC", 0);
	const receiver: MessageReceiver = readByte(reader);
	const ticket = readVarint(reader);
	if (
		!rpc.fromClient.has(receiver) ||
		(ticket !== 0 && (rpc.returns === undefined || receiver !== MessageReceiver.ServerOnly))
	) {
		return violate(world, viewer, "forbidden", `clients may not call ${rpc.name} that way`);
	}
	const object = rpc.on === undefined ? undefined : findSeen(world, viewer, readVarint(reader));
	if (object !== undefined && object.spec !== rpc.on) {
		return violate(world, viewer, "forbidden", `${rpc.name} was called on a ${object.prefab}`);
	}
	const count = readByte(reader);
	if (count > (rpc.on === undefined ? MAX_NAMED_AREAS : 0)) error("too many areas are named", 0);
	const named: AreaId[] = [];
	for (const _ of $range(1, count)) named.push(readAreaId(reader));
	countFrom(readVarint(reader));
	if (reader.stop - reader.at > rpc.maxBytes)
		return violate(world, viewer, "size", `the arguments of ${rpc.name} are too long`);
	const args = readArgs(reader, rpc);
	expectEnd(reader);

	// An honest call can be overtaken by a change of area, so these are no violations.
	if ((rpc.on !== undefined && object === undefined) || named.some((area) => !viewer.holds.has(area))) {
		viewer.stats.dropped += 1;
		if (ticket !== 0) answer(world, viewer, ticket, undefined);
		return;
	}
	let areas = count > 0 ? named : areasOf(viewer);
	if (object !== undefined) areas = areas.filter((area) => world.places.get(area)!.objects.has(object));
	startCall(world, viewer, new IncomingCall(rpc, viewer.player, receiver, object, areas, args), ticket);
}
