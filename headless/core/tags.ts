import { check } from "../datatypes/value";
import { emit, markChanged, Node } from "./node";

/** Tells CollectionService that a tagged node has entered or left the DataModel (L1). */
export function announceTag(node: Node, tag: string, present: boolean | undefined): void {
	const { tagged } = node.peer;
	if (!tagged.has(tag)) tagged.set(tag, new Set());
	if (present) tagged.get(tag)!.add(node);
	else tagged.get(tag)!.delete(node);
	emit(node.peer.service("CollectionService"), `${present ? "+" : "-"}${tag}`, node.instance);
}

export function setTag(node: Node, tag: string, present: boolean): void {
	check(tag, "string", "tag");
	const tags = (node.tags ??= new Set());
	if (tags.has(tag) === present) return;
	if (present) tags.add(tag);
	else tags.delete(tag);
	markChanged(node, "#");
	if (node.inGame) announceTag(node, tag, present);
}
