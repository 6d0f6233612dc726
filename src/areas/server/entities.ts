//!optimize 2
import { Channel } from "../../wire/protocol";
import { notify } from "../callbacks";
import type { Field } from "../catalog";
import { AreaId, AreaKey, isPlayer } from "../names";
import type { Values } from "../values";
import { correct, markChanged, markChangedFor, recheck } from "./marks";
import { reroute, retire } from "./motions";
import { createPlace, Entity, Place, seenThrough, Viewer, viewerOf, World } from "./world";

/** The area of a key, made on first use. A player who has left has none. */
export function placeOf(world: World, key: AreaKey): Place | undefined {
	const known = world.places.get(key);
	if (known !== undefined) return known;
	if (isPlayer(key)) return viewerOf(world, key)?.home;
	const place = createPlace(key);
	world.places.set(key, place);
	return place;
}

export function forgetIfEmpty(world: World, place: Place): void {
	if (place !== world.everyone && place.objectCount === 0 && place.members.isEmpty()) world.places.delete(place.key);
}

function zoneAreasOf(viewer: Viewer): AreaId[] {
	const areas: AreaId[] = [];
	for (const [area, holders] of viewer.holds) {
		for (const holder of holders) if (typeIs(holder, "table")) areas.push(area);
	}
	return areas;
}

/** Works out an object's areas anew, from all that put it in one. */
export function relink(entity: Entity): void {
	const { world, places: before } = entity;
	const places: Place[] = [];
	const add = (key: AreaKey) => {
		const place = placeOf(world, key);
		if (place !== undefined && !places.includes(place)) places.push(place);
	};
	if (!entity.destroyed) {
		for (const key of entity.placed) add(key);
		if (entity.zoned !== undefined) for (const [, area] of entity.zoned) add(area);
		if (entity.followsOwner && entity.keeper !== undefined)
			for (const area of zoneAreasOf(entity.keeper)) add(area);
	}
	entity.places = places;
	reroute(entity);

	let lost = false;
	for (const place of before) {
		if (places.includes(place)) continue;
		lost = true;
		place.objects.delete(entity);
		place.objectCount -= 1;
		forgetIfEmpty(world, place);
	}
	if (lost) for (const viewer of entity.viewers) recheck(viewer, entity);
	for (const place of places) {
		if (place.objects.has(entity)) continue;
		place.objects.add(entity);
		place.objectCount += 1;
		for (const viewer of place.members) recheck(viewer, entity);
	}
}

export function addToPlace(entity: Entity, key: AreaKey): void {
	if (entity.placed.includes(key) || placeOf(entity.world, key) === undefined) return;
	entity.placed.push(key);
	relink(entity);
}

export function removeFromPlace(entity: Entity, key: AreaKey): void {
	const index = entity.placed.indexOf(key);
	if (index >= 0) entity.placed.remove(index);
	relink(entity);
}

export function hide(entity: Entity, hidden: boolean): void {
	if (hidden === entity.hidden) return;
	entity.hidden = hidden;
	reroute(entity);
	for (const viewer of entity.viewers) recheck(viewer, entity);
	for (const place of entity.places) for (const viewer of place.members) recheck(viewer, entity);
}

export function transfer(entity: Entity, keeper: Viewer | undefined): void {
	const former = entity.keeper;
	if (keeper === former) return;
	entity.keeper = keeper;
	entity.owner = keeper?.player;
	entity.sequence = undefined;
	reroute(entity);
	markChanged(entity, Channel.Owner);
	if (former !== undefined) {
		former.owned.delete(entity);
		former.corrections.masks.delete(entity);
		recheck(former, entity);
		// Its client may show writes that the server never took.
		if (entity.viewers.has(former)) markChangedFor(former, entity, entity.spec.writable);
	}
	if (keeper !== undefined) {
		keeper.owned.add(entity);
		recheck(keeper, entity);
		correct(entity, entity.spec.writable);
	}
	if (entity.followsOwner) relink(entity);
	notify(entity, Channel.Owner, entity as unknown as Values, "owner");
}

/** Takes encoded fields and their values. A write by the server also overrules the owner's. */
export function assign(entity: Entity, encoded: Map<Field, string>, values: Values, byServer: boolean): void {
	let written = 0;
	let changed = 0;
	for (const [field, bytes] of encoded) {
		written += field.bit;
		entity.state.set(field.name, values.get(field.name));
		if (entity.fields[field.index] === bytes) continue;
		entity.fields[field.index] = bytes;
		changed += field.bit;
	}
	if (byServer && entity.keeper !== undefined) correct(entity, written);
	if (changed === 0) return;
	markChanged(entity, changed);
	if (entity.observers === undefined) return;
	for (const field of entity.spec.fields) {
		if (bit32.btest(changed, field.bit)) notify(entity, field.bit, entity.state, field.name);
	}
}

export function destroyEntity(entity: Entity): void {
	if (entity.destroyed) return;
	for (const viewer of entity.viewers) {
		// Its last state is only for those who could still see it.
		if (seenThrough(viewer, entity) === undefined) viewer.changes.masks.delete(entity);
		recheck(viewer, entity);
	}
	const keeper = entity.keeper;
	// An owner that was never sent the object has nothing to correct.
	if (keeper !== undefined && !entity.viewers.has(keeper)) keeper.corrections.masks.delete(entity);
	entity.destroyed = true;
	entity.observers = undefined;
	keeper?.owned.delete(entity);
	entity.keeper = undefined;
	entity.world.entities.delete(entity.id);
	relink(entity);
	retire(entity);
}
