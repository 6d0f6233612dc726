import { expectEnd, readByte, Reader, readVarint } from "../../wire/bytes";
import { readAreaId, Request } from "../../wire/protocol";
import { Schema } from "../../wire/schema";
import { awaited } from "../callbacks";
import { MAX_REQUESTED_AREAS } from "../limits";
import type { AreaId } from "../names";
import { answer, encodeAnswer } from "./delivery";
import { addToPlace, removeFromPlace } from "./entities";
import { submit } from "./jobs";
import { hold, release } from "./membership";
import type { Entity, Viewer, World } from "./world";

const KINDS = ["join", "leave", "addObject", "removeObject"];

function countRequested(viewer: Viewer): number {
	let count = 0;
	for (const [, holders] of viewer.holds) if (holders.has("request")) count += 1;
	return count;
}

/** Carries out as much of a request as is allowed, and returns whether the client got its wish. */
function grant(
	world: World,
	viewer: Viewer,
	kind: Request,
	area: AreaId,
	entity: Entity | undefined,
	approved: boolean,
): boolean {
	if (kind === Request.Leave) {
		release(world, viewer, area, approved ? ["request", "hand"] : ["request"]);
		return !viewer.holds.has(area);
	}
	if (!approved) return false;
	if (kind === Request.Join) {
		if (countRequested(viewer) < MAX_REQUESTED_AREAS) hold(world, viewer, area, "request");
		return viewer.holds.has(area);
	}
	if (entity?.keeper !== viewer) return false;
	if (kind === Request.RemoveObject) removeFromPlace(entity, area);
	else if (entity.placed.size() < MAX_REQUESTED_AREAS) addToPlace(entity, area);
	return entity.places.some((place) => place.key === area) === (kind === Request.AddObject);
}

/** Checks and starts one of a client's four requests. They take effect in the order they came. */
export function receiveRequest(world: World, viewer: Viewer, reader: Reader): void {
	const ticket = readVarint(reader);
	const kind: Request = readByte(reader);
	if (KINDS[kind] === undefined) error("there is no such request", 0);
	const area = readAreaId(reader);
	const forObject = kind === Request.AddObject || kind === Request.RemoveObject;
	const object = forObject ? world.entities.get(readVarint(reader)) : undefined;
	expectEnd(reader);

	let approved = false;
	const run = () => {
		// One that is hidden, missing or another player's is refused alike.
		if (forObject && object?.keeper !== viewer) return;
		const holders = viewer.holds.get(area);
		if (kind === Request.Leave && holders?.has("request") && !holders.has("hand")) return;
		const request = { kind: KINDS[kind], player: viewer.player, area, object };
		for (const { active, callback } of world.approvers.list) {
			if (active && !approved) approved = awaited(callback(request)) === true;
		}
	};
	const finish = (ok: boolean) => {
		const granted = grant(world, viewer, kind, area, object, ok && approved);
		answer(world, viewer, ticket, encodeAnswer("the answer", ticket, Schema.boolean, granted));
	};
	submit(world, viewer, { ordered: true, awaited: true, deadline: 0, run, finish });
}
