import { defineClass } from "../core/classes";
import { raise } from "../core/errors";
import { Node, nodeOf } from "../core/node";
import { check } from "../datatypes/value";

/** One line of a wireframe, in the adornment's own space. It keeps the colour that it was added in. */
export interface Line {
	readonly from: Vector3;
	readonly to: Vector3;
	readonly colour: Color3;
}

const drawn = new WeakMap<Node, Line[]>();

/** The lines that a wireframe would draw. */
export function linesOf(wireframe: WireframeHandleAdornment): readonly Line[] {
	return drawn.get(nodeOf(wireframe)) ?? [];
}

defineClass("WireframeHandleAdornment", {
	methods: {
		AddLines: (node, points: Vector3[]) => {
			if (points.size() % 2 !== 0) raise("AddLines: the points must come in pairs");
			for (const point of points) check(point, "Vector3", "AddLines");
			const lines = drawn.get(node) ?? [];
			for (const i of $range(0, points.size() - 1, 2)) {
				lines.push({ from: points[i], to: points[i + 1], colour: node.props.Color3 as Color3 });
			}
			drawn.set(node, lines);
		},
		Clear: (node) => {
			drawn.delete(node);
		},
	},
});
