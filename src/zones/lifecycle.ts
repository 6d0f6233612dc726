// Makes, changes and destroys zones.
import { fail, show } from "../support/errors";
import { hasListeners } from "../support/signal";
import { delist } from "../support/worklist";
import { review } from "./activity";
import { destroyPrivateWorld, privateWorld } from "./checks/privateWorld";
import { postClose } from "./events/delivery";
import { leaveGroup } from "./groups";
import { searchAtNextStep } from "./occupants/visitors";
import { Core, Settings } from "./records";
import { removeRoot, syncParts } from "./space/containers";
import { dropPiece, refresh } from "./space/motion";
import { changedZones } from "./space/pieces";
import { countUpdateListeners, flush } from "./stepper";
import { releaseItems } from "./tracking";

/** Every live zone, by the `Zone` that users hold. */
export const cores = new Map<object, Core>();

let made = 0;
let destroyed = 0;

export function newCore(handle: object, name: string, settings: Settings): Core {
	made += 1;
	const zone: Core = {
		id: made,
		name,
		handle,
		settings,
		mask: 0,
		stamp: 0,
		askers: settings.filter === false ? 0 : 1,
		headcount: 0,
		pieces: [],
		bulk: 0,
		channels: new Map(),
		roots: new Map(),
		parts: new Map(),
	};
	cores.set(handle, zone);
	return zone;
}

/** The inside of a zone, destroyed or not. */
export function anyCore(call: string, handle: unknown): Core {
	const zone = typeIs(handle, "table") ? (rawget(handle, "core") as Core | undefined) : undefined;
	if (zone !== undefined) return zone;
	return fail(
		call,
		`expected a zone, got ${show(handle)}; make one with new Zone, and in Luau call its methods with a colon`,
	);
}

export function liveCore(call: string, handle: unknown): Core {
	return (
		cores.get(handle as object) ?? fail(call, `zone "${anyCore(call, handle).name}" was destroyed; make a new one`)
	);
}

export function changeSettings(zone: Core, changes: Partial<Settings>): void {
	if (changes.autoUpdate === false) refresh(zone, math.huge);
	review(zone, { ...zone.settings, ...changes });
	searchAtNextStep(zone);
	if (changes.autoUpdate === true) syncParts(zone);
	if (changes.enabled === false) flush();
}

export function addFinalizer(zone: Core, finalizer: () => void): () => void {
	const finalizers = (zone.finalizers ??= new Set());
	const entry = () => finalizer();
	finalizers.add(entry);
	return () => finalizers.delete(entry);
}

export function relocate(zone: Core): void {
	if (zone.relocated) return;
	zone.relocated = true;
	const folder = new Instance("Folder");
	folder.Name = zone.name;
	folder.Parent = privateWorld();
	addFinalizer(zone, () => folder.Destroy());
	for (const [root] of table.clone(zone.roots)) {
		// A part that has been destroyed cannot be moved, and cannot be told from one that was never placed.
		if (!root.IsDescendantOf(folder)) pcall(() => (root.Parent = folder));
	}
}

export function destroyZone(zone: Core): void {
	if (zone.destroyed) return;
	zone.destroyed = true;
	destroyed += 1;
	cores.delete(zone.handle);
	review(zone);
	if (hasListeners(zone.updated)) countUpdateListeners(-1);
	for (const [root] of zone.roots) removeRoot(zone, root);
	while (zone.pieces.size() > 0) dropPiece(zone.pieces[zone.pieces.size() - 1]);
	zone.parts.clear();
	delist(changedZones, zone);
	// From here on users' code may run, and finds the zone gone.
	leaveGroup(zone);
	releaseItems(zone);
	postClose(zone);
	flush();
	if (zone.finalizers !== undefined) for (const finalizer of [...zone.finalizers]) finalizer();
	zone.finalizers = undefined;
	if (destroyed === made) destroyPrivateWorld();
}
