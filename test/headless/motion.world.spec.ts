import { expectEqual, expectError } from "../support/expect";
import { Switches } from "../support/world";
import { setUp } from "./setup";

const AWAY = new Vector3(50, 0, 0);

/** An anchored base, a rider welded 4 studs above it, and which of a part's signals an action fires. */
function setUpWeld() {
	const scene = setUp();
	const { world, server, part } = scene;
	const model = server.create("Model", { Parent: server.workspace });
	const base = part({ Parent: model });
	const rider = part({ Anchored: false, Position: new Vector3(0, 4, 0) });
	server.create("WeldConstraint", { Part0: base, Part1: rider, Parent: base });
	const signalsOf = (watched: BasePart, action: () => void) => {
		const fired: string[] = [];
		const connection = (watched.Changed as RBXScriptSignal<(key: string) => void>).Connect((key) =>
			fired.push(key),
		);
		action();
		world.step();
		connection.Disconnect();
		return fired;
	};
	return { ...scene, model, base, rider, signalsOf };
}

function setUpTouch(switches?: Partial<Switches>) {
	const scene = setUp(switches);
	const [pad, ball] = [scene.part({ CanCollide: false }), scene.part({ Anchored: false, Position: AWAY })];
	const connection = scene.note(pad.Touched, "touched");
	scene.note(pad.TouchEnded, "ended");
	const roll = (to: Vector3) => {
		scene.world.movePhysically(ball, to);
		scene.world.step();
	};
	return { ...scene, pad, ball, connection, roll };
}

export = () => {
	const ALL = ["CFrame", "Position", "Orientation", "Rotation"];

	describe("a part", () => {
		it("keeps its size within limits, and a Ball's may be made uniform (G1, G4)", () => {
			const { world, part } = setUp();
			expectEqual(part({ Size: new Vector3(0, 1, 5000) }).Size, new Vector3(0.001, 1, 2048));
			const size = new Vector3(2, 4, 6);
			const ball = part({ Shape: Enum.PartType.Ball, Size: size });
			expectEqual(ball.Size, world.switches.ballsStayUniform ? new Vector3(2, 2, 2) : size);
		});

		it("signals a move by how it was moved (P1 to P4)", () => {
			const { world, workspace, model, base, rider, signalsOf } = setUpWeld();
			const bulk = (x: number, mode?: Enum.BulkMoveMode) => () =>
				workspace.BulkMoveTo([base], [new CFrame(x, 0, 0)], mode);
			expectEqual(
				signalsOf(rider, () => world.movePhysically(rider, AWAY)),
				[],
			);
			expectEqual(
				signalsOf(base, () => (base.CFrame = new CFrame(1, 0, 0))),
				ALL,
			);
			expectEqual(
				signalsOf(base, () => model.PivotTo(new CFrame())),
				world.switches.pivotFiresPosition ? ALL : ["CFrame"],
			);
			expectEqual(signalsOf(base, bulk(2)), ALL);
			expectEqual(signalsOf(base, bulk(3, Enum.BulkMoveMode.FireCFrameChanged)), ["CFrame"]);
		});

		it("carries what is welded to it by CFrame, but not by Position (P5, P6)", () => {
			const { world, base, rider, signalsOf } = setUpWeld();
			const fired = signalsOf(rider, () => (base.CFrame = new CFrame(AWAY)));
			expectEqual(
				[rider.Position, fired],
				[new Vector3(50, 4, 0), world.switches.carriedPartsSignal ? ["CFrame"] : []],
			);
			base.Position = Vector3.zero;
			expectEqual(rider.Position, new Vector3(50, 4, 0));
			base.CFrame = new CFrame(1, 0, 0);
			expectEqual(rider.Position, new Vector3(51, 4, 0));
		});

		it("is grounded through a weld to an anchored part (P7)", () => {
			const { base, rider } = setUpWeld();
			expectEqual([rider.IsGrounded(), rider.AssemblyRootPart], [true, base]);
			base.ClearAllChildren();
			expectEqual([rider.IsGrounded(), rider.AssemblyRootPart], [false, rider]);
			rider.Parent = undefined;
			expect(rider.AssemblyRootPart).to.equal(undefined);
		});

		it("is tweened, with a signal at each step or only at some (P6)", () => {
			const { world, server, part, log, note } = setUp();
			const door = part();
			note(door.GetPropertyChangedSignal("CFrame"), "moved");
			server.game
				.GetService("TweenService")
				.Create(door, new TweenInfo(1), { CFrame: new CFrame(AWAY) })
				.Play();
			world.run(0.5);
			expect(door.Position.X).to.be.near(25, 1e-3);
			world.run(1);
			expectEqual([door.Position, log.size()], [AWAY, world.switches.tweensSkipSignals ? 30 : 60]);
		});

		it("holds an attachment, and is bounded with its model", () => {
			const { server, part, model, base } = setUpWeld();
			const attachment = server.create("Attachment", { Position: new Vector3(0, 1, 0), Parent: base });
			part({ Position: new Vector3(10, 0, 0), Parent: model });
			expectEqual([...model.GetBoundingBox()], [new CFrame(5, 0, 0), new Vector3(12, 2, 2)]);
			model.PrimaryPart = base;
			model.PivotTo(new CFrame(AWAY));
			expectEqual([attachment.WorldPosition, model.GetPivot()], [new Vector3(50, 1, 0), new CFrame(AWAY)]);
			base.Destroy();
			expect(model.PrimaryPart).to.equal(undefined);
		});
	});

	describe("a touch", () => {
		it("begins and ends once, on both parts, by physical movement (T1)", () => {
			const { log, note, ball, roll } = setUpTouch();
			note(ball.Touched, "touched");
			for (const to of [Vector3.one, Vector3.zero, AWAY]) roll(to);
			expectEqual(log, ["touched", "touched", "ended"]);
		});

		it("never comes between anchored parts (T1)", () => {
			const { world, part, log } = setUpTouch({ eagerTouches: true });
			part({ Position: AWAY }).CFrame = new CFrame();
			world.step();
			expectEqual(log, []);
		});

		it("needs CanTouch on both, and turning it off disconnects (T2)", () => {
			const { log, note, pad, ball, connection, roll } = setUpTouch();
			ball.CanTouch = false;
			roll(Vector3.zero);
			pad.CanTouch = false;
			expectEqual([log, connection.Connected, pad.GetChildren()], [[], false, []]);
			expectError(() => note(pad.Touched, ""), "CanTouch is false");
		});

		it("needs the TouchInterest (T3)", () => {
			const { log, pad, roll } = setUpTouch();
			pad.FindFirstChild("TouchInterest")!.Destroy();
			roll(Vector3.zero);
			expectEqual(log, []);
		});

		it("can be forged from afar (T5)", () => {
			const { world, log, pad, ball } = setUpTouch();
			world.forgeTouch(pad, ball);
			world.step();
			expectEqual(log, ["touched"]);
		});

		it("may or may not come from a teleport, or end with the part (T7)", () => {
			const { world, log, ball, roll } = setUpTouch();
			world.step();
			ball.CFrame = new CFrame();
			world.step();
			roll(Vector3.one);
			ball.Destroy();
			world.step();
			expectEqual(log, world.switches.eagerTouches ? ["touched", "ended"] : []);
		});
	});
};
