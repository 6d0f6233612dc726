import { expectEqual } from "../support/expect";
import { engine } from "../support/world";

type Frames = typeof CFrame;
type Point = (x: number, y: number, z: number) => Vector3;

const LuneCFrame = engine.lune.CFrame as Frames;
const LuneVector3 = engine.lune.Vector3 as typeof Vector3;

const numbersOf = (cframe: CFrame): number[] => [...cframe.GetComponents()];
const axesOf = (v: Vector3) => [v.X, v.Y, v.Z];

/** Does the same sums with either implementation of CFrame. */
function calculate(frames: Frames, point: Point, seed: number): Record<string, number[]> {
	const random = new Random(seed);
	const n = () => random.NextNumber(-3, 3);
	const a = new frames(n(), n(), n()).mul(frames.Angles(n(), n(), n()));
	const b = new frames(n(), n(), n()).mul(frames.fromOrientation(n(), n(), n()));
	const v = point(n(), n(), n());
	const q = [n(), n(), n(), n()];
	const length = math.sqrt(q[0] ** 2 + q[1] ** 2 + q[2] ** 2 + q[3] ** 2);
	return {
		product: numbersOf(a.mul(b)),
		inverse: numbersOf(a.Inverse()),
		objectSpace: numbersOf(a.ToObjectSpace(b)),
		lerp: numbersOf(a.Lerp(b, 0.3)),
		lookAt: numbersOf(frames.lookAt(v, b.Position)),
		quaternion: numbersOf(new frames(1, 2, 3, q[0] / length, q[1] / length, q[2] / length, q[3] / length)),
		shifted: numbersOf(a.add(v)),
		point: axesOf(a.mul(v)),
		pointToObject: axesOf(a.PointToObjectSpace(v)),
		vectorToWorld: axesOf(a.VectorToWorldSpace(v)),
		vectors: [...axesOf(a.LookVector), ...axesOf(a.RightVector), ...axesOf(a.UpVector)],
		orientation: [...a.ToOrientation()],
		euler: [...a.ToEulerAnglesXYZ()],
	};
}

export = () => {
	describe("CFrame", () => {
		it("agrees with Lune's", () => {
			for (const seed of $range(1, 200)) {
				const ours = calculate(CFrame, (x, y, z) => new Vector3(x, y, z), seed);
				const theirs = calculate(LuneCFrame, (x, y, z) => new LuneVector3(x, y, z), seed);
				for (const [name, numbers] of pairs(ours)) {
					const close = numbers.every((number, i) => math.abs(number - theirs[name][i]) < 1e-3);
					if (!close) expectEqual(numbers, theirs[name], `${name}, seed ${seed}`);
				}
			}
		});

		it("gives back the axis and angle that made it, up to a half turn", () => {
			const random = new Random(1);
			for (const angle of [0.001, 1, 2, 3, 3.14]) {
				const axis = random.NextUnitVector();
				const [foundAxis, foundAngle] = CFrame.fromAxisAngle(axis, angle).ToAxisAngle();
				expect(foundAngle).to.be.near(angle, 1e-5);
				expect(vector.dot(foundAxis, axis)).to.be.near(1, 1e-5);
			}
		});

		it("is an immutable value of 32-bit floats (L5)", () => {
			expect(new CFrame(1, 2, 3) === new CFrame(new Vector3(1, 2, 3))).to.equal(true);
			expect(new CFrame(2 ** 24 + 1, 0, 0).X).to.equal(2 ** 24);
			expect(() => ((new CFrame() as { Position: Vector3 }).Position = Vector3.one)).to.throw();
		});
	});

	describe("Random", () => {
		it("repeats for a seed, and is even across neighbouring seeds", () => {
			expect(new Random(7).NextNumber()).to.equal(new Random(7).NextNumber());
			const counts = [0, 0, 0, 0];
			for (const seed of $range(1, 2000)) counts[new Random(seed).NextInteger(0, 3)] += 1;
			for (const count of counts) expect(count).to.be.near(500, 70);
		});
	});

	it("compares plain datatypes by value", () => {
		expect(Color3.fromRGB(255, 0, 0) === Color3.fromHSV(0, 1, 1)).to.equal(true);
		expect(Color3.fromHex("#00ff80").ToHex()).to.equal("00ff80");
		expect(UDim2.fromOffset(1, 2) === new UDim2(0, 1, 0, 3)).to.equal(false);
		const region = new Region3(Vector3.zero, new Vector3(4, 8, 12));
		expectEqual([region.CFrame.Position, region.Size], [new Vector3(2, 4, 6), new Vector3(4, 8, 12)]);
	});
};
