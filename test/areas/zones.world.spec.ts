import { expectEqual } from "../support/expect";
import { at, Guest, Scene } from "./scene";

function walker(scene: Scene, name: string, x: number, ...areas: string[]): Guest {
	const guest = scene.join(name, ...areas);
	guest.participant.spawn({ at: at(x) });
	return guest;
}

export = () => {
	it("tells every listener of an enter before the exit that one of them causes", () => {
		const scene = new Scene();
		const { server } = scene;
		const log: string[] = [];
		const listen = () => server.playerEntered.Connect(() => log.push("entered"));
		listen();
		server.playerEntered.Connect((player, area) => server.removeFromArea(player, area));
		listen();
		server.playerExited.Connect(() => log.push("exited"));
		scene.join("A", "vault");
		scene.settle();
		expectEqual(log, ["entered", "entered", "exited"]);
	});

	it("gives the dungeon to the player who walks into its zone, until the binding is undone", () => {
		const scene = new Scene();
		const undo = scene.server.bindZone(scene.cube(0), 5);
		scene.monster(5);
		const [hero, idler] = [walker(scene, "A", 20), walker(scene, "B", 50)];
		scene.world.run(hero.participant.walkTo(Vector3.zero) + 0.2);
		expectEqual([hero.take(), idler.take()], [["+Monster 1"], []]);
		undo();
		scene.settle();
		expectEqual([hero.take(), hero.net.getAreas()], [["-Monster 1"], []]);
	});

	it("counts membership by zone and by hand apart", () => {
		const scene = new Scene();
		const zone = scene.cube(0);
		scene.server.bindZone(zone, "room");
		scene.server.bindZone(scene.cube(4), "room");
		const [kept, standing] = [walker(scene, "A", 0, "room"), walker(scene, "B", 2)];
		scene.world.run(0.2);
		kept.participant.teleport(at(50));
		scene.server.removeFromArea(standing.player, "room");
		zone.destroy();
		scene.world.run(0.2);
		expectEqual([kept.net.getAreas(), standing.net.getAreas()], [["room"], ["room"]]);
	});

	it("gives each party its own area in one room, and asks again while they stand still", () => {
		const scene = new Scene();
		const parties = new Map([
			["A", "red"],
			["B", "blue"],
		]);
		scene.server.bindZone(scene.cube(0), (player) => parties.get(player.Name));
		const guests = [walker(scene, "A", 0), walker(scene, "B", 0), walker(scene, "C", 0)];
		scene.world.run(0.3);
		expectEqual(
			guests.map((guest) => guest.net.getAreas()),
			[["red"], ["blue"], []],
		);
		parties.set("A", "blue").set("C", "red").delete("B");
		scene.world.run(0.3);
		expectEqual(
			guests.map((guest) => guest.net.getAreas()),
			[["blue"], [], ["red"]],
		);
	});

	it("gives no area to a player for whom the function throws, yields or returns nonsense", () => {
		const scene = new Scene();
		scene.server.bindZone(scene.cube(0), ({ Name }) => {
			if (Name === "Throws") error("no party");
			if (Name === "Yields") scene.wait(0.01);
			return Name === "Nonsense" ? 0 / 0 : 1;
		});
		for (const name of ["Throws", "Yields", "Nonsense", "Fine"]) walker(scene, name, 0);
		scene.world.run(0.3);
		expectEqual(
			scene.server.getPlayers(1).map(({ Name }) => Name),
			["Fine"],
		);
		const problems = scene.world
			.takeErrors()
			.map(({ message }) => message)
			.join();
		for (const part of ["no party", "must not yield", "must return an area id"])
			expect(problems.find(part)[0]).to.be.ok();
	});

	it("keeps the team area through a respawn, while zone areas follow the new body", () => {
		const scene = new Scene();
		scene.server.bindZone(scene.cube(0), "dungeon");
		scene.server.bindZone(scene.cube(50), "town");
		const guest = walker(scene, "A", 0, "team");
		scene.world.run(0.3);
		expectEqual(guest.net.getAreas(), ["team", "dungeon"]);
		guest.participant.spawn({ at: at(50) });
		scene.world.run(0.3);
		expectEqual(guest.net.getAreas(), ["team", "town"]);
	});

	it("puts a followZones object in the fixed areas of the zones that it stands in", () => {
		const scene = new Scene();
		scene.server.bindZone(scene.cube(0), 1);
		scene.server.bindZone(scene.cube(50), 2);
		scene.server.bindZone(scene.cube(50), () => 3);
		const rock = scene.server.instantiate("Rock", { followZones: true, areas: [9] });
		expectEqual(rock.getAreas(), [9, 1]);
		rock.setCFrame(at(50));
		scene.world.run(0.2);
		expectEqual(rock.getAreas(), [9, 2]);
		rock.destroy();
		scene.world.run(0.2);
		expectEqual(scene.server.getObjects(2), []);
	});

	it("keeps a followZones object that outlives clearArea in the area of the zone that it stands in", () => {
		const scene = new Scene();
		scene.server.bindZone(scene.cube(0), 5);
		const rock = scene.server.instantiate("Rock", { areas: [1], followZones: true });
		scene.world.run(0.2);
		scene.server.clearArea(5);
		scene.world.run(0.2);
		expectEqual(rock.getAreas(), [1, 5]);
	});

	it("follows an object that moves on every frame, and forgets it for the one made after it", () => {
		const scene = new Scene();
		scene.server.bindZone(scene.cube(30), 5);
		const rock = scene.server.instantiate("Rock", { areas: [1], followZones: true });
		for (const x of $range(1, 33)) {
			rock.setCFrame(at(x));
			scene.world.step();
		}
		expectEqual(rock.getAreas(), [1, 5]);
		scene.world.run(0.6);
		const { checks } = scene.zonecast.ZoneController.getStats();
		scene.world.run(0.5);
		expectEqual(scene.zonecast.ZoneController.getStats().checks, checks, "at rest");
		rock.destroy();
		scene.world.run(0.2);
		const plain = scene.server.instantiate("Rock", { cframe: at(30) });
		plain.setCFrame(at(31));
		scene.world.run(0.2);
		expectEqual([plain.getAreas(), scene.zonecast.ZoneController.getStats().occupants], [[], 0]);
	});

	it("gives a followsOwner object its owner's zone areas but no team area, and destroys it with the owner", () => {
		const scene = new Scene();
		scene.server.bindZone(scene.cube(0), "dungeon");
		const [owner, mate] = [walker(scene, "A", 0, "team"), walker(scene, "B", 50, "team")];
		const pet = scene.server.instantiate("Rock", { owner: owner.player, followsOwner: true });
		const kart = scene.kart(owner, "team");
		scene.world.run(0.3);
		expectEqual([pet.getAreas(), mate.sees(pet)], [["dungeon"], false]);
		owner.participant.teleport(at(50));
		scene.world.run(0.3);
		expectEqual([pet.getAreas(), owner.sees(pet)], [[], true]);
		owner.participant.leave();
		scene.settle();
		expectEqual(
			[pet.destroyed, kart.destroyed, kart.owner === undefined, mate.copy(kart).owner === undefined],
			[true, false, true, true],
		);
	});

	it("lets a zone track a network object, until it is destroyed", () => {
		const scene = new Scene();
		const zone = scene.cube(0);
		const log: string[] = [];
		zone.itemEntered.Connect(() => log.push("in"));
		zone.itemExited.Connect(() => log.push("out"));
		const monster = scene.monster();
		zone.trackItem(monster);
		scene.world.run(0.2);
		monster.destroy();
		scene.world.run(0.2);
		expectEqual(log, ["in", "out"]);
	});
};
