import { datatypeOf } from "../datatypes/value";
import { raise } from "./errors";

export const NO_ARGS = { n: 0 } as Packed;

/** S4: how deep deferred work may trigger more of itself. */
const DEFERRED_DEPTH = 80;

interface Deferred {
	readonly work: Callback | thread;
	readonly args: Packed;
	readonly depth: number;
	/** Lets a disconnection drop the call. */
	readonly guard?: { dropped?: boolean };
}

interface Sleeper {
	readonly thread: thread;
	readonly since: number;
	readonly due: number;
	readonly order: number;
	readonly args?: Packed;
}

// Handlers that do not yield share one thread. Its job is passed in variables, since Lune's resume copies arguments.
let idle: thread | undefined;
let jobHandler: Callback | undefined;
let jobArgs = NO_ARGS;
let jobOnError: Callback | undefined;

function runJob(): void {
	const [handler, args, onError] = [jobHandler!, jobArgs, jobOnError!];
	[jobHandler, jobArgs, jobOnError] = [undefined, NO_ARGS, undefined];
	xpcall(handler, onError, table.unpack(args, 1, args.n));
}

function runJobs(): void {
	while (true) {
		runJob();
		idle = coroutine.running();
		coroutine.yield();
	}
}

/** The arguments moved right by `by` places; a negative count drops the first ones. */
export function shifted(args: Packed, by: number): Packed {
	const result = { n: math.max(args.n + by, 0) } as Packed;
	for (const i of $range(math.max(by, 0), result.n - 1)) result[i] = args[i - by];
	return result;
}

/** One peer's threads, on virtual time. */
export class Scheduler {
	public now = 0;
	private queue: Deferred[] = [];
	private sleepers: Sleeper[] = [];
	private depth = 0;
	private slept = 0;
	private readonly onError: (problem: unknown) => void;

	constructor(private readonly logError: (message: string, trace: string) => void) {
		this.onError = (problem) => logError(tostring(problem), debug.traceback(undefined, 2));
	}

	/** Runs a handler now, on a thread that is not the caller's. */
	public call(handler: Callback, args: Packed): void {
		const thread = idle !== undefined && coroutine.status(idle) === "suspended" ? idle : coroutine.create(runJobs);
		idle = undefined;
		jobHandler = handler;
		jobArgs = args;
		jobOnError = this.onError;
		const [ok, problem] = coroutine.resume(thread);
		if (!ok) this.logError(tostring(problem), "");
	}

	/** Resumes a thread now, unless it was cancelled. */
	public resume(thread: thread, args: Packed): void {
		if (coroutine.status(thread) === "dead") return;
		const [ok, problem] = coroutine.resume(thread, table.unpack(args, 1, args.n));
		if (!ok) this.logError(tostring(problem), "");
	}

	/** Queues work for the end of the current resumption point. */
	public defer(work: Callback | thread, args: Packed, guard?: Deferred["guard"]): void {
		if (this.depth >= DEFERRED_DEPTH) this.logError("Maximum re-entrancy depth exceeded", debug.traceback());
		else this.queue.push({ work, args, guard, depth: this.depth + 1 });
	}

	/** A resumption point: runs all deferred work, and what that defers (S2). */
	public flush(): void {
		if (this.depth > 0) return;
		while (!this.queue.isEmpty()) {
			const queue = this.queue;
			this.queue = [];
			for (const { work, args, depth, guard } of queue) {
				if (guard?.dropped) continue;
				this.depth = depth;
				if (typeIs(work, "thread")) this.resume(work, args);
				else this.call(work, args);
			}
		}
		this.depth = 0;
	}

	/** Resumes the thread when its time is due, with `args` or else the time that passed. */
	public sleep(thread: thread, seconds = 0, args?: Packed): void {
		if (!typeIs(seconds, "number")) raise(`number expected, got ${type(seconds)}`);
		this.sleepers.push({ thread, args, since: this.now, due: this.now + seconds, order: this.slept++ });
	}

	/** Runs `callback` once `seconds` have passed. */
	public after(seconds: number, callback: () => void): void {
		this.sleep(this.toThread(callback), seconds, NO_ARGS);
	}

	/** Resumes the threads whose wait is over (F3). */
	public wake(): void {
		const limit = this.now + 1e-9;
		const due = this.sleepers.filter((sleeper) => sleeper.due <= limit);
		if (due.isEmpty()) return;
		this.sleepers = this.sleepers.filter((sleeper) => !(sleeper.due <= limit));
		due.sort((a, b) => (a.due === b.due ? a.order < b.order : a.due < b.due));
		for (const { thread, args, since } of due) {
			this.resume(thread, args ?? pack(this.now - since));
			this.flush();
		}
	}

	/** Whether no thread waits for its time or its turn. */
	public isIdle(): boolean {
		return this.sleepers.isEmpty() && this.queue.isEmpty();
	}

	private toThread(work: unknown): thread {
		if (typeIs(work, "thread")) {
			if (coroutine.status(work) === "dead") raise("cannot resume dead coroutine");
			return work;
		}
		if (!typeIs(work, "function")) raise(`function or thread expected, got ${datatypeOf(work) ?? type(work)}`);
		return coroutine.create(
			host.variadic((args) => {
				xpcall(work, this.onError, table.unpack(args, 1, args.n));
			}),
		);
	}

	/** Makes the `task` global. */
	public createLibrary(): typeof task {
		return {
			spawn: host.variadic((args) => {
				const thread = this.toThread(args[0]);
				this.resume(thread, shifted(args, -1));
				return thread;
			}),
			defer: host.variadic((args) => {
				const thread = this.toThread(args[0]);
				this.defer(thread, shifted(args, -1));
				return thread;
			}),
			delay: host.variadic((args) => {
				const thread = this.toThread(args[1]);
				this.sleep(thread, args[0] as number, shifted(args, -2));
				return thread;
			}),
			wait: (seconds?: number) => {
				this.sleep(coroutine.running(), seconds);
				return coroutine.yield()[0];
			},
			cancel: (thread: thread) => {
				const status = coroutine.status(thread);
				if (status === "running" || status === "normal") raise("cannot cancel a thread that is running");
				coroutine.close(thread);
			},
		} as never;
	}
}

/** Its arguments as one list. */
export const pack = host.variadic((args) => args) as (...args: unknown[]) => Packed;
