import { Players } from "@rbxts/services";
import { report } from "../../support/errors";
import { openReader, Reader, Resolver } from "../../wire/bytes";
import { Channel } from "../../wire/protocol";
import { findAttached } from "../../wire/references";
import type { Field } from "../catalog";
import { playerKey, Referent, Replica, View } from "./view";

// A field that names an object or a player reads `undefined` while this client lacks it, and follows it as it comes
// and goes. So each object is listed under all that it names.

export function createResolver(view: View, absent?: Player): Resolver {
	return {
		object: (id) => {
			view.named?.push(id);
			return view.objects.get(id);
		},
		player: (userId) => {
			view.named?.push(playerKey(userId));
			const player = Players.GetPlayerByUserId(userId);
			return player === absent ? undefined : player;
		},
		instance: (index) => findAttached(view.attachments, view.base, index),
		refuse: (problem) => report(`ClientNetwork: ${problem}`),
	};
}

/** Takes an object off the lists of all that it names. */
export function unlist(replica: Replica): void {
	if (replica.referents === undefined) return;
	const dependents = replica.view.dependents;
	for (const [, referents] of replica.referents) {
		for (const referent of referents) {
			const listed = dependents.get(referent);
			if (listed?.delete(replica) && listed.isEmpty()) dependents.delete(referent);
		}
	}
}

function relist(replica: Replica, bit: number, named: Referent[]): void {
	if (named.isEmpty() && replica.referents === undefined) return;
	unlist(replica);
	const dependents = replica.view.dependents;
	for (const [, referents] of (replica.referents ??= new Map()).set(bit, named)) {
		for (const referent of referents)
			dependents.set(referent, (dependents.get(referent) ?? new Set<Replica>()).add(replica));
	}
}

export function setOwnerId(replica: Replica, userId: number | undefined, resolver: Resolver): void {
	replica.ownerId = userId;
	replica.owner = userId === undefined ? undefined : resolver.player(userId);
	relist(replica, Channel.Owner, userId === undefined ? [] : [playerKey(userId)]);
}

/** Reads a field into an object's state, and returns whether its bytes changed. */
export function readField(replica: Replica, field: Field, reader: Reader): boolean {
	const view = replica.view;
	const start = reader.at;
	const named = field.codec.refers ? [] : undefined;
	view.named = named;
	replica.state.set(field.name, field.codec.read(reader));
	view.named = undefined;
	if (named !== undefined) relist(replica, field.bit, named);
	const bytes = buffer.readstring(reader.data, start, reader.at - start);
	const changed = bytes !== replica.fields[field.index];
	replica.fields[field.index] = bytes;
	return changed;
}

/** Sets a field from its encoded value. */
export function loadField(replica: Replica, field: Field, bytes: string, resolver: Resolver): boolean {
	return readField(replica, field, openReader(buffer.fromstring(bytes), resolver));
}

/** Reads anew each channel that names something which came or went, once, and calls `changed` with their mask. */
export function refresh(
	view: View,
	referents: readonly Referent[],
	resolver: Resolver,
	changed: (replica: Replica, mask: number) => void,
): void {
	const affected = new Set<Replica>();
	for (const referent of referents)
		for (const replica of view.dependents.get(referent) ?? new Set<Replica>()) affected.add(replica);
	const wanted = new Set(referents);
	for (const replica of affected) {
		const isStale = (bit: number) => replica.referents!.get(bit)?.some((referent) => wanted.has(referent)) === true;
		const owner = replica.owner;
		if (isStale(Channel.Owner)) setOwnerId(replica, replica.ownerId, resolver);
		let mask = replica.owner === owner ? 0 : Channel.Owner;
		for (const field of replica.spec.fields) {
			if (!isStale(field.bit)) continue;
			const before = replica.state.get(field.name);
			loadField(replica, field, replica.fields[field.index], resolver);
			if (replica.state.get(field.name) !== before) mask += field.bit;
		}
		if (mask !== 0) changed(replica, mask);
	}
}
