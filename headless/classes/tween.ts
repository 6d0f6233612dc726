import { defineClass } from "../core/classes";
import { assign, createNode, emit, Node, nodeOf, store } from "../core/node";
import { Enums } from "../datatypes/enum";
import { Fields } from "../datatypes/value";

interface Playback {
	readonly goals: Fields;
	motion?: (deltaTime: number) => boolean;
}

const playbacks = new WeakMap<Node, Playback>();

function between(from: unknown, to: unknown, alpha: number): unknown {
	if (alpha >= 1) return to;
	if (typeIs(from, "number")) return from + ((to as number) - from) * alpha;
	if (type(from) === "vector") return (from as Vector3).add((to as Vector3).sub(from as Vector3).mul(alpha));
	return typeIs(from, "table") ? (from as CFrame).Lerp(to as CFrame, alpha) : from;
}

function stop(tween: Node, state: EnumItem): void {
	const playback = playbacks.get(tween)!;
	if (playback.motion === undefined) return;
	tween.peer.motions.delete(playback.motion);
	playback.motion = undefined;
	store(tween, "PlaybackState", state);
	emit(tween, "Completed", state);
}

/** Every tween is linear, and plays once. */
function play(tween: Node): void {
	const playback = playbacks.get(tween)!;
	if (playback.motion) return;
	const instance = tween.props.Instance as Instance;
	const target = nodeOf(instance);
	const starts: Fields = {};
	for (const [key] of pairs(playback.goals)) starts[key] = (instance as unknown as Fields)[key];
	let [elapsed, steps] = [0, 0];
	playback.motion = (deltaTime) => {
		elapsed += deltaTime;
		steps += 1;
		const alpha = (elapsed + 1e-9) / (tween.props.TweenInfo as TweenInfo).Time;
		const events = target.events;
		const silent = tween.peer.switches.tweensSkipSignals && steps % 2 === 1 && alpha < 1;
		if (silent) target.events = undefined;
		for (const [key, goal] of pairs(playback.goals)) assign(target, key, between(starts[key], goal, alpha));
		if (silent) target.events = events;
		if (alpha >= 1) stop(tween, Enums.PlaybackState.Completed);
		return alpha >= 1;
	};
	tween.peer.motions.add(playback.motion);
	store(tween, "PlaybackState", Enums.PlaybackState.Playing);
}

defineClass("TweenService", {
	methods: {
		Create: ({ peer }, instance: Instance, info: TweenInfo, goals: Fields) => {
			const tween = createNode(peer, "Tween");
			tween.props.Instance = instance;
			tween.props.TweenInfo = info;
			playbacks.set(tween, { goals: table.clone(goals) });
			return tween.instance;
		},
	},
});

defineClass("Tween", {
	events: ["Completed"],
	defaults: { PlaybackState: Enums.PlaybackState.Begin },
	methods: { Play: play, Cancel: (tween) => stop(tween, Enums.PlaybackState.Cancelled) },
});
