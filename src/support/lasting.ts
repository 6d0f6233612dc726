// Roblox ends a script's connections when that script is destroyed, also those it made through a module. This thread
// belongs to the package, so what every zone shares outlives a character's script that happened to ask first.
const connector = coroutine.wrap((signal: RBXScriptSignal, handler: Callback): RBXScriptConnection => {
	while (true) {
		[signal, handler] = coroutine.yield(signal.Connect(handler)) as LuaTuple<[RBXScriptSignal, Callback]>;
	}
});

/** Connects on behalf of the package rather than the calling script. */
export function connectLasting<T extends Callback>(signal: RBXScriptSignal<T>, handler: T): RBXScriptConnection {
	return connector(signal, handler);
}
