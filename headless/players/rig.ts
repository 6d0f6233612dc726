import { createNode, Node } from "../core/node";
import type { Peer } from "../core/peer";
import { setParent } from "../core/tree";
import { frame } from "../datatypes/cframe";
import { Enums } from "../datatypes/enum";
import { place } from "../space/motion";

export type RigType = "R6" | "R15";

/** A limb's name, size, and centre as seen from the root. A name with `%s` stands for a left and a right one. */
type Limb = [name: string, width: number, height: number, depth: number, x: number, y: number];

/** C7, C8, C9. */
const LIMBS: Record<RigType, Limb[]> = {
	R6: [
		["Head", 2, 1, 1, 0, 1.5],
		["Torso", 2, 2, 1, 0, 0],
		["%s Arm", 1, 2, 1, 1.5, 0],
		["%s Leg", 1, 2, 1, 0.5, -2],
	],
	R15: [
		["Head", 1.2, 1.2, 1.2, 0, 1.6],
		["UpperTorso", 2, 1.6, 1, 0, 0.2],
		["LowerTorso", 2, 0.4, 1, 0, -0.8],
		["%sUpperArm", 1, 1.169, 1, 1.5, 0.37],
		["%sLowerArm", 1, 1.052, 1, 1.5, -0.22],
		["%sHand", 1, 0.3, 1, 1.5, -0.85],
		["%sUpperLeg", 1, 1.217, 1, 0.5, -1.42],
		["%sLowerLeg", 1, 1.193, 1, 0.5, -2.2],
		["%sFoot", 1, 0.3, 1, 0.5, -2.85],
	],
};

/** A character's pieces. The Model is still empty, and the rest stand at the origin. */
export interface Rig {
	readonly model: Node;
	readonly root: Node;
	readonly humanoid: Node;
	/** Each limb, and its CFrame as seen from the root. */
	readonly limbs: Map<Node, CFrame>;
	readonly pieces: Node[];
}

/** Joins `part1` to `part0` at an offset. */
export function attach(
	part0: Node,
	part1: Node,
	offset: CFrame,
	className: string,
	name: string,
	parent = part1,
): Node {
	const joint = createNode(part0.peer, className, name);
	joint.props.Part0 = part0.instance;
	joint.props.Part1 = part1.instance;
	joint.props.C0 = offset;
	setParent(joint, parent);
	return joint;
}

export function createRig(peer: Peer, name: string, rigType: RigType): Rig {
	const model = createNode(peer, "Model", name);
	model.props.Archivable = false;
	const root = createNode(peer, "Part", "HumanoidRootPart");
	root.props.Size = vector.create(2, 2, 1);
	root.props.Transparency = 1;
	root.props.CanCollide = false;
	const humanoid = createNode(peer, "Humanoid");
	humanoid.props.RigType = Enums.HumanoidRigType[rigType];
	const rig: Rig = { model, root, humanoid, limbs: new Map(), pieces: [root] };

	const scale =
		rigType === "R15" && peer.switches.slenderR15 ? vector.create(0.8, 1.15, 0.9) : vector.create(1, 1, 1);
	for (const [pattern, width, height, depth, x, y] of LIMBS[rigType]) {
		for (const side of x === 0 ? [1] : [-1, 1]) {
			const limbName = pattern.format(side < 0 ? "Left" : "Right");
			const limb = createNode(peer, rigType === "R15" ? "MeshPart" : "Part", limbName);
			const offset = frame(vector.create(x * side, y, 0).mul(scale));
			limb.props.Size = vector.create(width, height, depth).mul(scale);
			limb.props.CanCollide = x === 0;
			place(limb, offset, "none");
			attach(root, limb, offset, "Motor6D", `${limbName}Joint`);
			rig.limbs.set(limb, offset);
			rig.pieces.push(limb);
		}
	}
	rig.pieces.push(humanoid);
	return rig;
}
