import { defineClass } from "../core/classes";
import { raise } from "../core/errors";
import { createNode, emit, Node } from "../core/node";
import type { Peer } from "../core/peer";
import { Enums } from "../datatypes/enum";

interface Action {
	readonly name: string;
	readonly handler: (name: string, state: EnumItem, input: Instance) => unknown;
	readonly inputs: Set<unknown>;
}

/** By ContextActionService, the newest first. */
const actions = new WeakMap<Node, Action[]>();

defineClass("ContextActionService", {
	variadics: {
		BindAction: (service, args) => {
			if (!service.peer.player) raise("BindAction can only be called from a local script");
			const action = { name: args[1], handler: args[2], inputs: new Set() } as Action;
			for (const i of $range(4, args.n - 1)) action.inputs.add(args[i]);
			actions.set(service, [action, ...(actions.get(service) ?? []).filter(({ name }) => name !== action.name)]);
		},
	},
});

/** Presses and releases a key. The action bound last gets it, and sinks it unless it returns Pass. */
export function pressKey(client: Peer, key: Enum.KeyCode): void {
	for (const state of [Enums.UserInputState.Begin, Enums.UserInputState.End]) {
		const input = createNode(client, "InputObject");
		input.props.KeyCode = key;
		input.props.UserInputType = Enums.UserInputType.Keyboard;
		input.props.UserInputState = state;
		client.scheduler.after(0, () => {
			for (const { name, handler, inputs } of actions.get(client.service("ContextActionService")) ?? []) {
				if (inputs.has(key) && handler(name, state, input.instance) !== Enums.ContextActionResult.Pass) break;
			}
		});
	}
}

/** Triggers a client's prompt there and, unless the client made it, on the server. It must be enabled and in reach. */
export function triggerPrompt(prompt: Node, player: Node, from: Vector3): void {
	const holder = prompt.parent?.instance as PVInstance | Attachment;
	const at = holder.IsA("Attachment") ? holder.WorldPosition : holder.GetPivot().Position;
	const inReach = vector.magnitude(at.sub(from)) <= (prompt.props.MaxActivationDistance as number);
	assert(prompt.props.Enabled === true && inReach, `${player.instance} cannot reach the prompt of ${holder}`);
	emit(prompt, "Triggered", player.mirrors!.get(prompt.peer)!.instance);
	if (prompt.origin) emit(prompt.origin, "Triggered", player.instance);
}
