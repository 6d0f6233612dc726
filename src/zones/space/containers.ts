// Turns the instances that a zone was made from into pieces, as their parts come and go.
import { Janitor } from "@rbxts/janitor";
import { connectLasting } from "../../support/lasting";
import { watchPresence } from "../presence";
import { Core, Piece } from "../records";
import { dropPiece, followPart } from "./motion";
import { newPiece } from "./pieces";
import { isSolidPart } from "./shapes";

function syncPart(zone: Core, part: BasePart, piece: Piece): void {
	if (piece.holders > 0) {
		if (piece.slot < 0) followPart(piece, part);
		return;
	}
	dropPiece(piece);
	zone.parts.delete(part);
}

/** Catches up with the parts that came and went while `autoUpdate` was off. */
export function syncParts(zone: Core): void {
	for (const [part, piece] of zone.parts) syncPart(zone, part, piece);
}

function hold(zone: Core, part: BasePart, change: 1 | -1): void {
	const piece = zone.parts.get(part) ?? newPiece(zone, part);
	zone.parts.set(part, piece);
	piece.holders += change;
	if (zone.settings.autoUpdate || (piece.holders === 0 && piece.slot < 0)) syncPart(zone, part, piece);
}

function holdPart(zone: Core, part: BasePart): () => void {
	hold(zone, part, 1);
	return () => hold(zone, part, -1);
}

function holdDescendants(zone: Core, root: Instance): () => void {
	const parts = new Set<BasePart>();
	const add = (instance: Instance) => {
		if (!isSolidPart(instance) || parts.has(instance)) return;
		parts.add(instance);
		hold(zone, instance, 1);
	};
	const remove = (instance: Instance) => {
		if (parts.delete(instance as BasePart)) hold(zone, instance as BasePart, -1);
	};
	const janitor = new Janitor();
	janitor.Add(connectLasting(root.DescendantAdded, add));
	janitor.Add(connectLasting(root.DescendantRemoving, remove));
	for (const instance of root.GetDescendants()) add(instance);
	return () => {
		janitor.Destroy();
		for (const part of parts) remove(part);
	};
}

function holdRoot(zone: Core, root: Instance): () => void {
	return isSolidPart(root) ? holdPart(zone, root) : holdDescendants(zone, root);
}

/** Makes a part, or every part under anything else, count for the zone for as long as it exists. */
export function addRoot(zone: Core, root: Instance): void {
	if (zone.roots.has(root)) return;
	let release: (() => void) | undefined = holdRoot(zone, root);
	const stopWatching = watchPresence(root, (exists) => {
		if (exists === (release !== undefined) || !zone.roots.has(root)) return;
		release?.();
		release = exists ? holdRoot(zone, root) : undefined;
	});
	zone.roots.set(root, () => {
		stopWatching();
		release?.();
		release = undefined;
	});
}

export function removeRoot(zone: Core, root: Instance): void {
	zone.roots.get(root)?.();
	zone.roots.delete(root);
}
