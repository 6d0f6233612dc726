import { findClass } from "./core/classes";
import { createNode, Node } from "./core/node";
import type { Peer } from "./core/peer";
import { setParent } from "./core/tree";
import { fromLune } from "./datatypes/globals";
import { Fields } from "./datatypes/value";

/** An instance as a file describes it. It belongs to no world, so any number of worlds can be made from it. */
export interface Blueprint {
	readonly className: string;
	readonly name: string;
	readonly children: readonly Blueprint[];
	readonly source?: string;
	readonly properties?: Fields;
	readonly references?: Map<string, Blueprint>;
	readonly attributes?: Fields;
	readonly tags?: string[];
}

/** Reads a place (.rbxl, .rbxlx) into its services, or a model (.rbxm, .rbxmx) into its top instances. */
export function readBlueprints(path: string): Blueprint[] {
	const contents = host.fs.readFile(path);
	const isPlace = path.find("%.rbxlx?$")[0] !== undefined;
	const tops = isPlace
		? host.roblox.deserializePlace(contents).GetChildren()
		: host.roblox.deserializeModel(contents);
	const described: [LuneInstance, Blueprint][] = [];
	const links: [Map<string, Blueprint>, string, LuneInstance][] = [];

	const describe = (instance: LuneInstance): Blueprint => {
		const saved = (key: string) => {
			// Lune throws for a property that files do not hold.
			const [ok, value] = pcall(() => (instance as unknown as Fields)[key]);
			return ok ? value : undefined;
		};
		const { properties: known, fallback, ancestry, isPart } = findClass(instance.ClassName)!;
		const [properties, attributes]: Fields[] = [{}, {}];
		const references = new Map<string, Blueprint>();
		for (const [key, { datatype, writable }] of known) {
			const value = writable && key !== "Parent" && key !== "Name" ? saved(key) : undefined;
			if (value === undefined) continue;
			if (datatype === "Instance") links.push([references, key, value as LuneInstance]);
			else if (fromLune(value) !== fallback.__index[key]) properties[key] = fromLune(value);
		}
		if (isPart) properties.Position = (properties.CFrame as CFrame | undefined)?.Position;
		for (const [name, value] of instance.GetAttributes()) attributes[name] = fromLune(value);
		const blueprint = {
			className: instance.ClassName,
			name: instance.Name,
			children: instance.GetChildren().map(describe),
			source: ancestry.has("LuaSourceContainer") ? (saved("Source") as string) : undefined,
			properties,
			references,
			attributes,
			tags: instance.GetTags(),
		};
		described.push([instance, blueprint]);
		return blueprint;
	};

	const blueprints = tops.map(describe);
	for (const [references, key, target] of links) {
		const found = described.find(([instance]) => instance === target);
		if (found) references.set(key, found[1]);
	}
	return blueprints;
}

/** Makes the instances that blueprints describe, and then puts the top ones under `parent`. */
export function build(blueprints: readonly Blueprint[], peer: Peer, parent: Node | undefined): Node[] {
	const nodes = new Map<Blueprint, Node>();
	const create = (blueprint: Blueprint) => {
		const node = createNode(peer, blueprint.className, blueprint.name);
		for (const [key, value] of pairs(blueprint.properties ?? {})) node.props[key] = value;
		node.source = blueprint.source;
		node.attributes = blueprint.attributes && table.clone(blueprint.attributes);
		node.tags = blueprint.tags && new Set(blueprint.tags);
		nodes.set(blueprint, node);
		for (const child of blueprint.children) setParent(create(child), node);
		return node;
	};
	const tops = blueprints.map(create);
	for (const [{ references }, node] of nodes) {
		if (references) for (const [key, target] of references) node.props[key] = nodes.get(target)?.instance;
	}
	for (const top of tops) setParent(top, parent);
	return tops;
}
