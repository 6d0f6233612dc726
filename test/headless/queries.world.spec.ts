import { expectEqual, expectError } from "../support/expect";
import { overlaps, profile, setMeshShape, ShapeName, Solid } from "../support/world";
import { namesOf, setUp as setUpWith } from "./setup";

const ORIGIN = new CFrame();
const ROOM = new Vector3(20, 20, 20);
const { Include } = Enum.RaycastFilterType;

const setUp: typeof setUpWith = (switches) => setUpWith({ queriesReturnTerrain: false, ...switches });

/** G3 and G5, as inequalities on a point in the cube from -1 to 1. */
const INSIDE: Record<ShapeName, (p: Vector3, size: Vector3) => boolean> = {
	Block: () => true,
	Ball: (p, size) => vector.magnitude(p.mul(size)) <= math.min(size.X, size.Y, size.Z),
	Cylinder: (p, size) => math.sqrt((p.Y * size.Y) ** 2 + (p.Z * size.Z) ** 2) <= math.min(size.Y, size.Z),
	Wedge: (p) => p.Y <= p.Z,
	CornerWedge: (p) => p.Y <= p.X && p.Y <= -p.Z,
};

function randomSolid(random: Random, shape: ShapeName, largest: number): Solid {
	const length = () => random.NextNumber(0.2, largest);
	const turn = CFrame.fromAxisAngle(random.NextUnitVector(), random.NextNumber(0, math.pi));
	return { shape, cframe: turn.add(random.NextUnitVector().mul(3)), size: new Vector3(length(), length(), length()) };
}

/** The widest gap between two boxes along any separating axis; negative if they overlap. */
function separation(a: Solid, b: Solid): number {
	const axesOf = ({ cframe }: Solid) => [cframe.XVector, cframe.YVector, cframe.ZVector];
	const reach = (box: Solid, axis: Vector3) =>
		vector.dot(vector.abs(box.cframe.VectorToObjectSpace(axis)), box.size) / 2;
	const axes = [...axesOf(a), ...axesOf(b)];
	for (const u of axesOf(a)) for (const v of axesOf(b)) axes.push(vector.normalize(vector.cross(u, v)));
	const offset = a.cframe.Position.sub(b.cframe.Position);
	return math.max(...axes.map((axis) => math.abs(vector.dot(offset, axis)) - reach(a, axis) - reach(b, axis)));
}

export = () => {
	describe("the overlap test", () => {
		it("puts points inside each shape as its inequalities do (G3, G5)", () => {
			const random = new Random(profile);
			for (const [shape, inside] of pairs(INSIDE)) {
				for (const _ of $range(1, 400)) {
					const solid = randomSolid(random, shape, 30);
					const unit = random.NextUnitVector().mul(random.NextNumber(0, 1.8));
					const inBox = math.max(math.abs(unit.X), math.abs(unit.Y), math.abs(unit.Z)) <= 1;
					const point = solid.cframe.mul(unit.mul(solid.size).div(2));
					const expected = inBox && inside(unit, solid.size);
					expectEqual(overlaps(solid, point, expected ? 1e-3 : -1e-3), expected, shape);
				}
			}
		});

		it("agrees with separating axes to a thousandth of a stud, on boxes small and huge", () => {
			const random = new Random(profile);
			for (const i of $range(1, 300)) {
				const [a, b] = [randomSolid(random, "Block", i % 2 === 0 ? 2048 : 8), randomSolid(random, "Block", 4)];
				const direction = random.NextUnitVector();
				const at = (distance: number) => ({
					...b,
					cframe: b.cframe.Rotation.add(a.cframe.Position).add(direction.mul(distance)),
				});
				let [inner, outer] = [0, 4000];
				for (const _ of $range(1, 24)) {
					const middle = (inner + outer) / 2;
					[inner, outer] = overlaps(a, at(middle)) ? [middle, outer] : [inner, middle];
				}
				expect(separation(a, at(outer))).to.be.near(0, 1e-3);
			}
		});

		it("measures its margin in studs, outward and inward", () => {
			const ball = (x: number): Solid => ({ shape: "Ball", cframe: new CFrame(x, 0, 0), size: ROOM });
			expectEqual([overlaps(ball(0), ball(21), 0.99), overlaps(ball(0), ball(21), 1.01)], [false, true]);
			expectEqual([overlaps(ball(0), ball(19), -1.01), overlaps(ball(0), ball(19), -0.99)], [false, true]);
		});
	});

	describe("a query", () => {
		it("tests oriented boxes, but for GetPartsInPart, which leaves out its probe (Q1, Q3, Q4)", () => {
			const { workspace, part } = setUp();
			part({ Name: "Ball", Shape: Enum.PartType.Ball, Size: ROOM });
			part({ Size: new Vector3(60, 1, 1), CFrame: CFrame.Angles(0, 0, -math.pi / 4).add(new Vector3(0, 0, 9)) });
			const probe = part({ Name: "Probe", Position: new Vector3(9, 9, 9) });
			expectEqual(namesOf(workspace.GetPartBoundsInBox(probe.CFrame, probe.Size)), ["Ball", "Probe"]);
			expectEqual(namesOf(workspace.GetPartBoundsInRadius(probe.Position, 1)), ["Ball", "Probe"]);
			expectEqual(workspace.GetPartsInPart(probe), []);
		});

		it("misses what is in a mesh's hollow, at any size (Q1, Q19)", () => {
			const { server, workspace, part } = setUp();
			const gate = server.create("MeshPart", { Size: new Vector3(10, 10, 10), Parent: workspace });
			const post = (x: number): Solid => ({
				shape: "Block",
				cframe: new CFrame(x, 0, 0),
				size: new Vector3(2, 10, 10),
			});
			setMeshShape(gate, [post(-4), post(4)]);
			for (const x of [0, 4, 8]) part({ Name: `${x}`, Size: Vector3.one, Position: new Vector3(x, 0, 0) });
			expectEqual(namesOf(workspace.GetPartsInPart(gate)), ["4"]);
			gate.Size = ROOM;
			expectEqual(namesOf(workspace.GetPartsInPart(gate)), ["8"]);
		});

		it("finds what brute force finds, while parts move, grow and leave (Q4)", () => {
			const { workspace, part, params } = setUp();
			const random = new Random(profile);
			const somewhere = () => random.NextUnitVector().mul(random.NextNumber(0, 150));
			const parts = table.create(150, 0).map((_, i) => part({ Name: `${i}`, Position: somewhere() }));
			for (const round of $range(1, 150)) {
				const changed = parts[random.NextInteger(0, 149)];
				changed.CFrame = CFrame.lookAt(somewhere(), somewhere());
				changed.Size = vector.abs(somewhere());
				changed.Parent = round % 5 === 0 ? undefined : workspace;
				const box: Solid = { shape: "Block", cframe: new CFrame(somewhere()), size: vector.abs(somewhere()) };
				const listed = parts.filter((_, i) => i < [150, 20, 120][round % 3]);
				const found = workspace.GetPartBoundsInBox(box.cframe, box.size, params({ IncludeInstances: listed }));
				expectEqual(
					namesOf(found),
					namesOf(listed.filter((each) => each.Parent !== undefined && overlaps(each, box))),
				);
			}
		});

		it("may or may not take a stray probe (Q6)", () => {
			const { world, server, workspace, part } = setUp();
			part();
			const [outside, hidden] = [server.create("Part"), part({ CanCollide: false, CanQuery: false })];
			if (world.switches.strayProbesFail) expectError(() => workspace.GetPartsInPart(outside), "WorldRoot");
			else expect(workspace.GetPartsInPart(outside).size()).to.equal(1);
			expect(workspace.GetPartsInPart(hidden).size()).to.equal(world.switches.strayProbesFail ? 0 : 1);
		});

		it("may or may not count flush contact, and keeps MaxParts in either order (Q7, Q8)", () => {
			const { world, workspace, part, params } = setUp();
			const [first, second] = [part(), part({ Position: new Vector3(2, 0, 0) })];
			expect(workspace.GetPartsInPart(first).size()).to.equal(world.switches.flushContactCounts ? 1 : 0);
			expectEqual(workspace.GetPartsInPart(first, params({ Tolerance: 0.01 })), [second]);
			const kept = workspace.GetPartBoundsInBox(ORIGIN, ROOM, params({ MaxParts: 1 }));
			expectEqual(kept, [world.switches.reversedResults ? second : first]);
		});

		it("follows old and new filters, which are copied and counted (Q9 to Q12)", () => {
			const { world, server, workspace, part, params } = setUp();
			const folder = server.create("Folder", { Parent: workspace });
			const [inner, outer] = [part({ Name: "In", Parent: folder }), part({ Name: "Out" })];
			const find = (filter: OverlapParams) => namesOf(workspace.GetPartBoundsInBox(ORIGIN, ROOM, filter));
			const list: Instance[] = [folder];
			const old = params({ FilterType: Include, FilterDescendantsInstances: list });
			list.push(outer);
			old.FilterDescendantsInstances.push(outer);
			expectEqual(find(old), ["In"]);
			old.AddToFilter(outer);
			expectEqual(find(old), ["In", "Out"]);
			const { boxQueries, filterEntriesAssigned, filterEntriesQueried, partsFound } = server.counters;
			expectEqual([boxQueries, filterEntriesAssigned, filterEntriesQueried, partsFound], [2, 2, 3, 3]);

			expectEqual(find(params({ FilterDescendantsInstances: [folder] })), ["Out"]);
			expectEqual(find(params({ IncludeInstances: [] })), []);
			expectEqual(find(params({ IncludeInstances: [inner, outer], ExcludeInstances: [outer] })), ["In"]);
			const nested = params({ IncludeInstances: [inner], ExcludeInstances: [folder] });
			expectEqual(find(nested), world.switches.nearestFilterWins ? ["In"] : []);
		});

		it("may or may not know the old names of the filter types (Q13)", () => {
			const { world, server } = setUp();
			const [ok, item] = pcall(() => server.runSource("return Enum.RaycastFilterType.Whitelist"));
			expect(ok && item === Include).to.equal(!world.switches.oldFilterNamesThrow);
		});

		it("skips parts by their flags and their collision group (Q14, Q15, Q16)", () => {
			const { server, workspace, part, params } = setUp();
			const physics = server.game.GetService("PhysicsService");
			physics.RegisterCollisionGroup("Zones");
			physics.CollisionGroupSetCollidable("Zones", "Default", false);
			part({ Name: "Solid", CanQuery: false });
			part({ Name: "Ghost", CanCollide: false });
			part({ Name: "Hidden", CanCollide: false, CanQuery: false });
			part({ Name: "Zone", CollisionGroup: "Zones" });
			const find = (fields: object) => namesOf(workspace.GetPartBoundsInBox(ORIGIN, ROOM, params(fields)));
			expectEqual(find({}), ["Ghost", "Solid"]);
			expectEqual(find({ RespectCanCollide: true }), ["Solid"]);
			expectEqual(find({ CollisionGroup: "Zones" }), ["Zone"]);
		});

		it("sees only its own WorldRoot (Q17)", () => {
			const { server, workspace, part } = setUp();
			const model = server.create("WorldModel", { Parent: workspace });
			const [inner, outer] = [part({ Parent: model }), part()];
			expectEqual(
				[model.GetPartBoundsInBox(ORIGIN, ROOM), workspace.GetPartBoundsInBox(ORIGIN, ROOM)],
				[[inner], [outer]],
			);
		});

		it("may return Terrain (Q18)", () => {
			const { workspace, params } = setUp({ queriesReturnTerrain: true });
			expectEqual(workspace.GetPartBoundsInBox(ORIGIN, ROOM), [workspace.Terrain]);
			expectEqual(workspace.GetPartBoundsInBox(ORIGIN, ROOM, params({ IncludeInstances: [] })), []);
		});
	});
};
