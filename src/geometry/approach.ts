//!native
//!optimize 2
import { reachAlong, signedDistance } from "./distance";
import { Shape, Solid } from "./solid";

const PRECISION = 0.01;
const NUDGE = 0.05;
/** A flat face is taken for the side of a ball with this radius. */
const FLAT = 100;
const EXACT = math.huge;

/** Whether a ball of `radius` starts and ends clear of the solid, but meets it on the straight way between. */
export function passesThrough(solid: Solid, from: Vector3, to: Vector3, radius: number): boolean {
	let atFrom = signedDistance(solid, from, EXACT) - radius;
	let atTo = signedDistance(solid, to, EXACT) - radius;
	if (atFrom <= 0 || atTo <= 0) return false;
	// The distance to a convex solid has one minimum along a line, and changes by at most a stud per stud.
	let length = vector.magnitude(to.sub(from));
	while (length > PRECISION && atFrom + atTo <= length) {
		const third = to.sub(from).div(3);
		const atFirst = signedDistance(solid, from.add(third), EXACT) - radius;
		const atSecond = signedDistance(solid, to.sub(third), EXACT) - radius;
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

/**
 * Bounds on the room between the solid and a box whose centre is `distance` outside it: at least, and at most.
 * Beside a face the two agree. Beside an edge they may not.
 */
export function roomToBox(solid: Solid, box: CFrame, half: Vector3, distance: number): LuaTuple<[number, number]> {
	const [x, y, z, xx, xy, xz, yx, yy, yz, zx, zy, zz] = box.GetComponents();
	const centre = new Vector3(x, y, z);
	const [right, up, back] = [new Vector3(xx, yx, zx), new Vector3(xy, yy, zy), new Vector3(xz, yz, zz)];
	// The way out of the solid, in the box's frame. Both bounds hold however roughly it is known.
	const away = vector.normalize(
		new Vector3(
			signedDistance(solid, centre.add(right.mul(NUDGE)), EXACT) - distance,
			signedDistance(solid, centre.add(up.mul(NUDGE)), EXACT) - distance,
			signedDistance(solid, centre.add(back.mul(NUDGE)), EXACT) - distance,
		),
	);
	const normal = right.mul(away.X).add(up.mul(away.Y)).add(back.mul(away.Z));
	const least =
		vector.dot(centre.sub(solid.centre), normal) - reachAlong(solid, normal) - vector.dot(vector.abs(away), half);

	const round = solid.shape === Shape.Ball || solid.shape === Shape.Cylinder;
	const depth = distance + (round ? math.min(solid.half.Y, solid.half.Z) : FLAT);
	const tip = vector.min(vector.max(away.mul(-depth), half.mul(-1)), half);
	return $tuple(
		least,
		signedDistance(solid, centre.add(right.mul(tip.X)).add(up.mul(tip.Y)).add(back.mul(tip.Z)), EXACT),
	);
}
