import { numberMessage, ToClient } from "../../wire/protocol";
import { CREDIT_PER_SECOND, CREDIT_WINDOW } from "../limits";
import { deliverEarly } from "./delivery";
import { expireJobs, isBackedUp } from "./jobs";
import { correct, recheck, touch } from "./marks";
import { post } from "./outbox";
import { resetView } from "./settle";
import { mayReport } from "./violations";
import type { Viewer, World } from "./world";

/** A Hello is cheap to send and a snapshot is not, so a client gets one this often at most. */
const WELCOME_INTERVAL = 2;
const SMALLEST_GRANT = CREDIT_WINDOW / 4;

export function receiveHello(world: World, viewer: Viewer, nonce: number, hash: number): void {
	receiveGoodbye(world, viewer);
	if (hash === world.catalog.hash) {
		viewer.hello = nonce;
		world.busy.add(viewer);
	} else if (mayReport(viewer, "mismatch")) {
		post(world, viewer, numberMessage(ToClient.Mismatch, nonce));
	}
}

export function receiveGoodbye(world: World, viewer: Viewer): void {
	resetView(world, viewer);
	viewer.hello = undefined;
}

function welcome(world: World, viewer: Viewer, nonce: number, now: number): void {
	viewer.hello = undefined;
	viewer.welcomeAt = now + WELCOME_INTERVAL;
	viewer.ready = true;
	viewer.credit = CREDIT_WINDOW;
	viewer.outbox = [];
	viewer.backlog = 0;
	post(world, viewer, numberMessage(ToClient.Welcome, nonce));
	for (const place of viewer.places) touch(world, viewer, place);
	const owned = [...viewer.owned];
	table.sort(owned, (a, b) => a.id < b.id);
	for (const entity of owned) {
		recheck(viewer, entity);
		correct(entity, entity.spec.writable);
	}
	deliverEarly(world, viewer);
}

/**
 * Gives back the credit that a client has used, no faster than the limit, and returns whether some is still due.
 * An honest client never sends without credit, so no stall on the way can make it look like a flood.
 */
function grantCredit(world: World, viewer: Viewer, now: number): boolean {
	const used = CREDIT_WINDOW - viewer.credit;
	if (!viewer.ready || used < SMALLEST_GRANT) return false;
	if (now < viewer.creditAt || isBackedUp(viewer)) return true;
	viewer.credit = CREDIT_WINDOW;
	viewer.creditAt = now + used / CREDIT_PER_SECOND;
	post(world, viewer, numberMessage(ToClient.Credit, used));
	return false;
}

/** Does what is due for the viewers who have sent something: welcomes, timeouts and credit. */
export function attend(world: World, now: number): void {
	if (world.busy.isEmpty()) return;
	for (const viewer of [...world.busy]) {
		// A welcome brings fresh credit, so it too waits for the viewer's backlog.
		if (viewer.hello !== undefined && now >= viewer.welcomeAt && !isBackedUp(viewer))
			welcome(world, viewer, viewer.hello, now);
		const working = expireJobs(world, viewer, now);
		const owed = grantCredit(world, viewer, now);
		if (!working && !owed && viewer.hello === undefined) world.busy.delete(viewer);
	}
}
