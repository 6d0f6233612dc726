import type { AnyZone, Occupant, ZoneOptions } from "@rbxts/zonecast";
import { expectEqual } from "../support/expect";
import { createWorld, PeerView, zonecastOf } from "../support/world";

export const IN = Vector3.zero;
export const OUT = new Vector3(50, 0, 0);
export const atX = (x: number) => new Vector3(x, 0, 0);

type PartProperties = Partial<WritableInstanceProperties<Part>>;

/** An anchored 10-stud cube. */
export function cubeOn(peer: PeerView, x = 0, properties?: PartProperties): Part {
	const defaults = { Size: Vector3.one.mul(10), CFrame: new CFrame(x, 0, 0), Anchored: true, Parent: peer.workspace };
	return peer.create("Part", { ...defaults, ...properties });
}

/** A world, and a log of lines such as "Z +P" for an enter and "Z -P moved" for an exit. */
export function createScene(options?: Parameters<typeof createWorld>[0]) {
	const world = createWorld(options);
	const { server } = world;
	const { Zone, ZoneController } = zonecastOf(server);
	const log: string[] = [];
	const nameOf = (occupant: unknown) => (occupant as { Name: string }).Name;
	const cube = (x = 0, properties?: PartProperties) => cubeOn(server, x, properties);

	const watch = <Z extends AnyZone>(zone: Z, noun: "player" | "item" | "part" = "player", name = zone.name) => {
		const events = zone as AnyZone;
		events[`${noun}Entered`].Connect((who: unknown) => log.push(`${name} +${nameOf(who)}`));
		events[`${noun}Exited`].Connect((who: unknown, reason: string) =>
			log.push(`${name} -${nameOf(who)} ${reason}`),
		);
		return zone;
	};
	return {
		world,
		server,
		Zone,
		ZoneController,
		log,
		cube,
		watch,
		/** A zone of one cube, with its player events logged. */
		room: (name = "Z", x = 0, zoneOptions?: ZoneOptions<undefined, Occupant>) =>
			watch(new Zone(cube(x, { Name: name }), zoneOptions)),
		/** An unanchored 1-stud part. */
		loose: (name: string, x: number, properties?: PartProperties) =>
			cube(x, { Name: name, Size: Vector3.one, Anchored: false, ...properties }),
		join: (at: Vector3 | CFrame, joinOptions?: Parameters<typeof world.join>[1], name = "P") =>
			world.join(name, { at, client: false, ...joinOptions }),
		/** Lets 0.2 seconds pass, and expects exactly these lines since the last call. */
		expectLog: (...lines: string[]) => {
			world.run(0.2);
			const seen = [...log];
			log.clear();
			expectEqual(seen, lines, `at line ${debug.info(2, "l")[0]}`);
		},
		countQueries: () => server.counters.boxQueries + server.counters.radiusQueries + server.counters.partQueries,
	};
}
