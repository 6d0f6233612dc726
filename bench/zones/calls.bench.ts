//!optimize 2
// Each public call, and each awkward kind of map, at a usual size and at ten times that.
import type { AnyZone, ZoneOptions } from "@rbxts/zonecast";
import { Context, perCall, sampled, scaling, time, zonecastOf } from "../harness";
import { FRAME, Ground } from "./map";

const ignore = () => {};

function createMap(context: Context, zoneCount: number, options?: ZoneOptions) {
	const world = context.createWorld();
	const { server } = world;
	const { Zone, ZoneController } = zonecastOf(server);
	ZoneController.setAutoStep(false);
	const ground = new Ground(world, context.random, math.max(zoneCount, 1));
	const zones: AnyZone[] = ground.zoneParts(zoneCount).map((part) => new Zone(part, options));
	const spots = table.create(512, 0).map(() => ground.spot());
	return {
		world,
		server,
		Zone,
		ZoneController,
		ground,
		zones,
		zoneAt: (index: number) => zones[index % zones.size()],
		spotAt: (index: number) => spots[index % spots.size()],
		cube: (position: Vector3, size: number, parent: Instance = server.workspace) =>
			server.create("Part", {
				CFrame: new CFrame(position),
				Size: Vector3.one.mul(size),
				Anchored: true,
				Parent: parent,
			}),
		/** Median seconds for the steps of one interval, with `move` before each frame. */
		interval: (move: () => void) =>
			sampled(() => {
				let seconds = 0;
				for (const _ of $range(1, 6)) {
					move();
					world.step();
					seconds += time(() => ZoneController.step(FRAME), server);
				}
				return seconds;
			}, 21),
	};
}

type ZoneMap = ReturnType<typeof createMap>;

/** One zone of 4-stud cubes, laid out as a square floor. */
function createTiles(context: Context, count: number) {
	const map = createMap(context, 0);
	const folder = map.server.create("Folder", { Parent: map.server.workspace });
	const side = math.ceil(math.sqrt(count));
	for (const index of $range(0, count - 1)) {
		map.cube(new Vector3((index % side) - side / 2, 0.75, index.idiv(side) - side / 2).mul(4), 4, folder);
	}
	return { ...map, folder, tiled: new Ground(map.world, context.random, ((side * 4) / 50) ** 2) };
}

function walkersAmong(map: ZoneMap, ground: Ground, count: number): number {
	const walkers = ground.walkers(count);
	for (const walker of walkers) map.ZoneController.trackItem(walker);
	for (const zone of map.ZoneController.getZones()) zone.itemEntered.Connect(ignore);
	return map.interval(ground.walk(walkers));
}

function onMap(id: string, prepare: (map: ZoneMap) => (index: number) => void) {
	return scaling(`zones/${id}`, `${id}, by zones on the map`, 1000, "constant", (size, context) => {
		const map = createMap(context, size);
		return perCall(500, prepare(map), map.server);
	});
}

function onTiles(id: string, growth: "constant" | "linear", call: (zone: AnyZone, spot: Vector3) => void) {
	return scaling(`zones/tiles/${id}`, `${id}, by parts in the zone`, 500, growth, (size, context) => {
		const { Zone, folder, tiled, server } = createTiles(context, size);
		const zone = new Zone(folder);
		const spots = table.create(64, 0).map(() => tiled.spot());
		return perCall(1000, (index) => call(zone, spots[index % 64]), server);
	});
}

function crowd(id: string, options: ZoneOptions) {
	return scaling(
		`zones/${id}`,
		`An interval with ${id}, by players among 100 zones`,
		30,
		"linear",
		(size, context) => {
			const map = createMap(context, 100, options);
			for (const zone of map.zones) zone.playerEntered.Connect(ignore);
			return map.interval(map.ground.walk(map.ground.players(size)));
		},
	);
}

export = [
	onMap(
		"findPoint",
		({ zoneAt, spotAt }) =>
			(index) =>
				zoneAt(index).findPoint(spotAt(index)),
	),
	onMap(
		"distanceTo",
		({ zoneAt, spotAt }) =>
			(index) =>
				zoneAt(index).distanceTo(spotAt(index)),
	),
	onMap(
		"getRandomPoint",
		({ zoneAt }) =>
			(index) =>
				zoneAt(index % 500).getRandomPoint(),
	),
	onMap(
		"getZonesAt",
		({ ZoneController, spotAt }) =>
			(index) =>
				ZoneController.getZonesAt(spotAt(index)),
	),
	onMap("findPlayer", ({ world, zones }) => {
		const { player } = world.join("P", { at: zones[0].getRandomPoint(), client: false });
		return () => zones[0].findPlayer(player);
	}),
	onMap("findItem", ({ ground, zoneAt }) => {
		const [item] = ground.walkers(1);
		return (index) => zoneAt(index % 500).findItem(item);
	}),
	onMap("getTouchingZones", ({ ground, ZoneController }) => {
		const items = ground.walkers(100);
		return (index) => ZoneController.getTouchingZones(items[index % 100]);
	}),
	onMap("trackItem", ({ ground, zones }) => {
		const [item] = ground.walkers(1);
		zones[0].itemEntered.Connect(ignore);
		return (index) => (index % 2 === 0 ? zones[0].trackItem(item) : zones[0].untrackItem(item));
	}),
	onMap("setCFrame", ({ Zone, spotAt }) => {
		const zone = Zone.fromRegion(CFrame.identity, Vector3.one.mul(20));
		zone.itemEntered.Connect(ignore);
		return (index) => zone.setCFrame(new CFrame(spotAt(index)));
	}),
	onMap("setEnabled", ({ zones }) => {
		for (const zone of zones) zone.itemEntered.Connect(ignore);
		return (index) => zones[index.idiv(2) % 500].setEnabled(index % 2 === 1);
	}),
	onMap("bindToGroup", ({ zones }) => {
		for (const zone of zones) zone.itemEntered.Connect(ignore);
		for (const zone of zones) zone.bindToGroup("rooms");
		return (index) => (index % 2 === 0 ? zones[0].unbindFromGroup() : zones[0].bindToGroup("rooms"));
	}),

	scaling("zones/getPlayers", "getPlayers with no listener, by players", 30, "linear", (size, context) => {
		const { ground, zoneAt, server } = createMap(context, 100);
		ground.players(size);
		return perCall(20, (index) => zoneAt(index).getPlayers(), server);
	}),
	scaling("zones/getItems", "getItems, by items", 200, "linear", (size, context) => {
		const { ground, zoneAt, server, ZoneController } = createMap(context, 100);
		for (const item of ground.walkers(size)) ZoneController.trackItem(item);
		return perCall(20, (index) => zoneAt(index).getItems(), server);
	}),
	scaling("zones/getParts", "getParts, by loose parts among 100 zones", 200, "linear", (size, context) => {
		const { ground, zoneAt, server } = createMap(context, 100);
		ground.walkers(size);
		return perCall(100, (index) => zoneAt(index).getParts(), server);
	}),

	crowd("WholeBody", { detection: "WholeBody" }),
	crowd("sweep", { sweep: true }),
	crowd("exitMargin", { exitMargin: 4 }),
	crowd("filter", { filter: () => true }),
	scaling("zones/parts", "An interval, by loose parts among 100 zones", 100, "linear", (size, context) => {
		const { ground, zones, interval } = createMap(context, 100);
		for (const zone of zones) zone.partEntered.Connect(ignore);
		return interval(ground.walk(ground.walkers(size)));
	}),

	onTiles("findPoint", "constant", (zone, spot) => zone.findPoint(spot)),
	onTiles("getRandomPoint", "constant", (zone) => zone.getRandomPoint()),
	onTiles("distanceTo", "linear", (zone, spot) => zone.distanceTo(spot.add(Vector3.yAxis.mul(100)))),
	scaling("zones/tiles/build", "Making and destroying a zone, by its parts", 500, "linear", (size, context) => {
		const { Zone, folder } = createTiles(context, size);
		return perCall(1, () => new Zone(folder).destroy());
	}),
	scaling(
		"zones/tiles/walk",
		"An interval with 100 walkers in a zone, by its parts",
		500,
		"constant",
		(size, context) => {
			const map = createTiles(context, size);
			new map.Zone(map.folder);
			return walkersAmong(map, map.tiled, 100);
		},
	),
	scaling(
		"zones/tower",
		"An interval with 100 walkers, by zones stacked above them",
		100,
		"constant",
		(size, context) => {
			const map = createMap(context, 0);
			for (const floor of $range(0, size - 1))
				map.Zone.fromRegion(new CFrame(0, floor * 12 + 5, 0), new Vector3(40, 12, 40));
			return walkersAmong(map, map.ground, 100);
		},
	),
	scaling("zones/pile", "An interval with 10 walkers, by zones on one spot", 100, "linear", (size, context) => {
		const map = createMap(context, 0);
		for (const _ of $range(1, size)) new map.Zone(map.cube(Vector3.zero, context.random.NextNumber(20, 30)));
		return walkersAmong(map, map.ground, 10);
	}),
];
