function connect(signal: RBXScriptSignal, handler: Callback): RBXScriptConnection {
	return signal.Connect(handler);
}

// Roblox ends a script's connections when that script is destroyed, also those it made through a module. This thread
// belongs to the package, so what every zone shares outlives a character's script that happened to ask first.
const connector = coroutine.wrap((signal: RBXScriptSignal, handler: Callback): unknown => {
	while (true) {
		// A throw must not end the thread.
		const [, outcome] = pcall(connect, signal, handler);
		[signal, handler] = coroutine.yield(outcome) as LuaTuple<[RBXScriptSignal, Callback]>;
	}
});

/** Connects on behalf of the package rather than the calling script. */
export function connectLasting<T extends Callback>(signal: RBXScriptSignal<T>, handler: T): RBXScriptConnection {
	const outcome = connector(signal, handler);
	return typeIs(outcome, "string") ? error(outcome, 2) : (outcome as RBXScriptConnection);
}
