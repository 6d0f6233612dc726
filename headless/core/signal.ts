import { check, strictMetatable } from "../datatypes/value";
import type { Peer } from "./peer";
import { pack } from "./scheduler";

/** S4: how deep an immediate event may fire itself. */
const IMMEDIATE_DEPTH = 6;

interface Link {
	Connected: boolean;
	/** Set by Disconnect, which unlike Destroy also drops deferred calls (S5). */
	dropped: boolean;
	handler: Callback;
	readonly once: boolean;
	readonly event: Event;
}

/** An RBXScriptSignal. */
export interface Event {
	readonly peer: Peer;
	/** Oldest first. Dead links stay until they are half of it, and the list is then replaced, not edited. */
	links: Link[];
	live: number;
	depth: number;
	/** Runs before each connection, and may refuse it by throwing. */
	readonly connecting: (() => void) | false;
}

const forgotten = () => {};

function unlink(link: Link): void {
	if (!link.Connected) return;
	const event = link.event;
	link.Connected = false;
	link.handler = forgotten;
	event.live -= 1;
	event.peer.counters.connections -= 1;
	if (event.live * 2 <= event.links.size()) event.links = event.links.filter((other) => other.Connected);
}

const linkMetatable = strictMetatable("RBXScriptConnection", {
	Disconnect: (link: Link) => {
		link.dropped = true;
		unlink(link);
	},
}) as LuaMetatable<Link>;

function connect(event: Event, handler: Callback, once: boolean): Link {
	if (!typeIs(handler, "function")) check(handler, "function", "Attempt to connect failed");
	if (event.connecting) event.connecting();
	const link = setmetatable({ Connected: true, dropped: false, handler, once, event }, linkMetatable);
	event.links.push(link);
	event.live += 1;
	event.peer.counters.connections += 1;
	return link;
}

const eventMetatable = strictMetatable("RBXScriptSignal", {
	Connect: (event: Event, handler: Callback) => connect(event, handler, false),
	Once: (event: Event, handler: Callback) => connect(event, handler, true),
	Wait: (event: Event) => {
		const thread = coroutine.running();
		const resume = host.variadic((args) => event.peer.scheduler.resume(thread, args));
		connect(event, resume, true);
		return coroutine.yield();
	},
}) as LuaMetatable<Event>;

export function createEvent(peer: Peer, connecting?: () => void): Event {
	return setmetatable({ peer, links: [], live: 0, depth: 0, connecting: connecting ?? false }, eventMetatable);
}

/** Runs or queues the event's handlers (S1, S3). */
export function fireWith(event: Event, args: Packed): void {
	const { links, peer } = event;
	const { scheduler, switches } = peer;
	if (event.depth >= IMMEDIATE_DEPTH) return peer.log("error", "Maximum event re-entrancy depth exceeded");
	event.depth += 1;
	const count = links.size();
	for (const i of $range(1, count)) {
		const link = links[switches.oldestHandlerFirst ? i - 1 : count - i];
		if (!link.Connected) continue;
		const handler = link.handler;
		if (link.once) unlink(link);
		if (switches.deferredSignals) scheduler.defer(handler, args, link);
		else scheduler.call(handler, args);
	}
	event.depth -= 1;
}

/** Fires an event with up to two arguments, if anything listens. */
export function fire(event: Event | undefined, a?: unknown, b?: unknown): void {
	if (event === undefined || event.live === 0) return;
	fireWith(event, b !== undefined ? pack(a, b) : a !== undefined ? pack(a) : pack());
}

/** Ends all connections. Calls that are already queued still run (S5). */
export function disconnectAll(event: Event): void {
	for (const link of event.links) unlink(link);
}
