import { closeWriter, openReader, openWriter } from "@rbxts/zonecast/out/wire/bytes";
import { PoseKind, readPose, writePose } from "@rbxts/zonecast/out/wire/pose";
import { packPoses, stampOfPoses, unpackPoses } from "@rbxts/zonecast/out/wire/pose-packet";
import { STAMP_RANGE, unwrapStamp } from "@rbxts/zonecast/out/wire/stamp";
import { expectEqual } from "../support/expect";
import { randomVector } from "../zones/random";

const KINDS = [PoseKind.Position, PoseKind.Yaw, PoseKind.Full];

function randomRotation(random: Random, kind: PoseKind): CFrame {
	// Right angles are where the largest component of a quaternion changes.
	const angle = () =>
		random.NextNumber() < 0.3 ? (random.NextInteger(0, 3) * math.pi) / 2 : random.NextNumber(-4, 4);
	if (kind === PoseKind.Position) return CFrame.identity;
	return kind === PoseKind.Yaw ? CFrame.Angles(0, angle(), 0) : CFrame.Angles(angle(), angle(), angle());
}

function degreesBetween(a: CFrame, b: CFrame): number {
	const angle = math.abs(a.Rotation.ToObjectSpace(b.Rotation).ToAxisAngle()[1]);
	return math.deg(math.min(angle, 2 * math.pi - angle));
}

/** Packs and unpacks poses under rising ids, checks each, and returns the packets. */
function carry(kind: PoseKind, poses: CFrame[], nextGap: () => number): buffer[] {
	let id = 0;
	const ids = poses.map(() => (id += nextGap()));
	const columns = {
		ids,
		cframes: poses,
		positions: poses.map((pose) => pose.Position),
		looks: poses.map((pose) => pose.LookVector),
	};
	const packets = packPoses(
		kind,
		STAMP_RANGE + 77,
		columns,
		poses.map((_, slot) => slot),
	);
	let index = 0;
	for (const packet of packets) {
		expectEqual([buffer.len(packet) < 900, stampOfPoses(packet)], [true, 77]);
		unpackPoses(packet, (id, pose) => {
			const sent = poses[index];
			expectEqual(id, ids[index++]);
			if (!(vector.magnitude(pose.Position.sub(sent.Position)) <= 0.02 && degreesBetween(pose, sent) <= 1))
				error(`${sent} came back as ${pose}`);
		});
	}
	expectEqual(index, poses.size());
	return packets;
}

export = () => {
	it("packs poses within 0.02 stud and 1°, at any distance from the origin and from each other", () => {
		const random = new Random(1);
		for (const kind of KINDS) {
			for (const distance of [0, 16000, -16384, 4e4, 2e5, 1e7, -3e30]) {
				for (const spread of [0, 1, 380, 1e5, 1e9]) {
					const poses = table
						.create(30, 0)
						.map(() =>
							randomRotation(random, kind).add(
								randomVector(random, -spread, spread).add(Vector3.one.mul(distance)),
							),
						);
					carry(kind, poses, () => random.NextInteger(1, 20));
				}
			}
		}
	});

	it("keeps every packet under 900 bytes, however many the objects and however sparse their ids", () => {
		const random = new Random(2);
		for (const kind of KINDS) {
			for (const [spread, gap] of [
				[0, 1],
				[350, 3],
				[350, 4e6],
				[1e9, 4e6],
			]) {
				const poses = table
					.create(600, 0)
					.map(() => randomRotation(random, kind).add(randomVector(random, -spread, spread)));
				carry(kind, poses, () => (random.NextNumber() < 0.5 ? 1 : random.NextInteger(1, gap)));
			}
		}
		carry(PoseKind.Yaw, [CFrame.identity], () => 2 ** 32 - 1);
	});

	it("keeps to 7 and 10 bytes an update on a 700-stud map also when nine in ten ids are another area's", () => {
		const random = new Random(3);
		for (const [kind, limit] of [
			[PoseKind.Yaw, 7],
			[PoseKind.Full, 10],
		]) {
			const poses = table
				.create(150, 0)
				.map(() => randomRotation(random, kind).add(randomVector(random, 0, 1).mul(new Vector3(700, 30, 700))));
			const packets = carry(kind, poses, () => random.NextInteger(1, 19));
			expect(packets.reduce((sum, packet) => sum + buffer.len(packet), 0) / 150 <= limit).to.equal(true);
		}
	});

	it("carries a pose at rest with its exact position, and its rotation to float32 precision", () => {
		const random = new Random(4);
		for (const kind of KINDS) {
			for (const _ of $range(1, 100)) {
				const pose = randomRotation(random, kind).add(randomVector(random, -1e5, 1e5));
				const writer = openWriter();
				writePose(writer, kind, pose);
				const read = readPose(openReader(buffer.fromstring(closeWriter(writer)), undefined as never), kind);
				expectEqual(read.Position, pose.Position);
				expect(
					vector.magnitude(read.XVector.sub(pose.XVector)) +
						vector.magnitude(read.ZVector.sub(pose.ZVector)) <
						1e-5,
				).to.equal(true);
			}
		}
	});

	it("orders stamps across the wrap", () => {
		expectEqual(
			[unwrapStamp(2, STAMP_RANGE - 1), unwrapStamp(STAMP_RANGE - 1, STAMP_RANGE + 2)],
			[STAMP_RANGE + 2, STAMP_RANGE - 1],
		);
	});
};
