import type { Node } from "../core/node";
import { areWithin, Convex, convexOf, ShapeName, within } from "./convex";

/** G1: thinner parts are simulated as this thick. */
const THINNEST = vector.create(0.05, 0.05, 0.05);

export function physicalSize(part: Node): Vector3 {
	return vector.max(part.props.Size as Vector3, THINNEST);
}

/** The part's oriented bounding box. */
export function boxOf(part: Node): Convex {
	return convexOf("Block", part.props.CFrame as CFrame, physicalSize(part));
}

function shapeOf(part: Node): ShapeName {
	const className = part.class.name;
	if (className === "WedgePart") return "Wedge";
	if (className === "CornerWedgePart") return "CornerWedge";
	return ((part.props.Shape as EnumItem | undefined)?.Name ?? "Block") as ShapeName;
}

/** The convex solids that make up the part's true volume. */
export function solidsOf(part: Node, growth = 0): Convex[] {
	const whole = convexOf(shapeOf(part), part.props.CFrame as CFrame, physicalSize(part), growth);
	return part.pieces?.map((piece) => within(whole, piece)) ?? [whole];
}

/** Whether any solid of `a` comes within `margin` studs of any of `b`. */
export function anyWithin(a: Convex[], b: Convex[], margin: number): boolean {
	for (const first of a) for (const second of b) if (areWithin(first, second, margin)) return true;
	return false;
}
