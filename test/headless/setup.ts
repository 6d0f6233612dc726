import { createWorld, PeerView, Switches } from "../support/world";

/** A world, a way to make anchored parts in it, and a log to compare. */
export function setUp(switches?: Partial<Switches>) {
	const world = createWorld({ switches });
	const { server } = world;
	const log: defined[] = [];
	const part = (properties?: Partial<WritableInstanceProperties<Part>>, peer: PeerView = server) =>
		peer.create("Part", { Anchored: true, Size: new Vector3(2, 2, 2), Parent: peer.workspace, ...properties });
	/** Logs `label` each time the signal fires. */
	const note = (signal: RBXScriptSignal<Callback>, label: string) => signal.Connect(() => log.push(label));
	const params = (fields: Partial<OverlapParams> & { Tolerance?: number }) => {
		const made = new (server.globals.OverlapParams as typeof OverlapParams)();
		for (const [key, value] of pairs(fields)) (made as unknown as Record<string, unknown>)[key] = value;
		return made;
	};
	return { world, server, workspace: server.workspace, log, part, note, params };
}

export const namesOf = (instances: Instance[]) => instances.map((instance) => instance.Name).sort();
