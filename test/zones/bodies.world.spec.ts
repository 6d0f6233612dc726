import { expectEqual } from "../support/expect";
import { setMeshShape } from "../support/world";
import { atX, createScene, IN, OUT } from "./scene";

export = () => {
	describe("a character is seen", () => {
		it("without a Head", () => {
			const { room, join, expectLog } = createScene();
			room("Z", 0, { detection: "WholeBody" });
			join(IN, { omit: ["Head"], rig: "R6" });
			expectLog("Z +P");
		});

		for (const [piece, seconds] of [
			["Humanoid", 4],
			["HumanoidRootPart", 1],
		] as const) {
			it(`once, when its ${piece} is late`, () => {
				const { world, room, join, expectLog } = createScene();
				room();
				join(IN, { late: { [piece]: seconds } });
				world.run(seconds + 1);
				expectLog("Z +P");
			});
		}

		it("once, when every limb is replaced", () => {
			const { room, join, expectLog } = createScene();
			room("Z", 0, { detection: "WholeBody" });
			const p = join(IN);
			expectLog("Z +P");
			for (const limb of p.character.GetChildren()) {
				if (!limb.IsA("BasePart")) continue;
				const copy = limb.Clone();
				limb.Destroy();
				copy.Parent = p.character;
			}
			expectLog();
			p.character.PivotTo(new CFrame(OUT));
			expectLog("Z -P moved");
		});

		it("whatever the flags on it and on the zone", () => {
			for (const hideZone of [false, true]) {
				for (const shape of [Enum.PartType.Block, Enum.PartType.Ball]) {
					const { server, Zone, cube, watch, join, expectLog } = createScene();
					const physics = server.game.GetService("PhysicsService");
					physics.RegisterCollisionGroup("Ghosts");
					physics.CollisionGroupSetCollidable("Ghosts", "Default", false);
					watch(new Zone(cube(0, { Name: "Z", Shape: shape, CanQuery: !hideZone, CanCollide: false })));
					const p = join(atX(5.8));
					p.root.CollisionGroup = "Ghosts";
					p.root.CanQuery = p.root.CanTouch = false;
					expectLog("Z +P");
					p.teleport(atX(6.2));
					expectLog("Z -P moved");
				}
			}
		});
	});

	describe("detection", () => {
		it("takes the position, the root or any limb", () => {
			const { room, join, expectLog } = createScene();
			for (const detection of ["Point", "Centre", "WholeBody"] as const) room(detection, 0, { detection });
			const p = join(atX(7.1), { rig: "R6" });
			expectLog();
			p.teleport(atX(6.9));
			expectLog("WholeBody +P");
			p.teleport(atX(5.9));
			expectLog("Centre +P");
			p.teleport(atX(4.9));
			expectLog("Point +P");
		});

		it("notices a root that turns on the spot", () => {
			const { room, join, world, expectLog } = createScene();
			room();
			const p = join(atX(5.8));
			expectLog("Z +P");
			world.movePhysically(p.root, CFrame.Angles(0, math.pi / 2, 0).add(atX(5.8)));
			expectLog("Z -P moved");
		});

		it("ignores accessories and tools", () => {
			const { server, room, join, cube, expectLog } = createScene();
			room("Z", 0, { detection: "WholeBody" });
			const p = join(atX(9));
			for (const className of ["Accessory", "Tool"] as const) {
				cube(0, {
					Name: "Handle",
					Size: Vector3.one,
					Parent: server.create(className, { Parent: p.character }),
				});
			}
			expectLog();
		});

		it("notices a limb that grows, from afar", () => {
			const { room, join, expectLog } = createScene();
			room("Z", 0, { detection: "WholeBody" });
			const p = join(OUT);
			expectLog();
			(p.character.FindFirstChild("Head") as BasePart).Size = new Vector3(100, 1, 1);
			expectLog("Z +P");
		});

		it("never streams events when enter and exit differ", () => {
			const { world, room, join, expectLog } = createScene();
			room("A", 0, { enterDetection: "WholeBody", exitDetection: "Centre" });
			const b = room("B");
			b.exitDetection = 1;
			const p = join(atX(6.5), { rig: "R6" });
			world.run(1);
			expectLog("A +P");
			p.teleport(IN);
			expectLog("B +P");
			p.teleport(atX(6.5));
			world.run(1);
			expectLog();
			expect(b.findPlayer(p.player)).to.equal(true);
		});
	});

	describe("exitMargin", () => {
		it("holds a body until it is that far out, and lets nobody in sooner", () => {
			const { room, join, expectLog } = createScene();
			const zone = room("Z", 0, { exitMargin: 20 });
			const p = join(atX(6.2));
			expectLog();
			p.teleport(IN);
			expectLog("Z +P");
			p.teleport(atX(25.9));
			expectLog();
			expectEqual(zone.getPlayers(), [p.player]);
			p.teleport(atX(26.1));
			expectLog("Z -P moved");
			p.teleport(atX(10));
			expectLog();
		});
	});

	describe("sweep", () => {
		it("reports a crossing between two checks, in the order it happened", () => {
			const { room, join, expectLog } = createScene();
			room("A", -20);
			room("Z", 0, { sweep: true });
			room("Unswept", 0);
			room("B", 20);
			const p = join(atX(-20));
			expectLog("A +P");
			p.teleport(atX(20));
			expectLog("A -P moved", "Z +P", "Z -P moved", "B +P");
		});

		it("leaves out near misses, spawns and long jumps", () => {
			const { room, join, expectLog } = createScene();
			room("Z", 0, { sweep: true });
			const p = join(new Vector3(-20, 0, 7));
			expectLog();
			p.teleport(new Vector3(20, 0, 7));
			expectLog();
			p.spawn({ at: atX(-20) });
			expectLog();
			p.teleport(atX(300));
			expectLog();
		});
	});

	describe("a mesh", () => {
		/** A square ring, 20 studs across, with a hole of 12. */
		const createRing = (scene: ReturnType<typeof createScene>, className: "MeshPart" | "UnionOperation") => {
			const { server } = scene;
			const size = new Vector3(20, 10, 20);
			const ring = server.create(className, { Name: "Z", Size: size, Anchored: true, Parent: server.workspace });
			const side = (turn: number) => CFrame.Angles(0, (turn * math.pi) / 2, 0).mul(new CFrame(8, 0, 0));
			setMeshShape(
				ring,
				[0, 1, 2, 3].map((turn) => ({ shape: "Block", cframe: side(turn), size: new Vector3(4, 10, 20) })),
			);
			return ring;
		};

		for (const detection of ["Point", "Centre", "WholeBody"] as const) {
			it(`counts by its true shape, seen by queries or not, with ${detection}`, () => {
				for (const className of ["MeshPart", "UnionOperation"] as const) {
					const scene = createScene();
					const { Zone, watch, join, expectLog } = scene;
					const ring = createRing(scene, className);
					ring.CanQuery = ring.CanCollide = ring.Archivable = className === "MeshPart";
					ring.AddTag("Ring");
					const zone = watch(Zone.fromTag("Ring", { detection, name: "Z" }));
					const p = join(IN);
					expectLog();
					p.teleport(atX(8));
					expectLog("Z +P");
					p.teleport(atX(1));
					expectLog("Z -P moved");
					expectEqual([zone.findPoint(IN), zone.findPoint(atX(8)), zone.zoneParts], [false, true, [ring]]);
					expect(ring.Archivable).to.equal(className === "MeshPart");
				}
			});
		}

		it("gives random points in its true shape", () => {
			const scene = createScene();
			const zone = new scene.Zone(createRing(scene, "MeshPart"));
			for (const _ of $range(1, 50)) {
				const point = zone.getRandomPoint()!;
				expect(math.max(math.abs(point.X), math.abs(point.Z)) > 5.9).to.equal(true);
			}
		});
	});
};
