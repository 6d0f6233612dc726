// The ways to listen to a zone: signals, direct links, and observers on top of links.
import { RunService } from "@rbxts/services";
import { checkFunction, fail } from "../../support/errors";
import { beginObservation, endObservation, Observation, Observer } from "../../support/observation";
import { close, Demand, Emitter } from "../../support/signal";
import { addDemand, channelOf } from "../activity";
import { wake } from "../lanes";
import { Core, Kind, Link, Listener, StayEmitter } from "../records";
import { countUpdateListeners } from "../stepper";
import { Occupant } from "../types";
import { deliver, Notice, post, tellExit } from "./delivery";

export function checkClient(call: string): void {
	if (!RunService.IsClient())
		fail(call, "there is no local player on the server; use the player version of this call");
}

function newEmitter<Args extends unknown[]>(zone: Core, name: string, demand: Demand, refusal?: string): Emitter<Args> {
	const emitter = new Emitter<Args>(name, demand, refusal);
	if (zone.destroyed) close(emitter);
	return emitter;
}

export function stayEvent(zone: Core, kind: Kind, side: "entered" | "exited", name: string): StayEmitter {
	const channel = channelOf(zone, kind);
	const onServer = kind === Kind.LocalPlayer && !RunService.IsClient();
	const refusal = onServer ? "there is no local player on the server; use playerEntered or playerExited" : undefined;
	return (channel[side] ??= newEmitter(zone, name, (change) => addDemand(channel, change), refusal));
}

export function occupancyEvent(zone: Core, name: "occupied" | "emptied"): Emitter {
	return (zone[name] ??= newEmitter(zone, `Zone.${name}`, (change) => {
		addDemand(channelOf(zone, Kind.Player), change);
		addDemand(channelOf(zone, Kind.Item), change);
	}));
}

export function updateEvent(zone: Core): Emitter {
	return (zone.updated ??= newEmitter(zone, "Zone.updated", (change) => {
		if (!zone.destroyed) countUpdateListeners(change);
	}));
}

/** Adds a direct listener, which also hears of those already inside. The undo exits all that it has heard of. */
export function link<Subject, Token>(zone: Core, kind: Kind, listener: Listener<Subject, Token>): () => void {
	const channel = channelOf(zone, kind);
	const added: Link = { listener: listener as unknown as Listener, told: new Map(), stopped: false };
	const asks = listener.checked === undefined ? 0 : 1;
	channel.links = [...channel.links, added];
	zone.askers += asks;
	addDemand(channel, 1);
	for (const mover of channel.inside) {
		post(channel, mover, Notice.Replay);
		if (asks > 0) wake(mover);
	}
	deliver();
	return () => {
		if (added.stopped) return;
		added.stopped = true;
		channel.links = channel.links.filter((other) => other !== added);
		zone.askers -= asks;
		addDemand(channel, -1);
		for (const [mover] of added.told) tellExit(added, mover);
		deliver();
	};
}

function endStayObservation(_: unknown, observation: Observation): void {
	endObservation(observation);
}

export function observe<Subject extends Occupant>(
	call: string,
	zone: Core,
	kind: Kind,
	observer: Observer<[Subject]>,
): () => void {
	checkFunction(call, observer);
	if (kind === Kind.LocalPlayer) checkClient(call);
	return link(zone, kind, {
		entered: (subject: Subject) => beginObservation(observer, subject),
		exited: endStayObservation,
	});
}
