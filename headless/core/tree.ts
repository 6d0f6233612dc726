import { Fields } from "../datatypes/value";
import { raise } from "./errors";
import {
	collect,
	createNode,
	emit,
	fullName,
	isA,
	isWithin,
	markChanged,
	NO_NODES,
	Node,
	nodeOf,
	referenced,
	signalChange,
	store,
} from "./node";
import type { Peer } from "./peer";
import { disconnectAll } from "./signal";
import { announceTag } from "./tags";

/** Fires an event about each moved node on `first` and its ancestors, up to the first that also holds `other`. */
function emitBelowShared(first: Node | undefined, other: Node | undefined, name: string, moved: Node[]): void {
	for (let ancestor = first; ancestor !== undefined && !isWithin(other, ancestor); ancestor = ancestor.parent) {
		if (ancestor.events?.has(name)) for (const node of moved) emit(ancestor, name, node.instance);
	}
}

function detach(node: Node, siblings: Node[]): void {
	// Among many siblings the last fills the gap, so that removing them all takes linear time.
	const slot = node.slot!;
	if (siblings.size() > 64) siblings.unorderedRemove(slot);
	else siblings.remove(slot);
	for (let i = slot; i < siblings.size() && siblings[i].slot !== i; i++) siblings[i].slot = i;
}

/** Moves a node in the tree, and fires the events of that in Roblox's order (S7, S8). */
export function setParent(node: Node, parent: Node | undefined): void {
	const old = node.parent;
	if (old === parent) return;
	if (node.destroyed) raise(`The Parent property of ${node.props.Name} is locked`);
	if (node.leaving)
		return node.peer.log("warning", `Something unexpectedly tried to set the parent of ${fullName(node)}`);
	if (isWithin(parent, node)) raise(`Attempt to set parent of ${fullName(node)} would result in circular reference`);

	const moved = collect(node, [node]);
	if (old) {
		node.leaving = true;
		emitBelowShared(old, parent, "DescendantRemoving", moved);
		node.leaving = undefined;
		detach(node, old.children!);
	}
	node.parent = parent;
	node.props.Parent = parent?.instance;
	if (parent) node.slot = (parent.children ??= []).push(node) - 1;

	const [wasInGame, inGame] = [node.inGame, parent?.inGame];
	for (const each of moved) {
		each.inGame = inGame;
		if (each.root === each) continue;
		const root = each.parent?.root;
		if (each.class.isPart && root !== each.root) {
			each.root?.index?.remove(each);
			root?.index?.invalidate(each);
		}
		each.root = root;
	}
	for (const each of moved) each.class.reparented?.(each);
	if (parent?.mirrors) node.peer.markChanged(node, "Parent");
	else markChanged(node, "Parent");

	for (let model = old; model; model = model.parent) {
		const primary = referenced(model, "PrimaryPart");
		if (primary && isWithin(primary, node) && !isWithin(parent, model)) store(model, "PrimaryPart", undefined);
	}
	if (old) emit(old, "ChildRemoved", node.instance);
	emitBelowShared(parent, old, "DescendantAdded", moved);
	if (parent) emit(parent, "ChildAdded", node.instance);
	for (const i of $range(moved.size(), 1, -1)) emit(moved[i - 1], "AncestryChanged", node.instance, parent?.instance);
	signalChange(node, "Parent");
	if (inGame === wasInGame) return;
	for (const each of moved) if (each.tags) for (const tag of table.clone(each.tags)) announceTag(each, tag, inGame);
}

/** `Instance:Destroy` (S6). */
export function destroy(node: Node): void {
	if (node.destroyed || node.dying) return;
	node.dying = true;
	emit(node, "Destroying");
	setParent(node, undefined);
	node.destroyed = true;
	node.peer.counters.instances -= 1;
	markChanged(node, "Parent");
	clearChildren(node);
	if (node.events) for (const [, event] of node.events) disconnectAll(event);
}

export function clearChildren(node: Node): void {
	if (node.children) for (const child of table.clone(node.children)) destroy(child);
}

/** Copies one node to a peer, without its children. Its Instance-valued properties still point at the originals. */
export function copyNode(node: Node, peer: Peer): Node {
	const copy = createNode(peer, node.class.name);
	for (const [key, value] of pairs(node.props)) if (key !== "Parent") copy.props[key] = value;
	copy.attributes = node.attributes && table.clone(node.attributes);
	copy.tags = node.tags && table.clone(node.tags);
	copy.source = node.source;
	copy.pieces = node.pieces;
	return copy;
}

/** The node's Instance-valued properties, other than Parent. */
export function referencesOf(node: Node): Map<string, Node> {
	const references = new Map<string, Node>();
	for (const [key, value] of pairs(node.props as Fields)) {
		if (key !== "Parent" && type(value) === "userdata") references.set(key, nodeOf(value as Instance));
	}
	return references;
}

/** `Instance:Clone`. */
export function clone(original: Node): Node | undefined {
	const copies = new Map<Node, Node>();
	const links: [Node, Node][] = [];
	const visit = (node: Node, parent?: Node) => {
		if (node.props.Archivable === false || isA(node, "TouchTransmitter")) return;
		const copy = copyNode(node, node.peer);
		copies.set(node, copy);
		if (parent) links.push([copy, parent]);
		for (const child of node.children ?? NO_NODES) visit(child, copy);
	};
	visit(original);
	for (const [node, copy] of copies) {
		for (const [key, target] of referencesOf(node)) copy.props[key] = (copies.get(target) ?? target).instance;
	}
	for (const [copy, parent] of links) setParent(copy, parent);
	return copies.get(original);
}
