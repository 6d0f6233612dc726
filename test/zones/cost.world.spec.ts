import { expectEqual, isCollected } from "../support/expect";
import { overlaps, PeerView } from "../support/world";
import { randomPose } from "./random";
import { atX, createScene, IN, OUT } from "./scene";

/** A cube that is a mesh. Distance cannot tell who is inside one, so the engine has to. */
function meshOn(server: PeerView, x: number, size = Vector3.one.mul(10)) {
	const properties = { Name: "Z", Size: size, CFrame: new CFrame(x, 0, 0), Anchored: true, Parent: server.workspace };
	return server.create("MeshPart", properties);
}

export = () => {
	describe("the engine's work", () => {
		it("is nothing on import", () => {
			const { world, server, Zone, cube } = createScene();
			expect(server.counters.connections).to.equal(0);
			new Zone(cube());
			expect(world.isIdle()).to.equal(true);
		});

		it("has no query for a walker far from any surface, and one read for a check", () => {
			const { world, server, Zone, ZoneController, cube, watch, join, expectLog, countQueries } = createScene();
			for (const shape of Enum.PartType.GetEnumItems()) {
				const size = Vector3.one.mul(200);
				watch(new Zone(cube(0, { Name: "Z", Shape: shape, Size: size, CFrame: new CFrame(-20, 60, 0) })));
			}
			const p = join(IN);
			expectLog("Z +P", "Z +P", "Z +P", "Z +P", "Z +P");
			const [reads, before] = [server.counters.propertyReads, ZoneController.getStats()];
			world.run(p.walkTo(atX(16)));
			const after = ZoneController.getStats();
			expectEqual([countQueries(), after.checks - before.checks], [0, 10]);
			expect(server.counters.propertyReads - reads).to.equal(10);
			expect(after.surveys - before.surveys <= 2).to.equal(true);
		});

		it("has whitelists that do not grow with the number of zones", () => {
			const entries = [10, 1000].map((count) => {
				const { server, Zone, watch, join, expectLog } = createScene();
				for (const index of $range(0, count - 1)) watch(new Zone(meshOn(server, index * 20)));
				join(IN);
				expectLog("Z +P");
				return server.counters.filterEntriesQueried;
			});
			expectEqual(entries, [2, 2]);
		});

		it("is a query for the zone when a crowd stands around a small one, and for each player around a large one", () => {
			const queries = [2, 100].map((height) => {
				const { world, server, Zone, watch, join, log } = createScene();
				watch(new Zone(meshOn(server, 0, new Vector3(10, height, 10)), { accuracy: "Precise" }));
				for (const index of $range(1, 30)) join(atX(index / 10), { rig: "R6" }, `P${index}`);
				world.step();
				expect(log.size()).to.equal(30);
				return server.counters.boxQueries;
			});
			expectEqual(queries, [1, 30]);
		});

		it("has no more queries for a body that stands still", () => {
			const { world, server, Zone, watch, join, expectLog, countQueries } = createScene();
			watch(new Zone(meshOn(server, 0)));
			join(IN);
			expectLog("Z +P");
			world.run(1);
			expect(countQueries()).to.equal(2);
		});

		it("has no query for a root across a face, and only box queries for blocks that meet edge to edge", () => {
			const { room, join, expectLog, countQueries, server } = createScene();
			const zone = room();
			const p = join(atX(5.8));
			expectLog("Z +P");
			p.teleport(atX(6.2));
			expectLog("Z -P moved");
			expect(countQueries()).to.equal(0);
			const random = new Random(1);
			for (const _ of $range(1, 200)) {
				p.teleport(randomPose(random, 0.3).add(new Vector3(5.7, 0, 5.7)));
				const inside = zone.findPlayer(p.player);
				expect(overlaps(p.root, zone.zoneParts[0], inside ? 0.01 : -0.01)).to.equal(inside);
			}
			expectEqual([server.counters.boxQueries > 0, server.counters.partQueries], [true, 0]);
		});

		it("allocates nothing in steps with no event and no query", () => {
			const { world, Zone, ZoneController, cube, loose } = createScene();
			ZoneController.setAutoStep(false);
			for (const shape of Enum.PartType.GetEnumItems()) {
				const part = cube(0, { Shape: shape, Size: Vector3.one.mul(200), CFrame: new CFrame(-20, 60, 0) });
				new Zone(part, { filter: shape === Enum.PartType.Ball ? () => true : undefined }).observeItems(
					() => {},
				);
			}
			const walkers = [0, 90, 300].map((x) => ({ Position: atX(x) }));
			for (const item of [...walkers, loose("I", 0)]) ZoneController.trackItem(item);
			const walk = (frames: number) => {
				for (const frame of $range(1, frames)) {
					for (const walker of walkers)
						walker.Position = walker.Position.add(Vector3.zAxis.mul(frame % 40 < 20 ? 0.5 : -0.5));
					ZoneController.step(1 / 60);
				}
			};
			world.step();
			walk(80);
			const before = gcinfo();
			walk(8000);
			expect(math.abs(gcinfo() - before) <= 1).to.equal(true);
		});

		it("wakes only those near a zone that appears or moves", () => {
			const { ZoneController, room, join, expectLog } = createScene();
			room("Z", 5000);
			for (const index of $range(1, 20)) join(atX(index * 200), { rig: "R6" }, `P${index}`);
			expectLog();
			const before = ZoneController.getStats().surveys;
			const part = room("Y", 200).zoneParts[0];
			expectLog("Y +P1");
			part.Position = atX(-500);
			expectLog("Y -P1 moved");
			expect(ZoneController.getStats().surveys - before).to.equal(2);
		});

		it("is spread evenly over the frames of an interval", () => {
			const { world, Zone, ZoneController, cube } = createScene();
			new Zone(cube()).itemEntered.Connect(() => {});
			for (const _ of $range(1, 3000)) ZoneController.trackItem({ Position: OUT });
			world.step();
			for (const _ of $range(1, 12)) {
				const before = ZoneController.getStats().checks;
				world.step();
				expect(ZoneController.getStats().checks - before).to.be.near(500, 64);
			}
		});

		it("runs on one Heartbeat connection, and on none once the last listener has gone", () => {
			const { server, Zone, cube, join, expectLog } = createScene();
			join(IN);
			const zone = new Zone(cube());
			const idle = server.counters.connections;
			const connections = [zone.playerEntered, zone.itemExited, zone.partEntered, zone.updated, zone.emptied].map(
				(event) => event.Connect(() => {}),
			);
			const stop = zone.observePlayers(() => {});
			expectLog();
			for (const connection of connections) {
				expect(server.countHeartbeatConnections()).to.equal(1);
				connection.Disconnect();
			}
			stop();
			expectEqual([server.countHeartbeatConnections(), server.counters.connections], [0, idle]);
		});
	});

	describe("accuracy", () => {
		for (const [accuracy, seconds] of [
			["Low", 1],
			["Medium", 0.5],
			["High", 0.1],
			["Precise", 0],
		] as const) {
			it(`${accuracy} notices a change within ${seconds} s at any frame rate, beside a slower zone`, () => {
				for (const frame of [1 / 24, 1 / 60, 1 / 144]) {
					const { world, room, join, log } = createScene();
					room("Slow", 500, { accuracy: "Low" });
					room("Z", 0, { accuracy });
					const p = join(OUT, { rig: "R6" });
					for (const trial of $range(1, 7)) {
						world.run(trial * frame, frame);
						p.teleport(trial % 2 === 1 ? IN : OUT);
						world.run(math.max(1, math.floor(seconds / frame + 1e-6)) * frame, frame);
						expect(log.size()).to.equal(trial);
					}
				}
			});
		}

		it("counts manual steps when auto stepping is off", () => {
			const { server, ZoneController, room, join, expectLog } = createScene();
			ZoneController.setAutoStep(false);
			room();
			join(IN);
			expectLog();
			expect(server.countHeartbeatConnections()).to.equal(0);
			ZoneController.step(0.1);
			expectLog("Z +P");
		});
	});

	describe("nothing is kept", () => {
		it("of 1,000 respawns", () => {
			const { world, server, room, join, log } = createScene();
			room("Z", 0, { detection: "WholeBody" });
			const p = join(IN, { rig: "R6" });
			const respawn = () => {
				const old = p.character;
				p.spawn();
				world.step();
				return old;
			};
			respawn();
			const connections = server.counters.connections;
			for (const _ of $range(2, 1000)) respawn();
			expectEqual([server.counters.connections, log.size()], [connections, 1999]);
			expect(isCollected(respawn)).to.equal(true);
		});

		it("of 1,000 zones made and destroyed", () => {
			const { world, server, Zone, cube, room, join } = createScene();
			room("Stays", 100);
			join(atX(4));
			const part = cube(0, { CanTouch: false });
			world.step();
			const { connections, instances } = server.counters;
			const cycle = () => {
				const zone = new Zone(part);
				zone.playerEntered.Connect(() => {});
				zone.updated.Connect(() => {});
				zone.observeItems(() => {});
				zone.trackItem(part);
				zone.bindToGroup("rooms");
				world.step();
				zone.destroy();
				return zone;
			};
			for (const _ of $range(1, 1000)) cycle();
			expect(
				isCollected(() => {
					const zone = cycle();
					world.run(0.2);
					return zone;
				}),
			).to.equal(true);
			expectEqual([server.counters.connections, server.counters.instances], [connections, instances]);
		});

		it("of destroyed objects, even while nothing listens", () => {
			const { ZoneController } = createScene();
			const track = () => {
				const object = {
					destroyed: false,
					getCFrame() {
						return CFrame.identity;
					},
				};
				ZoneController.trackItem(object);
				object.destroyed = true;
				return object;
			};
			expect(
				isCollected(() => {
					const first = track();
					for (const _ of $range(1, 100)) track();
					return first;
				}),
			).to.equal(true);
		});
	});
};
