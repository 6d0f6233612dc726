//!native
//!optimize 2
// Decides which of the zones that an occupant is geometrically in will have it: by filter, then by group.
import { ask } from "../../support/asking";
import { report } from "../../support/errors";
import { nextStamp } from "../counters";
import { Core, Kind, Mover, Refusals } from "../records";
import { Occupant } from "../types";

type Filter = (occupant: Occupant) => boolean;

function passesFilter(zone: Core, filter: Filter, subject: Occupant): boolean {
	const [verdict, yielded] = ask(filter, subject);
	if (yielded) report(`Zone "${zone.name}": its filter yielded, which counts as false; answer without waiting`);
	return verdict !== false && verdict !== undefined;
}

function truncate(zones: Core[], length: number): void {
	while (zones.size() > length) zones.pop();
}

function dropRepeats(zones: Core[]): void {
	const stamp = nextStamp();
	let kept = 0;
	for (const zone of zones) {
		if (zone.stamp === stamp) continue;
		zone.stamp = stamp;
		zones[kept++] = zone;
	}
	truncate(zones, kept);
}

/** The highest priority wins; among equals the zone already held, and then the older. */
function beats(mover: Mover, zone: Core, rival: Core): boolean {
	const lead = zone.settings.priority - rival.settings.priority;
	if (lead !== 0) return lead > 0;
	const held = mover.stays.has(zone);
	return held === mover.stays.has(rival) ? zone.id < rival.id : held;
}

/** Leaves in `zones` those that take the mover. Returns why the others did not, if it had a stay in any of them. */
export function admit(mover: Mover, zones: Core[]): Refusals | undefined {
	if (zones.size() > 1) dropRepeats(zones);
	const kind = mover.lane.kind;
	let refusals: Refusals | undefined;
	let grouped = false;
	let kept = 0;
	for (const zone of zones) {
		if (kind === Kind.Part && zone.parts.has(mover.subject as BasePart)) continue;
		const filter = zone.settings.filter;
		// A follower takes the areas of wherever it stands; filters are about occupants.
		if (filter === false || kind === Kind.Follower || passesFilter(zone, filter, mover.subject)) {
			zones[kept++] = zone;
			grouped ||= zone.group !== undefined;
		} else if (mover.stays.has(zone)) {
			(refusals ??= new Map()).set(zone, "filtered");
		}
	}
	truncate(zones, kept);
	if (!grouped || kept < 2) return refusals;

	const stamp = nextStamp();
	for (const zone of zones) {
		const group = zone.group;
		if (group === undefined || (group.stamp === stamp && !beats(mover, zone, group.winner!))) continue;
		group.stamp = stamp;
		group.winner = zone;
	}
	kept = 0;
	for (const zone of zones) {
		const group = zone.group;
		if (group === undefined || group.winner === zone || !group.settings.onlyEnterOnceExitedAll) {
			zones[kept++] = zone;
		} else if (mover.stays.has(zone)) {
			(refusals ??= new Map()).set(zone, "displaced");
		}
	}
	truncate(zones, kept);
	return refusals;
}
