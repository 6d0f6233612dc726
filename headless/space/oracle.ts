import { nodeOf } from "../core/node";
import { frame } from "../datatypes/cframe";
import { datatypeOf } from "../datatypes/value";
import { areWithin, Convex, convexOf, ShapeName } from "./convex";
import { solidsOf } from "./solids";

/** A shape without a part. */
export interface Solid {
	readonly shape: ShapeName;
	readonly cframe: CFrame;
	readonly size: Vector3;
}

/** A part by its true shape, a shape, or a point. */
export type Body = BasePart | Solid | Vector3;

const AXES = [vector.create(1, 0, 0), vector.create(0, 1, 0), vector.create(0, 0, 1)];

function convexesOf(body: Body): Convex[] {
	if (type(body) === "vector") return [convexOf("Block", frame(body as Vector3), vector.create(0, 0, 0))];
	if (datatypeOf(body) === "Instance") return solidsOf(nodeOf(body as BasePart));
	const { shape, cframe, size } = body as Solid;
	return [convexOf(shape, cframe, size)];
}

/**
 * The brute-force answer, which ignores flags and counts nothing. With a positive `margin`: whether the two come
 * within that many studs. With a negative one: whether they still overlap when shifted that far along any axis.
 */
export function overlaps(a: Body, b: Body, margin = 0): boolean {
	const others = convexesOf(b);
	const test = (first: Convex, second: Convex) => {
		if (margin >= 0) return areWithin(first, second, margin);
		const shifted = (by: Vector3) => areWithin({ ...first, centre: first.centre.add(by) }, second, 0);
		return AXES.every((axis) => shifted(axis.mul(margin)) && shifted(axis.mul(-margin)));
	};
	return convexesOf(a).some((first) => others.some((second) => test(first, second)));
}

/** Gives a MeshPart or a union its true shape: pieces in the part's own space, which then scale with its Size. */
export function setMeshShape(part: TriangleMeshPart, pieces: readonly Solid[]): void {
	const node = nodeOf(part);
	const half = (node.props.Size as Vector3).div(2);
	node.pieces = pieces.map((piece) => {
		const [{ shape, centre, x, y, z }] = convexesOf(piece);
		return { shape, centre: centre.div(half), x: x.div(half), y: y.div(half), z: z.div(half) };
	});
	node.mirrors?.forEach((mirror) => (mirror.pieces = node.pieces));
}
