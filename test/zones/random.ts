/** In the order of the package's own numbering. */
export const SHAPES = ["Block", "Ball", "Cylinder", "Wedge", "CornerWedge"] as const;

export function randomVector(random: Random, low: number, high: number): Vector3 {
	return new Vector3(random.NextNumber(low, high), random.NextNumber(low, high), random.NextNumber(low, high));
}

export function randomPose(random: Random, reach: number): CFrame {
	const { X, Y, Z } = randomVector(random, -math.pi, math.pi);
	return CFrame.Angles(X, Y, Z).add(randomVector(random, -reach, reach).mul(new Vector3(1, 0.25, 1)));
}

export function pickFrom<T extends defined>(random: Random, list: readonly T[]): T {
	return list[random.NextInteger(0, list.size() - 1)];
}
