import { defineClass } from "../core/classes";
import { raise } from "../core/errors";
import {
	collect,
	emit,
	eventOf,
	findChild,
	fullName,
	isA,
	isWithin,
	markChanged,
	NO_NODES,
	Node,
	nodeOf,
} from "../core/node";
import { NO_ARGS } from "../core/scheduler";
import { setTag } from "../core/tags";
import { clearChildren, clone, destroy, setParent } from "../core/tree";
import { check, robloxTypeOf } from "../datatypes/value";

const NOT_ATTRIBUTES = new Set(["table", "function", "thread", "userdata", "buffer", "Instance"]);

export const instancesOf = (nodes: readonly Node[]) => nodes.map((node) => node.instance);

export function setAttribute(node: Node, name: string, value: unknown): void {
	const attributes = (node.attributes ??= {});
	if (attributes[name] === value) return;
	attributes[name] = value;
	markChanged(node, "@");
	emit(node, `@${name}`);
	emit(node, "AttributeChanged", name);
}

type Match = (node: Node) => boolean;

function firstUnder(node: Node, recursive: boolean | undefined, match: Match): Instance | undefined {
	return (recursive ? collect(node) : (node.children ?? NO_NODES)).find(match)?.instance;
}

function firstAbove(node: Node, match: Match): Instance | undefined {
	for (let ancestor = node.parent; ancestor; ancestor = ancestor.parent)
		if (match(ancestor)) return ancestor.instance;
}

function waitForChild(node: Node, name: string, timeout?: number): Instance | undefined {
	const { scheduler } = node.peer;
	const began = scheduler.now;
	let warned = false;
	while (findChild(node, name) === undefined) {
		const waited = scheduler.now - began;
		if (timeout !== undefined && waited >= timeout) return undefined;
		if (timeout === undefined && waited >= 5 && !warned) {
			warned = true;
			node.peer.log("warning", `Infinite yield possible on '${fullName(node)}:WaitForChild("${name}")'`);
		}
		scheduler.sleep(coroutine.running(), 0, NO_ARGS);
		coroutine.yield();
	}
	return findChild(node, name)!.instance;
}

defineClass("Instance", {
	events: [
		"AncestryChanged",
		"AttributeChanged",
		"Changed",
		"ChildAdded",
		"ChildRemoved",
		"DescendantAdded",
		"DescendantRemoving",
		"Destroying",
	],
	defaults: { Archivable: true },
	setters: { Parent: (node, parent: Instance | undefined) => setParent(node, parent && nodeOf(parent)) },
	methods: {
		IsA: isA,
		Destroy: destroy,
		ClearAllChildren: clearChildren,
		Clone: (node) => clone(node)?.instance,
		GetFullName: fullName,
		GetChildren: (node) => instancesOf(node.children ?? NO_NODES),
		GetDescendants: (node) => instancesOf(collect(node)),
		IsDescendantOf: (node, other: Instance) => {
			check(other, "Instance", "IsDescendantOf");
			return isWithin(node.parent, nodeOf(other));
		},
		IsAncestorOf: (node, other: Instance) => {
			check(other, "Instance", "IsAncestorOf");
			return isWithin(nodeOf(other).parent, node);
		},
		WaitForChild: waitForChild,
		FindFirstChild: (node, name: string, recursive?: boolean) =>
			recursive ? firstUnder(node, true, (child) => child.props.Name === name) : findChild(node, name)?.instance,
		FindFirstChildOfClass: (node, name: string) => firstUnder(node, false, (child) => child.class.name === name),
		FindFirstChildWhichIsA: (node, name: string, recursive?: boolean) =>
			firstUnder(node, recursive, (child) => isA(child, name)),
		FindFirstAncestor: (node, name: string) => firstAbove(node, (other) => other.props.Name === name),
		FindFirstAncestorOfClass: (node, name: string) => firstAbove(node, (other) => other.class.name === name),
		FindFirstAncestorWhichIsA: (node, name: string) => firstAbove(node, (other) => isA(other, name)),
		GetPropertyChangedSignal: (node, key: string) => {
			if (!node.class.properties.has(key)) raise(`${key} is not a valid property name.`);
			return eventOf(node, `.${key}`);
		},
		GetAttribute: (node, name: string) => node.attributes?.[name],
		GetAttributes: (node) => table.clone(node.attributes ?? {}),
		GetAttributeChangedSignal: (node, name: string) => eventOf(node, `@${name}`),
		SetAttribute: (node, name: string, value: unknown) => {
			if (name.size() > 100 || name.match("^[%w_%./%-]+$")[0] === undefined || name.sub(1, 3) === "RBX") {
				raise(`"${name}" is not a valid attribute name`);
			}
			if (NOT_ATTRIBUTES.has(robloxTypeOf(value)))
				raise(`${robloxTypeOf(value)} is not a supported attribute type`);
			setAttribute(node, name, value);
		},
		AddTag: (node, tag: string) => setTag(node, tag, true),
		RemoveTag: (node, tag: string) => setTag(node, tag, false),
		HasTag: (node, tag: string) => node.tags?.has(tag) ?? false,
		GetTags: (node) => (node.tags ? [...node.tags] : []),
	},
});
