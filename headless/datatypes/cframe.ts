import { raise, raiseUnknown } from "../core/errors";
import { check, robloxTypeOf } from "./value";

const ZERO = vector.create(0, 0, 0);
const X = vector.create(1, 0, 0);
const Y = vector.create(0, 1, 0);
const Z = vector.create(0, 0, 1);
const metatable = {} as Record<string, unknown>;

/** A CFrame from its position and the columns of its rotation. */
export function frame(Position: Vector3, XVector = X, YVector = Y, ZVector = Z): CFrame {
	return table.freeze(setmetatable({ Position, XVector, YVector, ZVector }, metatable)) as never;
}

export const IDENTITY = frame(ZERO);

function toWorld(cf: CFrame, v: Vector3): Vector3 {
	return cf.XVector.mul(v.X).add(cf.YVector.mul(v.Y)).add(cf.ZVector.mul(v.Z));
}

function toObject(cf: CFrame, v: Vector3): Vector3 {
	return vector.create(vector.dot(cf.XVector, v), vector.dot(cf.YVector, v), vector.dot(cf.ZVector, v));
}

/** `a * b`. */
export function compose(a: CFrame, b: CFrame): CFrame {
	const position = a.Position.add(toWorld(a, b.Position));
	return frame(position, toWorld(a, b.XVector), toWorld(a, b.YVector), toWorld(a, b.ZVector));
}

/** `a:Inverse() * b`. */
export function relative(a: CFrame, b: CFrame): CFrame {
	const position = toObject(a, b.Position.sub(a.Position));
	return frame(position, toObject(a, b.XVector), toObject(a, b.YVector), toObject(a, b.ZVector));
}

/** The same rotation at another position. */
export function movedTo(cf: CFrame, position: Vector3): CFrame {
	return frame(position, cf.XVector, cf.YVector, cf.ZVector);
}

function fromQuaternion(position: Vector3, x: number, y: number, z: number, w: number): CFrame {
	const s = 2 / (x * x + y * y + z * z + w * w);
	return frame(
		position,
		vector.create(1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)),
		vector.create(s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)),
		vector.create(s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)),
	);
}

function fromAxisAngle(axis: Vector3, angle: number): CFrame {
	const v = vector.normalize(axis).mul(math.sin(angle / 2));
	return fromQuaternion(ZERO, v.X, v.Y, v.Z, math.cos(angle / 2));
}

function toAxisAngle({ XVector: a, YVector: b, ZVector: c }: CFrame): LuaTuple<[Vector3, number]> {
	// Each branch is a multiple of the quaternion, taken through its largest component.
	let [v, w] = [vector.create(b.Z - c.Y, c.X - a.Z, a.Y - b.X), 1 + a.X + b.Y + c.Z];
	if (w < 1) {
		if (a.X >= b.Y && a.X >= c.Z) [v, w] = [vector.create(1 + a.X - b.Y - c.Z, b.X + a.Y, c.X + a.Z), v.X];
		else if (b.Y >= c.Z) [v, w] = [vector.create(b.X + a.Y, 1 + b.Y - a.X - c.Z, c.Y + b.Z), v.Y];
		else [v, w] = [vector.create(c.X + a.Z, c.Y + b.Z, 1 + c.Z - a.X - b.Y), v.Z];
	}
	const length = vector.magnitude(v);
	if (length === 0) return $tuple(X, 0);
	return $tuple(v.div(w < 0 ? -length : length), 2 * math.atan2(length, math.abs(w)));
}

function turnX(angle: number): CFrame {
	const [s, c] = [math.sin(angle), math.cos(angle)];
	return frame(ZERO, X, vector.create(0, c, s), vector.create(0, -s, c));
}

function turnY(angle: number): CFrame {
	const [s, c] = [math.sin(angle), math.cos(angle)];
	return frame(ZERO, vector.create(c, 0, -s), Y, vector.create(s, 0, c));
}

function turnZ(angle: number): CFrame {
	const [s, c] = [math.sin(angle), math.cos(angle)];
	return frame(ZERO, vector.create(c, s, 0), vector.create(-s, c, 0), Z);
}

const fromXYZ = (x: number, y: number, z: number) => compose(compose(turnX(x), turnY(y)), turnZ(z));
const fromYXZ = (x: number, y: number, z: number) => compose(compose(turnY(y), turnX(x)), turnZ(z));

function toXYZ({ XVector: a, YVector: b, ZVector: c }: CFrame): LuaTuple<[number, number, number]> {
	if (math.abs(c.X) >= 1) return $tuple(math.atan2(b.Z, b.Y), (math.sign(c.X) * math.pi) / 2, 0);
	return $tuple(math.atan2(-c.Y, c.Z), math.asin(c.X), math.atan2(-b.X, a.X));
}

function toYXZ({ XVector: a, YVector: b, ZVector: c }: CFrame): LuaTuple<[number, number, number]> {
	if (math.abs(c.Y) >= 1) return $tuple((-math.sign(c.Y) * math.pi) / 2, math.atan2(-a.Z, a.X), 0);
	return $tuple(math.asin(-c.Y), math.atan2(c.X, c.Z), math.atan2(a.Y, b.Y));
}

function lookAlong(at: Vector3, direction: Vector3, up = Y): CFrame {
	const back = vector.normalize(direction).mul(-1);
	const side = vector.cross(up, back);
	const right = vector.magnitude(side) < 1e-6 ? X : vector.normalize(side);
	return frame(at, right, vector.cross(back, right), back);
}

function components({ Position: p, XVector: a, YVector: b, ZVector: c }: CFrame): LuaTuple<number[]> {
	return $tuple(p.X, p.Y, p.Z, a.X, b.X, c.X, a.Y, b.Y, c.Y, a.Z, b.Z, c.Z);
}

const methods: Record<string, Callback | undefined> = {
	Inverse: (cf: CFrame) => relative(cf, IDENTITY),
	ToWorldSpace: compose,
	ToObjectSpace: relative,
	PointToWorldSpace: (cf: CFrame, v: Vector3) => cf.Position.add(toWorld(cf, v)),
	PointToObjectSpace: (cf: CFrame, v: Vector3) => toObject(cf, v.sub(cf.Position)),
	VectorToWorldSpace: toWorld,
	VectorToObjectSpace: toObject,
	GetComponents: components,
	components,
	ToAxisAngle: toAxisAngle,
	ToEulerAnglesXYZ: toXYZ,
	ToEulerAnglesYXZ: toYXZ,
	ToOrientation: toYXZ,
	AngleBetween: (a: CFrame, b: CFrame) => toAxisAngle(relative(a, b))[1],
	Lerp: (a: CFrame, b: CFrame, alpha: number) => {
		if (alpha === 0 || alpha === 1) return alpha === 0 ? a : b;
		const [axis, angle] = toAxisAngle(relative(a, b));
		const position = a.Position.add(b.Position.sub(a.Position).mul(alpha));
		return movedTo(compose(a, fromAxisAngle(axis, angle * alpha)), position);
	},
	Orthonormalize: (cf: CFrame) => {
		const right = vector.normalize(cf.XVector);
		const back = vector.normalize(vector.cross(right, cf.YVector));
		return frame(cf.Position, right, vector.cross(back, right), back);
	},
	FuzzyEq: (a: CFrame, b: CFrame, epsilon: number = 1e-5) =>
		vector.magnitude(a.Position.sub(b.Position)) <= epsilon && toAxisAngle(relative(a, b))[1] <= epsilon,
};

const getters: Record<string, ((cf: CFrame) => unknown) | undefined> = {
	X: (cf) => cf.Position.X,
	Y: (cf) => cf.Position.Y,
	Z: (cf) => cf.Position.Z,
	p: (cf) => cf.Position,
	Rotation: (cf) => movedTo(cf, ZERO),
	RightVector: (cf) => cf.XVector,
	UpVector: (cf) => cf.YVector,
	LookVector: (cf) => cf.ZVector.mul(-1),
};

metatable.datatype = "CFrame";
metatable.__index = (cf: CFrame, key: string) => methods[key] ?? (getters[key] ?? raiseUnknown(key, "CFrame"))(cf);
metatable.__mul = (a: CFrame, b: CFrame | Vector3) => {
	if (typeIs(b, "vector")) return a.Position.add(toWorld(a, b as never));
	if (getmetatable(b) !== metatable) raise(`CFrame or Vector3 expected, got ${robloxTypeOf(b)}`);
	return compose(a, b as CFrame);
};
metatable.__add = (cf: CFrame, v: Vector3) => movedTo(cf, cf.Position.add(v));
metatable.__sub = (cf: CFrame, v: Vector3) => movedTo(cf, cf.Position.sub(v));
metatable.__eq = (a: CFrame, b: CFrame) =>
	a.Position === b.Position && a.XVector === b.XVector && a.YVector === b.YVector && a.ZVector === b.ZVector;
metatable.__tostring = (cf: CFrame) => [...components(cf)].map((n) => "%.9g".format(n)).join(", ");

type N = number;

function construct(
	x?: N | Vector3,
	y?: N | Vector3,
	z?: N,
	a?: N,
	b?: N,
	c?: N,
	d?: N,
	e?: N,
	f?: N,
	g?: N,
	h?: N,
	i?: N,
) {
	if (x === undefined) return IDENTITY;
	if (!typeIs(x, "number")) {
		check(x, "Vector3", "CFrame.new");
		return y === undefined ? frame(x) : lookAlong(x, (y as Vector3).sub(x));
	}
	const position = vector.create(x, y as N, z!);
	if (a === undefined) return frame(position);
	if (e === undefined) return fromQuaternion(position, a, b!, c!, d!);
	return frame(position, vector.create(a, d!, g!), vector.create(b!, e, h!), vector.create(c!, f!, i!));
}

/** The `CFrame` global. */
export const CFrames = {
	["new"]: construct,
	identity: IDENTITY,
	Angles: fromXYZ,
	fromEulerAnglesXYZ: fromXYZ,
	fromEulerAnglesYXZ: fromYXZ,
	fromOrientation: fromYXZ,
	fromAxisAngle,
	lookAlong,
	lookAt: (at: Vector3, target: Vector3, up?: Vector3) => lookAlong(at, target.sub(at), up),
	fromMatrix: (position: Vector3, x: Vector3, y: Vector3, z?: Vector3) =>
		frame(position, x, y, z ?? vector.normalize(vector.cross(x, y))),
};
