//!native
//!optimize 2

/** A yaw in 8 bits is at most 0.71° off. */
export const YAW_BITS = 8;
/** The three smallest components of a quaternion, in 9 bits each, are at most 0.55° off. */
export const ROTATION_BITS = 29;

const YAW_STEP = (2 * math.pi) / 256;
// No component but the largest can exceed the square root of a half. An odd number of levels keeps zero exact.
const COMPONENT_SCALE = 255 / math.sqrt(0.5);

/** The turn about Y, in radians, of something that faces along `look`. */
export function yawOf(look: Vector3): number {
	return math.atan2(-look.X, -look.Z);
}

export function fromYaw(x: number, y: number, z: number, yaw: number): CFrame {
	return new CFrame(x, y, z, 0, math.sin(yaw / 2), 0, math.cos(yaw / 2));
}

export function packYaw(look: Vector3): number {
	return math.round(yawOf(look) / YAW_STEP) % 256;
}

export function unpackYaw(x: number, y: number, z: number, code: number): CFrame {
	return fromYaw(x, y, z, code * YAW_STEP);
}

/** The unit quaternion of a CFrame's rotation, as x, y, z, w, with its largest component positive. */
export function toQuaternion(cframe: CFrame): LuaTuple<[number, number, number, number]> {
	const [, , , xx, xy, xz, yx, yy, yz, zx, zy, zz] = cframe.GetComponents();
	const trace = xx + yy + zz;
	const largest = math.max(trace, xx, yy, zz);
	let [x, y, z, w] = [zy - yz, xz - zx, yx - xy, 0];
	if (largest === trace) w = 1 + trace;
	else if (largest === xx) [x, y, z, w] = [1 + xx - yy - zz, xy + yx, xz + zx, x];
	else if (largest === yy) [x, y, z, w] = [xy + yx, 1 + yy - xx - zz, yz + zy, y];
	else [x, y, z, w] = [xz + zx, yz + zy, 1 + zz - xx - yy, z];
	const length = math.sqrt(x * x + y * y + z * z + w * w);
	if (!(length > 0 && length < math.huge)) return $tuple(0, 0, 0, 1);
	return $tuple(x / length, y / length, z / length, w / length);
}

function packThree(omitted: number, a: number, b: number, c: number): number {
	const first = math.round(a * COMPONENT_SCALE) + 255;
	const second = math.round(b * COMPONENT_SCALE) + 255;
	const third = math.round(c * COMPONENT_SCALE) + 255;
	return omitted + 4 * (first + 512 * (second + 512 * third));
}

export function packRotation(cframe: CFrame): number {
	const [x, y, z, w] = toQuaternion(cframe);
	const largest = math.max(x, y, z, w);
	if (largest === w) return packThree(3, x, y, z);
	if (largest === x) return packThree(0, y, z, w);
	if (largest === y) return packThree(1, x, z, w);
	return packThree(2, x, y, w);
}

export function unpackRotation(x: number, y: number, z: number, code: number): CFrame {
	const a = (bit32.extract(code, 2, 9) - 255) / COMPONENT_SCALE;
	const b = (bit32.extract(code, 11, 9) - 255) / COMPONENT_SCALE;
	const c = (bit32.extract(code, 20, 9) - 255) / COMPONENT_SCALE;
	const largest = math.sqrt(math.max(0, 1 - a * a - b * b - c * c));
	const omitted = code % 4;
	if (omitted === 3) return new CFrame(x, y, z, a, b, c, largest);
	if (omitted === 0) return new CFrame(x, y, z, largest, a, b, c);
	if (omitted === 1) return new CFrame(x, y, z, a, largest, b, c);
	return new CFrame(x, y, z, a, b, largest, c);
}
