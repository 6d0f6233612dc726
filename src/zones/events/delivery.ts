//!native
//!optimize 2
// Enters and exits wait in one queue, and are delivered in order once the stays are consistent. What a handler causes
// joins the end of the queue, so no handler can come between another's enter and exit.
import { close, fire } from "../../support/signal";
import { counters } from "../counters";
import { hurry } from "../lanes";
import { Channel, Core, Kind, Link, Mover } from "../records";
import { ExitReason } from "../types";

export const enum Notice {
	Enter,
	/** Tells links that are new about someone who is already inside. */
	Replay,
	Check,
}

const channels = new Array<Channel>();
const movers = new Array<Mover>();
const notices = new Array<Notice | ExitReason>();
const closing = new Array<Core>();
let queued = 0;
let delivering = false;

export function post(channel: Channel, mover: Mover, notice: Notice | ExitReason): void {
	queued += 1;
	channels[queued - 1] = channel;
	movers[queued - 1] = mover;
	notices[queued - 1] = notice;
}

/** Ends the zone's events, once what is queued has been delivered. */
export function postClose(zone: Core): void {
	closing.push(zone);
}

export function tellExit(link: Link, mover: Mover): void {
	const token = link.told.get(mover);
	if (token === undefined) return;
	link.told.delete(mover);
	link.listener.exited(mover.subject, token);
}

function tellEnter(channel: Channel, mover: Mover): void {
	for (const link of channel.links) {
		if (link.stopped || link.told.has(mover)) continue;
		link.told.set(mover, link.listener.entered(mover.subject) ?? true);
		if (link.stopped) tellExit(link, mover);
	}
}

/** Players and items make a zone occupied. */
export function isCounted(channel: Channel): boolean {
	return channel.kind <= Kind.Item;
}

function deliverEnter(channel: Channel, mover: Mover): void {
	const zone = channel.zone;
	if (channel.inside.has(mover)) return;
	// An earlier handler switched the zone off. Another of its group may now win.
	if ((zone.mask & channel.kind) === 0) return hurry(mover);
	channel.inside.add(mover);
	counters.enters += 1;
	const first = isCounted(channel) && ++zone.headcount === 1;
	if (channel.links.size() > 0) tellEnter(channel, mover);
	fire(channel.entered, mover.subject);
	if (first) fire(zone.occupied);
}

function deliverExit(channel: Channel, mover: Mover, reason: ExitReason): void {
	if (!channel.inside.delete(mover)) return;
	counters.exits += 1;
	const last = isCounted(channel) && --channel.zone.headcount === 0;
	for (const link of channel.links) tellExit(link, mover);
	fire(channel.exited, mover.subject, reason);
	if (last) fire(channel.zone.emptied);
}

function closeEvents(zone: Core): void {
	for (const [, channel] of zone.channels) {
		if (channel.entered !== undefined) close(channel.entered);
		if (channel.exited !== undefined) close(channel.exited);
	}
	if (zone.occupied !== undefined) close(zone.occupied);
	if (zone.emptied !== undefined) close(zone.emptied);
	if (zone.updated !== undefined) close(zone.updated);
}

/** Empties the queue, unless that is already under way. */
export function deliver(): void {
	if (delivering || (queued === 0 && closing.size() === 0)) return;
	delivering = true;
	for (let index = 0; index < queued; index++) {
		const channel = channels[index];
		const mover = movers[index];
		const notice = notices[index];
		// `clear` would cost as much as the longest the queue has ever been.
		delete channels[index];
		delete movers[index];
		if (notice === Notice.Enter) {
			deliverEnter(channel, mover);
		} else if (notice === Notice.Replay) {
			if (channel.inside.has(mover)) tellEnter(channel, mover);
		} else if (notice === Notice.Check) {
			for (const link of channel.links) {
				if (link.told.has(mover)) link.listener.checked?.(mover.subject);
			}
		} else {
			deliverExit(channel, mover, notice);
		}
	}
	queued = 0;
	while (closing.size() > 0) closeEvents(closing.pop()!);
	delivering = false;
}
