//!native
//!optimize 2
import { PoseKind } from "./pose";
import { packRotation, packYaw, ROTATION_BITS, unpackRotation, unpackYaw, YAW_BITS } from "./rotation";
import { STAMP_RANGE } from "./stamp";

// A packet stands alone. It holds, bit by bit:
//   stamp 24, count 8, kind 2, grid 2, three axis widths of 5, id shift 5     7 bytes
//   the corner of the bounds, as three int16 (near), three float32 (far) or not at all (raw)
//   the first id, behind its width in 5 bits
//   for each object: the gap from the id before as a Rice code, rotation, y, x, z

/** Objects' poses, by slot. Reading a CFrame's members is slow, so the two that are needed are kept beside it. */
export interface PoseTable {
	readonly ids: number[];
	readonly cframes: CFrame[];
	readonly positions: Vector3[];
	readonly looks: Vector3[];
}

/** The engine drops an unreliable payload of about 1,000 bytes (R4). */
export const MAX_POSE_PACKET_BYTES = 899;

const enum Grid {
	/** 46 steps a stud: the coarsest that stays within 0.02 stud once float32 has rounded the result. */
	Near,
	/** 64 steps a stud, which float32 never rounds further. */
	Far,
	/** The floats themselves, for objects too far apart for a grid to save anything. */
	Raw,
}

const NEAR_LIMIT = 16384;
const FAR_SPAN = 2 ** 18;
const STEPS = [46, 64];
const ROTATION_WIDTHS = [0, 0, YAW_BITS, ROTATION_BITS];
const CORNER_AT = 7;
const CORNER_BYTES = [6, 12, 0];
const BODY_BITS = (MAX_POSE_PACKET_BYTES - 24) * 8;
// Packets are cut by a fixed allowance for ids, so that the cuts do not depend on objects in other areas.
const ID_ALLOWANCE = 12;

interface Layout {
	readonly poses: PoseTable;
	readonly kind: PoseKind;
	readonly stamp: number;
	readonly grid: Grid;
	readonly corner: Vector3;
	readonly widthX: number;
	readonly widthY: number;
	readonly widthZ: number;
	/** Of one object, without its id. */
	readonly bits: number;
}

const scratch = buffer.create(MAX_POSE_PACKET_BYTES + 8);
const float = buffer.create(4);

function widthOf(value: number): number {
	return 32 - bit32.countlz(value);
}

function floatBits(value: number): number {
	buffer.writef32(float, 0, value);
	return buffer.readu32(float, 0);
}

function bitsFloat(bits: number): number {
	buffer.writeu32(float, 0, bits);
	return buffer.readf32(float, 0);
}

function layOut(kind: PoseKind, stamp: number, poses: PoseTable, slots: readonly number[]): Layout {
	const positions = poses.positions;
	let low = positions[slots[0]];
	let high = low;
	for (const slot of slots) {
		const position = positions[slot];
		low = vector.min(low, position);
		high = vector.max(high, position);
	}
	const corner = vector.floor(low);
	const [x, y, z] = [high.X - corner.X, high.Y - corner.Y, high.Z - corner.Z];
	const reach = math.max(high.X, high.Y, high.Z, -low.X, -low.Y, -low.Z);
	const grid = reach < NEAR_LIMIT ? Grid.Near : math.max(x, y, z) < FAR_SPAN ? Grid.Far : Grid.Raw;
	const width = (span: number) => (grid === Grid.Raw ? 32 : widthOf(math.round(span * STEPS[grid])));
	const [widthX, widthY, widthZ] = [width(x), width(y), width(z)];
	return {
		poses,
		kind,
		stamp,
		grid,
		corner,
		widthX,
		widthY,
		widthZ,
		bits: widthX + widthY + widthZ + ROTATION_WIDTHS[kind],
	};
}

/** Returns the bit at which the objects start. */
function writeHeader(layout: Layout, count: number, shift: number, firstId: number): number {
	const { grid, corner } = layout;
	buffer.fill(scratch, 0, 0);
	buffer.writeu32(scratch, 0, (layout.stamp % STAMP_RANGE) + count * STAMP_RANGE);
	const widths = grid === Grid.Raw ? 0 : layout.widthX + 32 * (layout.widthY + 32 * layout.widthZ);
	buffer.writeu32(scratch, 4, layout.kind + 4 * (grid + 4 * (widths + 32768 * shift)));
	if (grid !== Grid.Raw) {
		const [write, size] = grid === Grid.Near ? [buffer.writei16, 2] : [buffer.writef32, 4];
		write(scratch, CORNER_AT, corner.X);
		write(scratch, CORNER_AT + size, corner.Y);
		write(scratch, CORNER_AT + size * 2, corner.Z);
	}
	const at = (CORNER_AT + CORNER_BYTES[grid]) * 8;
	const width = widthOf(firstId);
	buffer.writebits(scratch, at, 5, width - 1);
	buffer.writebits(scratch, at + 5, width, firstId);
	return at + 5 + width;
}

function writePackets(layout: Layout, slots: readonly number[], first: number, last: number, packets: buffer[]): void {
	const { ids, cframes, positions, looks } = layout.poses;
	const count = last - first + 1;
	const skipped = ids[slots[last - 1]] - ids[slots[first - 1]] - (count - 1);
	const shift = math.max(0, widthOf(skipped.idiv(count)) - 1);
	// With this shift a gap averages under `shift + 3` bits.
	if (count * (layout.bits + shift + 3) > BODY_BITS) {
		const middle = (first + last).idiv(2);
		writePackets(layout, slots, first, middle, packets);
		return writePackets(layout, slots, middle + 1, last, packets);
	}

	const { kind, widthX, widthY, widthZ, corner } = layout;
	const raw = layout.grid === Grid.Raw;
	const steps = STEPS[layout.grid];
	const [cornerX, cornerY, cornerZ] = [corner.X, corner.Y, corner.Z];
	const [gapWidth, rotationWidth] = [shift + 1, ROTATION_WIDTHS[kind]];
	const [headWidth, tailWidth] = [gapWidth + rotationWidth + widthY, widthX + widthZ];
	const [divisor, rotationScale, yScale, zScale] = [
		2 ** shift,
		2 ** gapWidth,
		2 ** (gapWidth + rotationWidth),
		2 ** widthX,
	];
	const writeBits = buffer.writebits;
	let previous = ids[slots[first - 1]] - 1;
	let at = writeHeader(layout, count, shift, previous + 1);
	for (const index of $range(first, last)) {
		const slot = slots[index - 1];
		const id = ids[slot];
		const position = positions[slot];
		const gap = id - previous - 1;
		previous = id;
		at += gap.idiv(divisor);
		const gapCode = (gap % divisor) * 2 + 1;
		const rotation =
			kind === PoseKind.Yaw ? packYaw(looks[slot]) : kind === PoseKind.Full ? packRotation(cframes[slot]) : 0;
		const x = raw ? floatBits(position.X) : math.round((position.X - cornerX) * steps);
		const y = raw ? floatBits(position.Y) : math.round((position.Y - cornerY) * steps);
		const z = raw ? floatBits(position.Z) : math.round((position.Z - cornerZ) * steps);
		// A write costs the same for 1 bit as for 32, so values that fit in one go together.
		if (headWidth <= 32) {
			writeBits(scratch, at, headWidth, gapCode + rotation * rotationScale + y * yScale);
		} else {
			writeBits(scratch, at, gapWidth, gapCode);
			writeBits(scratch, at + gapWidth, rotationWidth, rotation);
			writeBits(scratch, at + gapWidth + rotationWidth, widthY, y);
		}
		at += headWidth;
		if (tailWidth <= 32) {
			writeBits(scratch, at, tailWidth, x + z * zScale);
		} else {
			writeBits(scratch, at, widthX, x);
			writeBits(scratch, at + widthX, widthZ, z);
		}
		at += tailWidth;
	}
	const packet = buffer.create(math.ceil(at / 8));
	buffer.copy(packet, 0, scratch, 0, buffer.len(packet));
	packets.push(packet);
}

/** Packs the poses in some slots, sorted by id, within 0.02 stud and 1°, relative to their own bounds. */
export function packPoses(kind: PoseKind, stamp: number, poses: PoseTable, slots: readonly number[]): buffer[] {
	const packets: buffer[] = [];
	const total = slots.size();
	if (total === 0) return packets;
	const layout = layOut(kind, stamp, poses, slots);
	const capacity = math.min(255, BODY_BITS.idiv(layout.bits + ID_ALLOWANCE));
	for (const first of $range(1, total, capacity)) {
		writePackets(layout, slots, first, math.min(total, first + capacity - 1), packets);
	}
	return packets;
}

/** The wrapped stamp of a packet. */
export function stampOfPoses(packet: buffer): number {
	return buffer.readu32(packet, 0) % STAMP_RANGE;
}

/** Calls `visit` for each pose in a packet from the server. */
export function unpackPoses(packet: buffer, visit: (id: number, cframe: CFrame) => void): void {
	const readBits = buffer.readbits;
	const kind: PoseKind = readBits(packet, 32, 2);
	const grid: Grid = readBits(packet, 34, 2);
	const raw = grid === Grid.Raw;
	const width = (at: number) => (raw ? 32 : readBits(packet, at, 5));
	const [widthX, widthY, widthZ] = [width(36), width(41), width(46)];
	const shift = readBits(packet, 51, 5);
	const [read, size] = grid === Grid.Near ? [buffer.readi16, 2] : [buffer.readf32, 4];
	const corner = (axis: number) => (raw ? 0 : read(packet, CORNER_AT + size * axis));
	const [cornerX, cornerY, cornerZ] = [corner(0), corner(1), corner(2)];
	const steps = STEPS[grid];
	const rotationWidth = ROTATION_WIDTHS[kind];
	const divisor = 2 ** shift;

	let at = (CORNER_AT + CORNER_BYTES[grid]) * 8;
	const idWidth = readBits(packet, at, 5) + 1;
	let id = readBits(packet, at + 5, idWidth) - 1;
	at += 5 + idWidth;
	for (const _ of $range(1, buffer.readu8(packet, 3))) {
		while (!bit32.btest(buffer.readu8(packet, at.idiv(8)), bit32.lshift(1, at % 8))) {
			id += divisor;
			at += 1;
		}
		id += readBits(packet, at + 1, shift) + 1;
		at += shift + 1;
		const rotation = readBits(packet, at, rotationWidth);
		at += rotationWidth;
		let y = readBits(packet, at, widthY);
		let x = readBits(packet, at + widthY, widthX);
		let z = readBits(packet, at + widthY + widthX, widthZ);
		at += widthX + widthY + widthZ;
		if (raw) [x, y, z] = [bitsFloat(x), bitsFloat(y), bitsFloat(z)];
		else [x, y, z] = [cornerX + x / steps, cornerY + y / steps, cornerZ + z / steps];
		if (kind === PoseKind.Yaw) visit(id, unpackYaw(x, y, z, rotation));
		else visit(id, kind === PoseKind.Full ? unpackRotation(x, y, z, rotation) : new CFrame(x, y, z));
	}
}
