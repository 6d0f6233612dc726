// For portable specs, which share one server and so must leave nothing behind.
import { Workspace } from "@rbxts/services";

const kept: { Destroy(): void }[] = [];

export function keep<T extends { Destroy(): void }>(thing: T): T {
	kept.push(thing);
	return thing;
}

export function destroyKept(): void {
	while (kept.size() > 0) kept.pop()!.Destroy();
}

export function place<T extends BasePart>(instance: T, cframe: CFrame, size: Vector3): T {
	instance.Size = size;
	instance.CFrame = cframe;
	instance.Anchored = true;
	instance.CanCollide = false;
	instance.Parent = Workspace;
	return keep(instance);
}

export function part(cframe: CFrame, size: Vector3, shape: Enum.PartType = Enum.PartType.Block): Part {
	const instance = new Instance("Part");
	instance.Shape = shape;
	return place(instance, cframe, size);
}

export const cube = (x = 0) => part(new CFrame(x, 0, 0), Vector3.one.mul(10));
