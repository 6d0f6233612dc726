import { readAmount, readBoolean, readName, readPoint } from "./arguments";
import { counters } from "./counters";
import { getGroup, GroupOf, GroupSettings, setGroup } from "./groups";
import { activeLanes, itemLane, playerLane } from "./lanes";
import { cores } from "./lifecycle";
import { checkItem, Holder, holdItem, isItem, releaseItem } from "./occupants/items";
import { watchTag } from "./presence";
import { touchingZones } from "./questions/occupancy";
import { zonesAt } from "./questions/points";
import { Core } from "./records";
import { flush, setAutomatic, step } from "./stepper";
import { Item, Occupant } from "./types";
import { AnyZone } from "./zone";

/** A named set of zones, from `ZoneController.setGroup`. */
export type ZoneGroup = GroupOf<AnyZone>;

/** What the zones on this side hold now, and the work done since the package was loaded. */
export interface ZoneStats {
	/** Zones that are not destroyed. */
	readonly zones: number;
	/** Those of them that steps check. */
	readonly listeningZones: number;
	/** Players, items and parts being checked. */
	readonly occupants: number;
	/** Positions read by steps. */
	readonly checks: number;
	/** Checks that went on to measure distances. */
	readonly surveys: number;
	/** Queries put to the engine. */
	readonly queries: number;
	/** Whitelist entries, over all those queries. */
	readonly whitelistEntries: number;
	/** Stays begun. */
	readonly enters: number;
	/** Stays ended. */
	readonly exits: number;
}

const holder: Holder = { items: new Set() };

function handlesOf(zones: readonly Core[]): AnyZone[] {
	return zones.map((zone) => zone.handle as AnyZone);
}

function getTouchingZones(occupant: Occupant): LuaTuple<[AnyZone[], Map<BasePart, object>]> {
	const isPlayer = typeIs(occupant, "Instance") && occupant.IsA("Player");
	if (!isPlayer) checkItem("ZoneController.getTouchingZones", occupant);
	const [zones, parts] = touchingZones(occupant, isPlayer ? playerLane : itemLane);
	return $tuple(handlesOf(zones), parts);
}

/** What concerns all zones together. Both sides. */
export const ZoneController = table.freeze({
	/** Every zone that is not destroyed, in no order. */
	getZones: (): AnyZone[] => {
		const zones = new Array<AnyZone>();
		for (const [handle] of cores) zones.push(handle as AnyZone);
		return zones;
	},

	/** The zones that have the player or item now. Luau callers also get a map from each part touched to its zone. */
	getTouchingZones: getTouchingZones as unknown as (occupant: Occupant) => AnyZone[],

	/** The enabled zones that contain the point. */
	getZonesAt: (point: Vector3 | CFrame): AnyZone[] =>
		handlesOf(zonesAt(readPoint("ZoneController.getZonesAt", point))),

	/** Makes a group, or changes its settings and keeps its zones. By default it is exclusive. */
	setGroup: (name: string, settings?: GroupSettings): ZoneGroup =>
		setGroup("ZoneController.setGroup", name, settings) as ZoneGroup,

	/** The group of that name, if there is one. */
	getGroup: (name: string): ZoneGroup | undefined =>
		getGroup("ZoneController.getGroup", name) as ZoneGroup | undefined,

	/** Has every zone watch for the item, without any one zone holding it. */
	trackItem: (item: Item): void => {
		checkItem("ZoneController.trackItem", item);
		holdItem(holder, item);
	},

	/** Lets go of an item that `ZoneController.trackItem` holds. */
	untrackItem: (item: Item): void => {
		if (!typeIs(item, "table")) checkItem("ZoneController.untrackItem", item);
		releaseItem(holder, item);
		flush();
	},

	/** Tracks every item that has the tag, as they come and go. Returns the way to stop. */
	trackTag: (tag: string): (() => void) => {
		const tagged: Holder = { items: new Set() };
		return watchTag(readName("ZoneController.trackTag", tag), (instance) => {
			if (!isItem(instance)) return undefined;
			holdItem(tagged, instance);
			return () => {
				releaseItem(tagged, instance);
				flush();
			};
		});
	},

	/** Whether zones step themselves on Heartbeat. Turn it off to call `step` yourself. Default: true. */
	setAutoStep: (enabled: boolean): void => setAutomatic(readBoolean("ZoneController.setAutoStep", enabled)),

	/** Advances the zones by `dt` seconds. A `dt` as long as the accuracy checks everyone. */
	step: (dt: number): void => step(readAmount("ZoneController.step", dt)),

	/** Counts, for finding out what zones cost. */
	getStats: (): ZoneStats => {
		const stats = { ...counters, zones: 0, listeningZones: 0, occupants: 0 };
		for (const [, zone] of cores) {
			stats.zones += 1;
			if (zone.mask !== 0) stats.listeningZones += 1;
		}
		for (const lane of activeLanes) stats.occupants += lane.members.size();
		return stats;
	},
});
