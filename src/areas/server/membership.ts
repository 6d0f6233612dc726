import { fire } from "../../support/signal";
import { AreaId, AreaKey, isAreaId } from "../names";
import { Queue } from "../queue";
import { addStats } from "../stats";
import { destroyEntity, forgetIfEmpty, placeOf, relink, removeFromPlace, transfer } from "./entities";
import { touch } from "./marks";
import { resetView } from "./settle";
import type { Holder, Viewer, World } from "./world";

const announcements = new Queue<[World["entered"], Player, AreaId]>();

/** What an immediate handler causes waits its turn, so that no other handler hears of an exit before its enter. */
function announce(event: World["entered"], player: Player, area: AreaId): void {
	announcements.push([event, player, area]);
	if (announcements.length > 1) return;
	while (announcements.length > 0) {
		fire(...announcements.peek()!);
		announcements.shift();
	}
}

function relinkFollowers(viewer: Viewer): void {
	for (const entity of viewer.owned) if (entity.followsOwner) relink(entity);
}

/** A player's named areas, in the order it joined them. */
export function areasOf(viewer: Viewer): AreaId[] {
	return viewer.places.mapFiltered(({ key }) => (typeIs(key, "number") || typeIs(key, "string") ? key : undefined));
}

/** Adds one reason for a player to be in an area. The same holder counts once. */
export function hold(world: World, viewer: Viewer, area: AreaId, holder: Holder): void {
	const before = viewer.holds.get(area);
	if (before?.has(holder) || world.viewers.get(viewer.player) !== viewer) return;
	if (before === undefined) {
		const place = placeOf(world, area)!;
		place.members.add(viewer);
		viewer.places.push(place);
		touch(world, viewer, place);
	}
	viewer.holds.set(area, (before ?? new Set<Holder>()).add(holder));
	if (typeIs(holder, "table")) relinkFollowers(viewer);
	if (before === undefined) announce(world.entered, viewer.player, area);
}

/** Takes away some reasons for a player to be in an area, or all of them. With the last, the player is out. */
export function release(world: World, viewer: Viewer, area: AreaId, released?: readonly Holder[]): void {
	const holders = viewer.holds.get(area);
	if (holders === undefined) return;
	if (released === undefined) holders.clear();
	else for (const holder of released) holders.delete(holder);
	const out = holders.isEmpty();
	if (out) {
		const place = world.places.get(area)!;
		viewer.holds.delete(area);
		place.members.delete(viewer);
		viewer.places.remove(viewer.places.indexOf(place));
		touch(world, viewer, place);
		forgetIfEmpty(world, place);
	}
	relinkFollowers(viewer);
	if (out) announce(world.exited, viewer.player, area);
}

/** Destroys the objects that are in this area alone, and takes out the members and the objects that were put in it. */
export function clearPlace(world: World, key: AreaKey): void {
	const place = world.places.get(key);
	if (place === undefined) return;
	const objects = [...place.objects];
	for (const entity of objects) {
		if (entity.places.size() === 1) destroyEntity(entity);
		removeFromPlace(entity, key);
	}
	if (isAreaId(key)) for (const viewer of [...place.members]) release(world, viewer, key);
}

/** Forgets a player who is leaving the game. */
export function removeViewer(world: World, player: Player): void {
	const viewer = world.viewers.get(player);
	world.leaving.add(player);
	if (viewer === undefined) return;
	resetView(world, viewer);
	clearPlace(world, player);
	world.viewers.delete(player);
	world.places.delete(player);
	world.everyone.members.delete(viewer);
	world.busy.delete(viewer);
	world.sending.delete(viewer);
	addStats(world.departedStats, viewer.stats);
	// A game's callbacks run from here on, and can no longer give the player anything.
	for (const entity of [...viewer.owned]) {
		if (entity.keeper !== viewer) continue;
		if (entity.followsOwner) destroyEntity(entity);
		else transfer(entity, undefined);
	}
	for (const area of areasOf(viewer)) release(world, viewer, area);
}
