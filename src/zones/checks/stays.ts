//!native
//!optimize 2
// The one place where stays begin and end, so that every enter has exactly one exit.
import { voidClearance } from "../buckets";
import { nextStamp } from "../counters";
import { Notice, post } from "../events/delivery";
import { Core, Kind, Mover } from "../records";
import { ExitReason } from "../types";
import { admit } from "./admission";

export function endStay(mover: Mover, zone: Core, reason: ExitReason): void {
	if (!mover.stays.delete(zone)) return;
	mover.stayCount -= 1;
	post(zone.channels.get(mover.lane.kind)!, mover, reason);
}

export function endStays(mover: Mover, reason: ExitReason): void {
	for (const zone of mover.stays) endStay(mover, zone, reason);
}

function moveInto(mover: Mover, zones: Core[]): void {
	for (const zone of zones) {
		if (zone.askers > 0 && mover.lane.kind !== Kind.Follower) voidClearance(mover);
	}
	const refusals = admit(mover, zones);
	// A filter is a user's code, and may have removed the occupant.
	if (mover.body === false) return;

	const { stays, lane } = mover;
	if (mover.stayCount > 0) {
		const stamp = nextStamp();
		for (const zone of zones) zone.stamp = stamp;
		// Exits go first, so nobody is ever in two rooms at once.
		for (const zone of stays) {
			if (zone.stamp !== stamp) endStay(mover, zone, refusals?.get(zone) ?? "moved");
		}
	}
	for (const zone of zones) {
		if ((zone.mask & lane.kind) === 0) continue;
		const channel = zone.channels.get(lane.kind)!;
		if (!stays.has(zone)) {
			stays.add(zone);
			mover.stayCount += 1;
			post(channel, mover, Notice.Enter);
		} else if (!channel.inside.has(mover)) {
			post(channel, mover, Notice.Enter);
		} else if (zone.askers > 0) {
			post(channel, mover, Notice.Check);
		}
	}
}

/** Brings the mover's stays in line with what its survey found. */
export function settle(mover: Mover): void {
	const { found, crossed } = mover;
	if (!mover.nearby && mover.vanished?.()) return;
	if (crossed !== false) {
		mover.crossed = false;
		// For a moment it is in what it crossed, and in what it has not left.
		for (const zone of found) {
			if (mover.stays.has(zone)) crossed.push(zone);
		}
		moveInto(mover, crossed);
	}
	moveInto(mover, found);
	if (mover.nearby) found.clear();
	if (mover.body !== false) mover.lane.settled?.(mover);
}
