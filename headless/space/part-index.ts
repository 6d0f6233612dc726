import { collect, Node } from "../core/node";
import { Convex, extentOf } from "./convex";
import { boxOf } from "./solids";

interface Entry {
	readonly part: Node;
	/** Gives results an order that does not depend on memory addresses. */
	readonly serial: number;
	box: Convex;
	extent: Vector3;
	level?: Level;
	cell?: number;
}

/** A grid for the parts whose extent is at most half a cell. Each is filed under the cell of its centre. */
interface Level {
	readonly cellSize: number;
	readonly cells: Map<number, Set<Entry>>;
	cellCount: number;
}

const SLACK = vector.create(0.06, 0.06, 0.06);

// Luau hashes vectors of whole numbers badly, so a cell's key is one number.
const keyOf = (x: number, y: number, z: number) => (x % 2 ** 17) + (y % 2 ** 17) * 2 ** 17 + (z % 2 ** 17) * 2 ** 34;

function meets(entry: Entry, centre: Vector3, extent: Vector3): boolean {
	const gap = vector.abs(entry.box.centre.sub(centre)).sub(entry.extent).sub(extent);
	return gap.X <= 0 && gap.Y <= 0 && gap.Z <= 0;
}

/** The parts of one WorldRoot by place. It is made by the first query, and files moved parts at the next. */
export class PartIndex {
	private readonly entries = new Map<Node, Entry>();
	private stale = new Set<Entry>();
	private readonly levels = new Map<number, Level>();
	private serial = 0;

	constructor(root: Node) {
		for (const node of collect(root)) if (node.class.isPart && node.root === root) this.invalidate(node);
	}

	/** Notes that a part is new, moved or resized. */
	public invalidate(part: Node): void {
		if (part.class.name === "Terrain") return;
		if (!this.entries.has(part)) this.entries.set(part, { part, serial: this.serial++ } as Entry);
		this.stale.add(this.entries.get(part)!);
	}

	public remove(part: Node): void {
		const entry = this.entries.get(part);
		if (entry === undefined) return;
		this.unfile(entry);
		this.stale.delete(entry);
		this.entries.delete(part);
	}

	/** The parts, of `among` or else of all, whose boxes may meet the solid. */
	public near(solid: Convex, among?: Node[]): Node[] {
		const [centre, extent] = [solid.centre, extentOf(solid).add(SLACK)];
		const found: Entry[] = [];
		if (among) {
			for (const part of among) {
				const entry = this.entries.get(part);
				if (entry === undefined) continue;
				if (this.stale.delete(entry)) this.file(entry);
				if (meets(entry, centre, extent) && !found.includes(entry)) found.push(entry);
			}
		} else {
			for (const entry of this.stale) this.file(entry);
			// Clearing would keep its capacity, which every later query would walk.
			this.stale = new Set();
			for (const [, level] of this.levels) this.search(level, centre, extent, found);
		}
		return found.sort((a, b) => a.serial < b.serial).map((entry) => entry.part);
	}

	private search({ cellSize, cells, cellCount }: Level, centre: Vector3, extent: Vector3, found: Entry[]): void {
		const reach = extent.div(cellSize).add(vector.create(0.5, 0.5, 0.5));
		const low = vector.floor(centre.div(cellSize).sub(reach));
		const high = vector.floor(centre.div(cellSize).add(reach));
		const visit = (cell: Set<Entry> | undefined) => {
			if (cell) for (const entry of cell) if (meets(entry, centre, extent)) found.push(entry);
		};
		const spanned = (high.X - low.X + 1) * (high.Y - low.Y + 1) * (high.Z - low.Z + 1);
		if (!(spanned < cellCount)) return cells.forEach(visit);
		for (const x of $range(low.X, high.X)) {
			for (const y of $range(low.Y, high.Y))
				for (const z of $range(low.Z, high.Z)) visit(cells.get(keyOf(x, y, z)));
		}
	}

	private file(entry: Entry): void {
		this.unfile(entry);
		entry.box = boxOf(entry.part);
		const extent = (entry.extent = extentOf(entry.box));
		const span = 2 * math.max(extent.X, extent.Y, extent.Z);
		const cellSize = 4 ** math.ceil(math.log(math.max(span, 16), 4));
		const at = vector.floor(entry.box.centre.div(cellSize));
		const cell = keyOf(at.X, at.Y, at.Z);
		if (cell !== cell || span !== span) return;
		if (!this.levels.has(cellSize)) this.levels.set(cellSize, { cellSize, cells: new Map(), cellCount: 0 });
		const level = this.levels.get(cellSize)!;
		if (!level.cells.has(cell)) {
			level.cells.set(cell, new Set());
			level.cellCount += 1;
		}
		level.cells.get(cell)!.add(entry);
		entry.level = level;
		entry.cell = cell;
	}

	private unfile(entry: Entry): void {
		const level = entry.level;
		if (level === undefined) return;
		entry.level = undefined;
		const cell = level.cells.get(entry.cell!)!;
		cell.delete(entry);
		if (!cell.isEmpty()) return;
		level.cells.delete(entry.cell!);
		level.cellCount -= 1;
	}
}

export function indexOf(root: Node): PartIndex {
	return (root.index ??= new PartIndex(root));
}
