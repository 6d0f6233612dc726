// What other parts of the package may use of zones. Calls are direct, so they do not depend on SignalBehavior.
import { link } from "./events/listeners";
import { followerLane, roaming, schedule } from "./lanes";
import { addFinalizer, liveCore } from "./lifecycle";
import { newMover } from "./occupants/bodies";
import { refreshMover, releaseMover } from "./occupants/movers";
import { Kind, Listener } from "./records";
import { flush } from "./stepper";
import { Locatable } from "./types";
import { AnyZone } from "./zone";

/** None of its functions may throw or yield. */
export type ZoneLink<T> = Listener<T>;

/** A point that only links see. */
export interface Follower {
	getCFrame(): CFrame;
}

/** Those already inside enter by the next step. The undo, like destroying the zone, exits all who entered. */
export function linkPlayers(call: string, zone: AnyZone, listener: ZoneLink<Player>): () => void {
	return link(liveCore(call, zone), Kind.Player, listener);
}

export function linkFollowers(call: string, zone: AnyZone, listener: ZoneLink<Follower>): () => void {
	return link(liveCore(call, zone), Kind.Follower, listener);
}

/** Checks the follower at once, and after that only from `moved` until `rested`, or when a zone near it changes. */
export function follow(follower: Follower): { moved(): void; rested(): void; stop(): void } {
	const mover = newMover(follower as Locatable, followerLane);
	refreshMover(mover);
	flush();
	return {
		moved() {
			if (mover.body === false) return;
			roaming.add(mover);
			schedule(mover);
		},
		rested() {
			roaming.delete(mover);
		},
		stop() {
			roaming.delete(mover);
			releaseMover(mover, "untracked");
			flush();
		},
	};
}

export function onZoneDestroyed(zone: AnyZone, callback: () => void): () => void {
	return addFinalizer(zone.core, callback);
}

/** Names an area that is bound to the zone, for the debug overlay. */
export function labelZone(zone: AnyZone, label: string): () => void {
	const labels = (zone.core.labels ??= []);
	labels.push(label);
	return () => labels.remove(labels.indexOf(label));
}
