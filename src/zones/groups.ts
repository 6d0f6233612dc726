import { checkFunction, fail, show } from "../support/errors";
import { Observer } from "../support/observation";
import { addGroupDemand, review } from "./activity";
import { readBoolean, readName } from "./arguments";
import { checkClient, observe } from "./events/listeners";
import { hurry } from "./lanes";
import { Core, Group, Kind } from "./records";
import { flush } from "./stepper";

/** What `ZoneController.setGroup` takes. */
export interface GroupSettings {
	/** Whether an occupant is in at most one of the group's zones at a time. Default: true. */
	readonly onlyEnterOnceExitedAll?: boolean;
}

/** A named set of zones. Both sides. */
export interface GroupOf<Member> extends Required<GroupSettings> {
	/** Runs for each player's stay in a zone of the group: in an exclusive group, the winner. Returns the way to stop. */
	observePlayers(observer: Observer<[player: Player, zone: Member]>): () => void;
	/** The same for the local player. Client only. */
	observeLocalPlayer(observer: Observer<[zone: Member]>): () => void;
}

const groups = new Map<string, Group>();

function watchMembers(group: Group, start: (zone: Core) => () => void): () => void {
	const stops = new Map<Core, () => void>();
	group.watchers.set(start, stops);
	for (const zone of [...group.members]) startWatching(group, start, zone);
	return () => {
		group.watchers.delete(start);
		for (const [, stop] of stops) stop();
		stops.clear();
	};
}

function startWatching(group: Group, start: (zone: Core) => () => void, zone: Core): void {
	if (zone.group !== group || group.watchers.get(start)?.has(zone) !== false) return;
	const stop = start(zone);
	// An observer may have run already, and changed the group.
	const stops = group.watchers.get(start);
	if (stops !== undefined && zone.group === group) stops.set(zone, stop);
	else stop();
}

function newGroup(name: string): Group {
	const settings: GroupOf<object> & Group["settings"] = {
		onlyEnterOnceExitedAll: true,
		observePlayers(observer) {
			const call = `Group "${name}": observePlayers`;
			checkFunction(call, observer);
			return watchMembers(group, (zone) =>
				observe(call, zone, Kind.Player, (player: Player) => observer(player, zone.handle)),
			);
		},
		observeLocalPlayer(observer) {
			const call = `Group "${name}": observeLocalPlayer`;
			checkFunction(call, observer);
			checkClient(call);
			return watchMembers(group, (zone) => observe(call, zone, Kind.LocalPlayer, () => observer(zone.handle)));
		},
	};
	const group: Group = { members: new Set(), demand: new Map(), watchers: new Map(), settings, stamp: 0 };
	groups.set(name, group);
	return group;
}

export function getGroup(call: string, name: unknown): GroupOf<object> | undefined {
	return groups.get(readName(call, name))?.settings as GroupOf<object> | undefined;
}

export function setGroup(call: string, name: string, properties: unknown = {}): GroupOf<object> {
	readName(call, name);
	if (!typeIs(properties, "table")) fail(call, `expected a table of settings, got ${show(properties)}`);
	for (const [key] of properties as Map<unknown, unknown>) {
		if (key !== "onlyEnterOnceExitedAll") fail(call, `${show(key)} is not a setting; use onlyEnterOnceExitedAll`);
	}
	const exclusive = readBoolean(call, (properties as GroupSettings).onlyEnterOnceExitedAll ?? true);
	const group = groups.get(name) ?? newGroup(name);
	group.settings.onlyEnterOnceExitedAll = exclusive;
	for (const zone of group.members) review(zone);
	return group.settings as GroupOf<object>;
}

function hurryOccupants(zone: Core): void {
	for (const [, channel] of zone.channels) {
		for (const mover of channel.inside) hurry(mover);
	}
}

function shareDemand(zone: Core, group: Group, change: 1 | -1): void {
	for (const [kind, channel] of table.clone(zone.channels)) {
		if (channel.demand > 0) addGroupDemand(group, kind, change);
	}
}

export function leaveGroup(zone: Core): void {
	const group = zone.group;
	if (group === undefined) return;
	hurryOccupants(zone);
	zone.group = undefined;
	group.members.delete(zone);
	group.winner = undefined;
	shareDemand(zone, group, -1);
	review(zone);
	for (const [, stops] of table.clone(group.watchers)) {
		const stop = stops.get(zone);
		stops.delete(zone);
		stop?.();
	}
}

export function joinGroup(call: string, zone: Core, name: string): void {
	const group = groups.get(readName(call, name)) ?? newGroup(name);
	if (zone.group === group) return;
	leaveGroup(zone);
	if (zone.destroyed || zone.group !== undefined) return;
	zone.group = group;
	group.members.add(zone);
	shareDemand(zone, group, 1);
	review(zone);
	// Those whom it now loses must be gone before the group's observers are told who is in it.
	hurryOccupants(zone);
	flush();
	for (const [start] of table.clone(group.watchers)) startWatching(group, start, zone);
}
