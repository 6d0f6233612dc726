import Signal from "@rbxts/signal";
import { checkFunction, fail } from "./errors";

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

class Subscription implements Connection {
	public Connected = true;

	constructor(
		private readonly emitter: Emitter<never>,
		private readonly inner: RBXScriptConnection,
	) {}

	public Disconnect(): void {
		this.inner.Disconnect();
		if (!this.Connected) return;
		this.Connected = false;
		const emitter = this.emitter;
		emitter.subscriptions.delete(this);
		if (!emitter.subscriptions.isEmpty()) return;
		emitter.signal?.Destroy();
		emitter.signal = undefined;
		emitter.demand?.(-1);
	}

	public Destroy(): void {
		this.Disconnect();
	}
}

/** The owner's side of an event. It has a signal only while it has listeners, and `fire` is no method of it. */
export class Emitter<Args extends unknown[] = []> implements ReadonlySignal<Args> {
	public signal?: Signal<(...args: Args) => void>;
	public readonly subscriptions = new Set<Subscription>();

	constructor(
		private readonly name: string,
		public readonly demand?: Demand,
		/** Why nobody may connect, if that is so. */
		public refusal?: string,
	) {}

	public Connect(handler: (...args: Args) => void): Connection {
		if (!typeIs(handler, "function")) checkFunction(`${this.name}:Connect`, handler);
		if (this.refusal !== undefined) fail(`${this.name}:Connect`, this.refusal);
		const first = this.signal === undefined;
		this.signal ??= new Signal();
		const subscription = new Subscription(this as never, this.signal.Connect(handler));
		this.subscriptions.add(subscription);
		if (first) this.demand?.(1);
		return subscription;
	}

	public Once(handler: (...args: Args) => void): Connection {
		checkFunction(`${this.name}:Once`, handler);
		let done = false;
		const connection: Connection = this.Connect((...args) => {
			if (done) return;
			done = true;
			connection.Disconnect();
			handler(...args);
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

/** Fires the event. It costs one comparison while nobody listens. */
export function fire<Args extends unknown[]>(emitter: Emitter<Args> | undefined, ...args: Args): void {
	emitter?.signal?.Fire(...args);
}

/** Ends the event for good. What was already fired is still delivered, and `demand` is not told. */
export function close<Args extends unknown[]>(emitter: Emitter<Args>): void {
	emitter.refusal = "its owner was destroyed; make a new one";
	for (const subscription of emitter.subscriptions) subscription.Connected = false;
	emitter.subscriptions.clear();
	emitter.signal?.Destroy();
	emitter.signal = undefined;
}
