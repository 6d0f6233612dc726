import { fail, show } from "../../support/errors";
import { PoseKind } from "../../wire/pose";
import { lookUp } from "../catalog";
import { AreaKey, checkAreaKey, checkAreaList, checkKeys, checkPlayer } from "../names";
import { checkPose, encodeField, encodePatch, Values } from "../values";
import { addToPlace } from "./entities";
import { ServerEntity } from "./server-object";
import type { World } from "./world";
import { followZones } from "./zone-binding";

export interface Options {
	readonly cframe?: CFrame;
	readonly state?: Values;
	readonly areas?: readonly AreaKey[];
	readonly owner?: Player;
	readonly hidden?: boolean;
	readonly followZones?: boolean;
	readonly followsOwner?: boolean;
}

const CALL = "ServerNetwork.instantiate";
const FLAGS = ["hidden", "followZones", "followsOwner"] as const;
const OPTIONS = ["cframe", "state", "areas", "owner", ...FLAGS];

/** Checks every option before it makes anything, so that a bad one leaves no half-made object. */
export function instantiate(world: World, prefab: string, options: Options = {}): ServerEntity {
	const spec = lookUp(CALL, "prefab", world.catalog.prefabsByName, prefab);
	checkKeys(CALL, "the options", options, OPTIONS);
	const { cframe, state = new Map<string, unknown>(), areas = [], owner } = options;
	if (cframe !== undefined) checkPose(CALL, spec, cframe);
	checkAreaList(CALL, areas, checkAreaKey);
	if (owner !== undefined) checkPlayer(CALL, owner);
	for (const flag of FLAGS) {
		if (!typeIs(options[flag] ?? false, "boolean"))
			fail(CALL, `${flag} must be true or false, got ${show(options[flag])}`);
	}
	if (options.followZones && spec.pose === PoseKind.None)
		fail(CALL, `${prefab} has no pose to follow zones with; give it one`);
	const encoded = encodePatch(CALL, spec, state);
	const fields = spec.fields.map((field) => encoded.get(field) ?? encodeField(CALL, spec, field, undefined));

	const values: Values = new Map();
	for (const [name, value] of state) values.set(name, value);
	const entity = new ServerEntity(world, spec, cframe ?? CFrame.identity, values, fields);
	entity.hidden = options.hidden === true;
	entity.followsOwner = options.followsOwner;
	for (const area of areas) addToPlace(entity, area);
	if (options.followZones) followZones(entity);
	if (owner !== undefined) entity.setOwner(owner);
	return entity;
}
