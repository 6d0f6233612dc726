import { beginObservation, endObservation } from "../../support/observation";
import { fire } from "../../support/signal";
import { delist } from "../../support/worklist";
import type { Resolver } from "../../wire/bytes";
import { Channel } from "../../wire/protocol";
import { listen, Listener, listenersAt, notify } from "../callbacks";
import type { Prefab } from "../catalog";
import type { Values } from "../values";
import { refresh, unlist } from "./referents";
import { stopDriving } from "./uplink";
import { Batch, createBatch, Referent, Replica, View } from "./view";

export function noteChange(batch: Batch, replica: Replica, mask: number): void {
	if (replica.observers === undefined) return;
	const before = batch.masks.get(replica);
	if (before === undefined) batch.changed.push(replica);
	batch.masks.set(replica, (before ?? 0) | mask);
}

export function notifyChannels(replica: Replica, mask: number): void {
	if (bit32.btest(mask, Channel.Owner)) notify(replica, Channel.Owner, replica as unknown as Values, "owner");
	for (const field of replica.spec.fields)
		if (bit32.btest(mask, field.bit)) notify(replica, field.bit, replica.state, field.name);
}

function begin(replica: Replica, listener: Listener): void {
	if (!listener.active || replica.destroyed || replica.observations?.has(listener)) return;
	const observation = beginObservation(listener.callback, replica);
	// The observer may have stopped itself, or destroyed the network.
	if (!listener.active || replica.destroyed) endObservation(observation);
	else (replica.observations ??= new Map()).set(listener, observation);
}

/** Forgets what this client wrote to an object and has yet to send. */
export function stopWriting(replica: Replica): void {
	replica.unsent = 0;
	delist(replica.view.written, replica);
	stopDriving(replica);
}

function finish(replica: Replica): void {
	const observations = replica.observations;
	replica.destroyed = true;
	replica.observers = undefined;
	replica.observations = undefined;
	delist(replica.view.animated, replica);
	stopWriting(replica);
	unlist(replica);
	if (observations !== undefined) for (const [, observation] of observations) endObservation(observation);
}

/** Makes a batch's objects and areas current all at once, and only then runs the game's callbacks. */
export function commit(view: View, resolver: Resolver): void {
	const batch = view.batch;
	view.batch = createBatch();
	for (const replica of batch.removed) view.objects.delete(replica.id);
	for (const replica of batch.spawned) view.objects.set(replica.id, replica);
	for (const { area, entered } of batch.areas) {
		if (entered) view.areas.push(area);
		else view.areas.remove(view.areas.indexOf(area));
	}
	if (!batch.removed.isEmpty() || !batch.spawned.isEmpty()) {
		const referents: Referent[] = [];
		for (const replicas of [batch.removed, batch.spawned])
			for (const { id } of replicas) if (view.dependents.has(id)) referents.push(id);
		if (!referents.isEmpty())
			refresh(view, referents, resolver, (replica, mask) => noteChange(batch, replica, mask));
	}

	for (const replica of batch.changed) notifyChannels(replica, batch.masks.get(replica)!);
	for (const replica of batch.removed) finish(replica);
	for (const { area, entered } of batch.areas) if (!entered) fire(view.exited, area);
	for (const { area, entered } of batch.areas) if (entered) fire(view.entered, area);
	for (const replica of batch.spawned) {
		const listeners = view.observers.get(replica.spec);
		if (listeners !== undefined) for (const listener of listeners.list) begin(replica, listener);
	}
}

/** Takes every object and area away, as when the server has gone. */
export function removeAll(view: View, resolver: Resolver): void {
	const batch = createBatch();
	for (const [, replica] of view.objects) batch.removed.push(replica);
	for (const area of view.areas) batch.areas.push({ area, entered: false });
	view.dependents.clear();
	view.batch = batch;
	commit(view, resolver);
}

/** Runs an observer for each object of a prefab, now and as they come, and returns the function that stops it. */
export function observeReplicas(call: string, view: View, spec: Prefab, observer: Callback): () => void {
	const listeners = listenersAt(view.observers, spec);
	const stop = listen(call, listeners, observer);
	const listener = listeners.list[listeners.list.size() - 1];
	const present = () => {
		const ids: number[] = [];
		for (const [id, replica] of view.objects) if (replica.spec === spec) ids.push(id);
		table.sort(ids);
		return ids.map((id) => view.objects.get(id)!);
	};
	for (const replica of present()) begin(replica, listener);
	return () => {
		stop();
		for (const replica of present()) {
			const observation = replica.observations?.get(listener);
			replica.observations?.delete(listener);
			if (observation !== undefined) endObservation(observation);
		}
	};
}
