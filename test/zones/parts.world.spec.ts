import type { ZoneOptions } from "@rbxts/zonecast";
import { expectEqual } from "../support/expect";
import { atX, createScene, IN, OUT } from "./scene";

function createPartScene(options?: ZoneOptions) {
	const scene = createScene();
	const part = scene.cube(0, { Name: "Z", CanCollide: false });
	const zone = scene.watch(new scene.Zone(part, options), "part");
	const ball = scene.loose("B", 50, { Shape: Enum.PartType.Ball });
	scene.expectLog();
	return { ...scene, part, zone, ball, roll: (to: Vector3) => scene.world.movePhysically(ball, to) };
}

export = () => {
	describe("a loose part", () => {
		it("is found by its touch, with no query, and is forgotten after it exits", () => {
			const { ZoneController, roll, expectLog, countQueries } = createPartScene();
			const queries = countQueries();
			roll(IN);
			expectLog("Z +B");
			roll(OUT);
			expectLog("Z -B moved");
			expectEqual([countQueries(), ZoneController.getStats().occupants], [queries, 0]);
			roll(IN);
			expectLog("Z +B");
		});

		it("that is judged by its centre enters long after its touch, and again without a new one", () => {
			const { ZoneController, roll, expectLog } = createPartScene({ detection: "Point" });
			roll(atX(5.3));
			expectLog();
			expectLog();
			roll(IN);
			expectLog("Z +B");
			roll(atX(5.3));
			expectLog("Z -B moved");
			expectLog();
			roll(IN);
			expectLog("Z +B");
			roll(atX(5.3));
			expectLog("Z -B moved");
			roll(atX(6));
			expectLog();
			expect(ZoneController.getStats().occupants).to.equal(0);
		});

		it("is waited for when its touch of the next zone comes before its position", () => {
			const { world, Zone, cube, watch, ball, roll, expectLog } = createPartScene({ accuracy: "Precise" });
			const beyond = cube(20, { Name: "Y" });
			watch(new Zone(beyond), "part");
			roll(IN);
			expectLog("Z +B");
			ball.Position = atX(10);
			world.forgeTouch(beyond, ball);
			world.run(0.05);
			// Anchored, it gives no touch of its own.
			ball.Anchored = true;
			ball.Position = atX(20);
			expectLog("Z -B moved", "Y +B");
		});

		it("is found by a frozen zone whose part has gone elsewhere", () => {
			const { zone, part, roll, expectLog } = createPartScene();
			zone.autoUpdate = false;
			part.Position = atX(-200);
			expectLog();
			roll(IN);
			expectLog("Z +B");
		});

		it("is found within an accuracy that has just been raised", () => {
			const { zone, part, roll, expectLog } = createPartScene({ accuracy: "Low" });
			part.CanTouch = false;
			zone.setAccuracy("High");
			roll(IN);
			expectLog("Z +B");
		});

		it("exits when it is destroyed", () => {
			const { ball, roll, expectLog } = createPartScene();
			roll(IN);
			expectLog("Z +B");
			ball.Destroy();
			expectLog("Z -B despawned");
		});

		it("that is already inside is found by one query; anchored parts and the zone's own are not", () => {
			const { Zone, cube, loose, watch, expectLog, countQueries } = createScene();
			loose("B", 0);
			loose("Fixed", 0, { Anchored: true });
			const zone = watch(
				new Zone([cube(0, { Name: "Z", Anchored: false }), cube(1, { Anchored: false })]),
				"part",
			);
			expectLog("Z +B");
			expect(countQueries()).to.equal(1);
			expect(zone.getParts().size()).to.equal(1);
		});

		it("is listed by getParts without a listener only if it is inside", () => {
			const { Zone, cube, loose } = createScene();
			const zone = new Zone(cube());
			const [inside, outside] = [loose("A", 0), loose("B", 7)];
			expectEqual([zone.getParts(), zone.findPart(inside), zone.findPart(outside)], [[inside], true, false]);
		});

		it("gives no event for a forged touch, and is forgotten", () => {
			const { world, ZoneController, part, ball, expectLog } = createPartScene();
			ball.Position = atX(40);
			world.forgeTouch(part, ball);
			expectLog();
			expectLog();
			expect(ZoneController.getStats().occupants).to.equal(0);
		});

		it("enters once for fifty touches in a frame", () => {
			const { world, ZoneController, part, ball, roll, expectLog } = createPartScene();
			roll(IN);
			for (const _ of $range(1, 50)) {
				world.forgeTouch(part, ball);
				world.forgeTouch(part, ball, "TouchEnded");
			}
			expectLog("Z +B");
			expect(ZoneController.getStats().surveys).to.equal(1);
		});

		it("is found when the zone is moved onto it", () => {
			const { part, expectLog } = createPartScene();
			part.Position = OUT;
			expectLog("Z +B");
		});

		it("is found by a zone that cannot be touched", () => {
			const spoilers: ((scene: ReturnType<typeof createPartScene>) => void)[] = [
				({ part }) => (part.CanTouch = false),
				({ zone }) => zone.relocate(),
				({ zone, Zone, watch }) => {
					zone.destroy();
					watch(Zone.fromRegion(CFrame.identity, Vector3.one.mul(10), { name: "Z" }), "part");
				},
			];
			for (const spoil of spoilers) {
				const scene = createPartScene();
				spoil(scene);
				scene.expectLog();
				scene.roll(IN);
				scene.expectLog("Z +B");
			}
		});

		it("is found by touch again when another script turns CanTouch off and on", () => {
			const { part, roll, expectLog, countQueries } = createPartScene();
			part.CanTouch = false;
			part.CanTouch = true;
			expectLog();
			const queries = countQueries();
			roll(IN);
			expectLog("Z +B");
			expect(countQueries()).to.equal(queries);
		});
	});

	describe("CanTouch", () => {
		it("of a zone's part is on until the last part listener of any zone has gone", () => {
			const { Zone, cube, expectLog } = createScene();
			const part = cube(0, { CanTouch: false });
			const connection = new Zone(part).partEntered.Connect(() => {});
			const other = new Zone(part);
			other.observeParts(() => {});
			expectLog();
			connection.Disconnect();
			expect(part.CanTouch).to.equal(true);
			other.destroy();
			expect(part.CanTouch).to.equal(false);
		});

		it("of a zone's part is put back when a handler of that change destroys the zone", () => {
			const { Zone, cube, expectLog } = createScene();
			const part = cube(0, { CanTouch: false });
			const zone = new Zone(part);
			part.GetPropertyChangedSignal("CanTouch").Connect(() => zone.destroy());
			zone.observeParts(() => {});
			expectLog();
			expectEqual([zone.destroyed, part.CanTouch], [true, false]);
		});

		it("of a visitor is left alone by default", () => {
			const { ball, roll, expectLog } = createPartScene();
			roll(IN);
			expectLog("Z +B");
			expect(ball.CanTouch).to.equal(true);
		});

		it("of a visitor comes back after the last of two zones", () => {
			const { Zone, cube, watch, ball, roll, expectLog } = createPartScene({ disableCanTouch: true });
			watch(new Zone(cube(8, { Name: "Y" }), { disableCanTouch: true }), "part");
			roll(IN);
			expectLog("Z +B");
			expect(ball.CanTouch).to.equal(false);
			roll(atX(4));
			expectLog("Y +B");
			roll(atX(10));
			expectLog("Z -B moved");
			expect(ball.CanTouch).to.equal(false);
			roll(OUT);
			expectLog("Y -B moved");
			expect(ball.CanTouch).to.equal(true);
		});

		it("of a visitor comes back when the zone is destroyed", () => {
			const { zone, ball, roll, expectLog } = createPartScene({ disableCanTouch: true });
			roll(IN);
			expectLog("Z +B");
			zone.destroy();
			expect(ball.CanTouch).to.equal(true);
			expectLog("Z -B destroyed");
		});

		it("of seats, characters, tools and parts with listeners is left alone", () => {
			const { server, world, loose, join, log } = createPartScene({ disableCanTouch: true });
			const listened = loose("Listened", 50);
			listened.Touched.Connect(() => {});
			const parts = [
				server.create("Seat", { CFrame: new CFrame(OUT), Parent: server.workspace }),
				loose("Handle", 50, { Parent: server.create("Tool", { Parent: server.workspace }) }),
				join(OUT).root,
				listened,
			];
			for (const part of parts) world.movePhysically(part, IN);
			world.run(0.2);
			for (const part of parts)
				expectEqual([log.includes(`Z +${part.Name}`), part.CanTouch], [true, true], part.Name);
		});
	});
};
