import { passesThrough } from "@rbxts/zonecast/out/geometry/approach";
import { signedDistance } from "@rbxts/zonecast/out/geometry/distance";
import { setPose, Solid } from "@rbxts/zonecast/out/geometry/solid";
import { overlaps, profile } from "../support/world";
import { randomPose, randomVector, SHAPES } from "../zones/random";

const TOLERANCE = 0.01;

export = () => {
	SHAPES.forEach((shape, index) => {
		const random = new Random(profile * 10 + index);
		const create = () => {
			const truth = { shape, cframe: randomPose(random, 100), size: randomVector(random, 0.5, 20) };
			const solid = { shape: index, half: truth.size.div(2) } as Solid;
			setPose(solid, truth.cframe);
			return { truth, solid, pick: () => truth.cframe.mul(truth.size.mul(randomVector(random, -1, 1))) };
		};

		it(`measures a ${shape} as the engine's own method does`, () => {
			let inside = 0;
			for (const _ of $range(1, 400)) {
				const { truth, solid, pick } = create();
				const point = pick();
				const distance = signedDistance(solid, point, math.huge);
				if (distance > TOLERANCE) {
					expect(overlaps(point, truth, distance + TOLERANCE)).to.equal(true);
					expect(overlaps(point, truth, distance - TOLERANCE)).to.equal(false);
				} else if (distance < -TOLERANCE) {
					inside += 1;
					const way = vector.normalize(randomVector(random, -1, 1));
					expect(overlaps(point.add(way.mul(-distance - TOLERANCE)), truth, 1e-3)).to.equal(true);
				}
			}
			expect(inside > 0).to.equal(true);
		});

		it(`finds the segments that pass through a ${shape}`, () => {
			let crossings = 0;
			for (const _ of $range(1, 300)) {
				const { truth, solid, pick } = create();
				const [from, to] = [pick(), pick()];
				if (overlaps(from, truth, 0.05) || overlaps(to, truth, 0.05)) continue;
				const size = new Vector3(0.001, 0.001, vector.magnitude(to.sub(from)));
				const segment = { shape: "Block", cframe: CFrame.lookAt(from.add(to).div(2), to), size } as const;
				if (overlaps(segment, truth, -0.03)) {
					crossings += 1;
					expect(passesThrough(solid, from, to, 0)).to.equal(true);
				} else if (!overlaps(segment, truth, 0.03)) {
					expect(passesThrough(solid, from, to, 0)).to.equal(false);
				}
			}
			expect(crossings > 0).to.equal(true);
		});
	});
};
