//!optimize 2
import Signal from "@rbxts/signal";
import { checkFunction, fail, show } from "./errors";
import { connectLasting } from "./lasting";

/** What `Connect` returns. Janitor, Trove and Maid all know how to clean it up. */
export interface Connection {
	/** False once disconnected, or once the event's owner is destroyed. */
	readonly Connected: boolean;
	/** Stops the handler. Calling it again is harmless. */
	Disconnect(): void;
	/** The same as `Disconnect`. */
	Destroy(): void;
}

/** An event that can be listened to but not fired. Handlers follow the place's `SignalBehavior`. */
export interface ReadonlySignal<Args extends unknown[] = []> {
	/** Runs `handler` each time the event fires. */
	Connect(handler: (...args: Args) => void): Connection;
	/** Runs `handler` the next time the event fires. */
	Once(handler: (...args: Args) => void): Connection;
	/** Yields until the event fires, and returns its arguments. */
	Wait(): LuaTuple<Args>;
}

/** Told when an emitter gains its first listener (+1) and loses its last (-1). */
export type Demand = (change: 1 | -1) => void;

/** All events of one name share a signal, so that ten thousand zones do not need twenty thousand BindableEvents. */
interface Carrier {
	readonly signal: Signal<typeof runHandler>;
	users: number;
}

const carriers = new Map<string, Carrier>();

// Events have at most three arguments. Rest parameters would cost a table at each hop.
function runHandler({ handler }: Subscription, a: unknown, b: unknown, c: unknown): void {
	if (handler === false) return;
	if (c !== undefined) handler(a, b, c);
	else if (b !== undefined) handler(a, b);
	else if (a !== undefined) handler(a);
	else handler();
}

function borrowCarrier(name: string): void {
	let carrier = carriers.get(name);
	if (carrier === undefined) {
		carrier = { signal: new Signal(), users: 0 };
		connectLasting(carrier.signal as unknown as RBXScriptSignal<typeof runHandler>, runHandler);
		carriers.set(name, carrier);
	}
	carrier.users += 1;
}

function returnCarrier(emitter: Emitter<never>): void {
	const carrier = carriers.get(emitter.name)!;
	emitter.subscriptions = false;
	if (--carrier.users > 0) return;
	carriers.delete(emitter.name);
	carrier.signal.Destroy();
}

class Subscription implements Connection {
	public Connected = true;

	constructor(
		private readonly emitter: Emitter<never>,
		/** False once disconnected, which also drops the calls that are deferred. */
		public handler: Callback | false,
	) {}

	public Disconnect(): void {
		this.handler = false;
		if (!this.Connected) return;
		this.Connected = false;
		const emitter = this.emitter;
		const others = (emitter.subscriptions as Subscription[]).filter((other) => other !== this);
		emitter.subscriptions = others;
		if (others.size() > 0) return;
		returnCarrier(emitter);
		emitter.demand?.(-1);
	}

	public Destroy(): void {
		this.Disconnect();
	}
}

function refuseHandler(emitter: unknown, method: string, handler: unknown): void {
	if (typeIs(emitter, "table")) checkFunction(`${(emitter as Emitter).name}.${method}`, handler);
	fail(method, `it was called on ${show(emitter)}; in Luau call it with a colon, as event:${method}(handler)`);
}

/** The owner's side of an event. `fire` is no method of it, so its listeners cannot fire it. */
export class Emitter<Args extends unknown[] = []> implements ReadonlySignal<Args> {
	/** False while there are none. The list is replaced, never changed, so that `fire` can walk it. */
	public subscriptions: readonly Subscription[] | false = false;

	constructor(
		public readonly name: string,
		public readonly demand?: Demand,
		/** Why nobody may connect, if that is so. */
		public refusal?: string,
	) {}

	public Connect(handler: (...args: Args) => void): Connection {
		if (!typeIs(handler, "function")) refuseHandler(this, "Connect", handler);
		if (this.refusal !== undefined) fail(`${this.name}.Connect`, this.refusal);
		const subscription = new Subscription(this as never, handler);
		if (this.subscriptions !== false) {
			this.subscriptions = [...this.subscriptions, subscription];
		} else {
			this.subscriptions = [subscription];
			borrowCarrier(this.name);
			this.demand?.(1);
		}
		return subscription;
	}

	public Once(handler: (...args: Args) => void): Connection {
		if (!typeIs(handler, "function")) refuseHandler(this, "Once", handler);
		const connection: Connection = this.Connect((...args) => {
			// A handler that listens again at once must not find the owner starting afresh.
			const placeholder = this.refusal === undefined ? this.Connect(() => {}) : undefined;
			connection.Disconnect();
			task.spawn(handler, ...args);
			placeholder?.Disconnect();
		});
		return connection;
	}

	public Wait(): LuaTuple<Args> {
		const thread = coroutine.running();
		this.Once((...args) => {
			if (coroutine.status(thread) === "suspended") task.spawn(thread, ...args);
		});
		return coroutine.yield() as LuaTuple<Args>;
	}
}

export function hasListeners<Args extends unknown[]>(emitter: Emitter<Args> | undefined): boolean {
	return emitter !== undefined && emitter.subscriptions !== false;
}

function fireWith(emitter: Emitter<never> | undefined, a: unknown, b: unknown, c: unknown): void {
	if (emitter === undefined || emitter.subscriptions === false) return;
	for (const subscription of emitter.subscriptions) {
		if (subscription.Connected) carriers.get(emitter.name)!.signal.Fire(subscription, a, b, c);
	}
}

export const fire = fireWith as <Args extends [unknown?, unknown?, unknown?]>(
	emitter: Emitter<Args> | undefined,
	...args: Args
) => void;

/** Ends the event for good. What was already fired is still delivered, and `demand` is not told. */
export function close<Args extends unknown[]>(emitter: Emitter<Args>): void {
	emitter.refusal = "its owner was destroyed; make a new one";
	if (emitter.subscriptions === false) return;
	for (const subscription of emitter.subscriptions) subscription.Connected = false;
	returnCarrier(emitter as never);
}
