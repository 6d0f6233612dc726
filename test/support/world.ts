import type * as Zonecast from "@rbxts/zonecast";
import type { LogEntry, PeerView, World, WorldOptions } from "../../build/headless";
import { headless } from "./headless";

export type { Body, Packet, Participant, PeerView, ShapeName, Solid, Switches, World } from "../../build/headless";

/** The headless engine. Only `.world.spec` files may import this module. */
export const engine = headless ?? error("This spec needs the headless engine; name it *.world.spec.ts");
export const { overlaps, setMeshShape } = engine;

/** 0 to 3. Odd profiles have Deferred signals. A heavy spec can use it as a seed, or to do a quarter of its work. */
export const profile = engine.profile ?? 0;

const place = engine.readBlueprints(engine.path).filter((service) => service.className === "ReplicatedStorage");
const worlds: World[] = [];

/** A fresh world that holds the package, with the profile's switches. An error that it logs fails the spec. */
export function createWorld(options?: WorldOptions): World {
	const onLog = (entry: LogEntry) => entry.kind === "print" && print(`[${entry.peer}] ${entry.message}`);
	const world = engine.createWorld({ place, onLog, ...options });
	worlds.push(world);
	return world;
}

/** A peer's own copy of the package. */
export function zonecastOf(peer: PeerView): typeof Zonecast {
	return peer.import("@rbxts/zonecast/out") as typeof Zonecast;
}

/** Forgets the worlds made so far, and returns the errors that nobody took from them. */
export function closeWorlds(): LogEntry[] {
	const errors: LogEntry[] = [];
	for (const world of [...worlds, engine.home]) for (const entry of world.takeErrors()) errors.push(entry);
	worlds.clear();
	return errors;
}
