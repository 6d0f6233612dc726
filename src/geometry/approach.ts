//!native
//!optimize 2
import { signedDistance } from "./distance";
import { Solid } from "./solid";

const PRECISION = 0.01;
const NUDGE = 0.05;

/** Whether a ball of `radius` starts and ends clear of the solid, but meets it on the straight way between. */
export function passesThrough(solid: Solid, from: Vector3, to: Vector3, radius: number): boolean {
	let atFrom = signedDistance(solid, from) - radius;
	let atTo = signedDistance(solid, to) - radius;
	if (atFrom <= 0 || atTo <= 0) return false;
	// The distance to a convex solid has one minimum along a line, and changes by at most a stud per stud.
	let length = vector.magnitude(to.sub(from));
	while (length > PRECISION && atFrom + atTo <= length) {
		const third = to.sub(from).div(3);
		const atFirst = signedDistance(solid, from.add(third)) - radius;
		const atSecond = signedDistance(solid, to.sub(third)) - radius;
		if (atFirst <= 0 || atSecond <= 0) return true;
		if (atFirst < atSecond) {
			to = to.sub(third);
			atTo = atSecond;
		} else {
			from = from.add(third);
			atFrom = atFirst;
		}
		length *= 2 / 3;
	}
	return false;
}

function rise(solid: Solid, point: Vector3, axis: Vector3): number {
	const step = axis.mul(NUDGE);
	return signedDistance(solid, point.add(step)) - signedDistance(solid, point.sub(step));
}

/** The room between the solid and a box whose centre is outside it: exact beside a face, and less beside an edge. */
export function gapToBox(solid: Solid, box: CFrame, half: Vector3): number {
	const centre = box.Position;
	const slope = new Vector3(
		rise(solid, centre, box.XVector),
		rise(solid, centre, box.YVector),
		rise(solid, centre, box.ZVector),
	);
	return signedDistance(solid, centre) - vector.dot(vector.abs(vector.normalize(slope)), half);
}
