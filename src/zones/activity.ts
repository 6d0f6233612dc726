// Works out which zones are checked against which occupants, as listeners, settings and groups change.
import { calm } from "../geometry/grid";
import { endStay, endStays } from "./checks/stays";
import { deliver, isCounted } from "./events/delivery";
import { activeLanes, hurry, lanes, retime, tally } from "./lanes";
import { NOWHERE } from "./occupants/bodies";
import { markStale, refreshStale } from "./occupants/movers";
import { followPlayers } from "./occupants/players";
import { followVisitors, startScouting, stopScouting } from "./occupants/visitors";
import { Channel, Core, Group, Kind, Lane, Link, Settings } from "./records";
import { refresh } from "./space/motion";
import { disturbZone, grid } from "./space/pieces";
import { syncHeartbeat } from "./stepper";

const NO_LINKS: readonly Link[] = [];

/** For each running lane, the way to stop what feeds it. */
const running = new Map<Lane, () => void>();

export function channelOf(zone: Core, kind: Kind): Channel {
	let channel = zone.channels.get(kind);
	if (channel === undefined) {
		channel = { zone, kind, demand: 0, inside: new Set(), links: NO_LINKS, entered: undefined, exited: undefined };
		zone.channels.set(kind, channel);
	}
	return channel;
}

/** Forgets the members' clearances, and where they were last. */
function startAfresh(lane: Lane): void {
	for (const mover of lane.members) {
		mover.last = NOWHERE;
		hurry(mover);
	}
}

function feed(lane: Lane): () => void {
	if (lane.kind === Kind.Player || lane.kind === Kind.LocalPlayer) return followPlayers(lane);
	if (lane.kind === Kind.Part) return followVisitors();
	// Items and followers stay tracked while nobody listens, but what was known of them goes out of date.
	startAfresh(lane);
	return () => {
		for (const mover of lane.members) endStays(mover, "untracked");
	};
}

function syncLane(lane: Lane): void {
	retime(lane);
	const stop = running.get(lane);
	if (lane.zoneCount > 0 === (stop !== undefined)) return;
	if (stop === undefined) {
		activeLanes.push(lane);
		running.set(lane, feed(lane));
	} else {
		activeLanes.remove(activeLanes.indexOf(lane));
		running.delete(lane);
		stop();
		refreshStale(lane);
	}
	grid.watched = activeLanes.size() > 0;
	if (!grid.watched) calm(grid);
	syncHeartbeat();
}

function wantedMask(zone: Core): number {
	let mask = 0;
	if (!zone.settings.enabled || zone.destroyed) return mask;
	for (const [kind, channel] of zone.channels) {
		if (channel.demand > 0) mask |= kind;
	}
	if (zone.group === undefined) return mask;
	for (const [kind, demand] of zone.group.demand) {
		if (demand > 0) mask |= kind;
	}
	return mask;
}

/** Applies the zone's listeners, group and settings to the lanes. The exits that this causes are queued. */
export function review(zone: Core, settings: Settings = zone.settings): void {
	const before = zone.mask;
	let [measuredLimbs, swept] = [0, 0];
	for (const lane of activeLanes) {
		if (lane.wholeBodyCount > 0) measuredLimbs |= lane.kind;
		if (lane.sweepCount > 0) swept |= lane.kind;
	}
	tally(zone, -1);
	zone.settings = settings;
	const mask = wantedMask(zone);
	zone.mask = mask;
	tally(zone, 1);
	if ((before | mask) === 0) return;
	// Steps have not been polling it, and a check may come before the next one.
	if (before === 0 && zone.polled !== undefined) refresh(zone);

	for (const lane of lanes) {
		if (((before | mask) & lane.kind) === 0) continue;
		const channel = channelOf(zone, lane.kind);
		if ((mask & lane.kind) === 0) {
			for (const mover of channel.inside) {
				endStay(mover, zone, zone.destroyed ? "destroyed" : "disabled");
				// The next zone of the group takes over at once, and a visitor gets its CanTouch back.
				if (zone.group !== undefined || settings.disableCanTouch) hurry(mover);
			}
		}
		if (lane.wholeBodyCount > 0 && (measuredLimbs & lane.kind) === 0) {
			for (const mover of lane.members) markStale(mover);
		}
		if (lane.sweepCount > 0 && (swept & lane.kind) === 0) startAfresh(lane);
		syncLane(lane);
	}
	disturbZone(zone);
	if ((mask & ~before & Kind.Part) !== 0) startScouting(zone);
	if ((before & ~mask & Kind.Part) !== 0) stopScouting(zone);
}

/** Counts a member's listeners towards its group, or no longer. */
export function addGroupDemand(group: Group, kind: Kind, change: 1 | -1): void {
	const before = group.demand.get(kind) ?? 0;
	group.demand.set(kind, before + change);
	if (before > 0 && before + change > 0) return;
	for (const member of group.members) review(member);
}

/** Counts a listener of the channel, or no longer. */
export function addDemand(channel: Channel, change: 1 | -1): void {
	const zone = channel.zone;
	const before = channel.demand;
	channel.demand += change;
	if (zone.destroyed || (before > 0 && channel.demand > 0)) return;
	// With no listener nobody has been told anything, so the first one hears of all who are inside.
	if (isCounted(channel)) zone.headcount -= channel.inside.size();
	channel.inside.clear();
	if (zone.group !== undefined) addGroupDemand(zone.group, channel.kind, change);
	review(zone);
	if (change < 0) deliver();
}
