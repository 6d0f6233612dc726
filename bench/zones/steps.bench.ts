//!optimize 2
// The cost of a frame, beside the other libraries.
import type { Counters, World } from "../../build/headless";
import { clock, Context, Figures, sampled, Target, time, Workload } from "../harness";
import { Contender, Library, positionsOnly, quickZone, zonecast, zonePlus } from "./libraries";
import { FRAME, Ground } from "./map";

const OWN = "µs a frame";
const PRICED = "µs with queries priced";
const QUERIES = "queries a frame";
const FRAMES_A_SAMPLE = 6;
const CHURN = 10;

interface Scene {
	readonly zones: number;
	readonly occupants: number;
	readonly rate: number;
	readonly players?: true;
	readonly motion?: "teleports" | "movingZones" | "churn";
}

/** What Roblox would charge for the queries, in seconds, by the desktop figures in docs/engine.md (Q20, Q21). */
function price(counts: Counters): number {
	const queries =
		(counts.boxQueries + counts.radiusQueries) * 240 + counts.partQueries * 1300 + counts.partsFound * 135;
	return (queries + counts.filterEntriesQueried * 8 + counts.filterEntriesAssigned * 17) * 1e-9;
}

function difference(after: Counters, before: Counters): Counters {
	const counts = table.clone(after);
	for (const [name, value] of pairs(before)) counts[name] -= value;
	return counts;
}

function measure(scene: Scene, contender: Contender, context: Context): Figures {
	const world = context.createWorld();
	const { server } = world;
	const ground = new Ground(world, context.random, scene.zones);
	const parts = ground.zoneParts(scene.zones);
	const bodies = scene.players ? ground.players(scene.occupants) : ground.walkers(scene.occupants);
	const moving = scene.motion === "movingZones" ? parts.filter((_, index) => index % 5 === 0) : [];
	const spare = scene.motion === "churn" ? ground.zoneParts(CHURN * 60) : [];
	const idleFrame = sampled(() => time(() => world.step()));
	const idleTimer = sampled(() => time(() => {}, server), 1001);

	let events = 0;
	const items = scene.players ? undefined : bodies;
	const library = contender({ world, context, rate: scene.rate, items, listener: () => (events += 1) });
	parts.forEach((part, index) => library.addZone(part, moving.size() > 0 && index % 5 === 0 ? "moves" : "never"));

	const walk = ground.walk(bodies);
	const moveZones = ground.wander(moving, (part, to) => (part.CFrame = to));
	const brief = new Array<() => void>();
	let made = 0;
	const churn = () => {
		for (const _ of $range(1, CHURN)) {
			brief[made % (CHURN * 10)]?.();
			brief[made % (CHURN * 10)] = library.addZone(spare[made % spare.size()], "briefly");
			made += 1;
		}
	};
	const { step } = library;
	const advance = step === undefined ? () => world.step() : () => step(FRAME);
	let frames = 0;
	let reads = 0;
	const frame = () => {
		if (scene.motion === "teleports") for (const body of bodies) world.movePhysically(body, ground.spot());
		else walk();
		moveZones();
		const { propertyReads } = server.counters;
		let seconds = time(advance, server) - (step === undefined ? idleFrame : idleTimer);
		if (spare.size() > 0) seconds += time(churn, server);
		reads += server.counters.propertyReads - propertyReads;
		if (step !== undefined) world.step();
		frames += 1;
		return seconds;
	};

	for (const _ of $range(1, 12)) frame();
	const before = table.clone(server.counters);
	[events, frames, reads] = [0, 0, 0];
	const seconds = sampled(
		() => {
			let sum = 0;
			for (const _ of $range(1, FRAMES_A_SAMPLE)) sum += frame();
			return sum / FRAMES_A_SAMPLE;
		},
		scene.occupants < 100 ? 301 : 41,
		6,
	);
	const counts = difference(server.counters, before);
	const figures: Figures = {
		[OWN]: seconds * 1e6,
		[PRICED]: (seconds + price(counts) / frames) * 1e6,
		[QUERIES]: (counts.boxQueries + counts.radiusQueries + counts.partQueries) / frames,
		"entries a frame": counts.filterEntriesQueried / frames,
		"reads a frame": reads / frames,
		"events a second": events / frames / FRAME,
	};
	if (contender !== positionsOnly && scene.motion === undefined) {
		figures["worst delay, ms"] = worstDelay(world, library, bodies[0], () => events) * 1000;
	}
	return figures;
}

/** With everyone else standing still, how long a jump into a zone or out of it goes unreported. */
function worstDelay(world: World, library: Library, body: BasePart, countEvents: () => number): number {
	const { server } = world;
	const inside = new Vector3(0, 500, 0);
	const size = Vector3.one.mul(10);
	library.addZone(
		server.create("Part", { Size: size, CFrame: new CFrame(inside), Anchored: true, Parent: server.workspace }),
		"never",
	);
	const frame = () => {
		library.step?.(FRAME);
		world.step();
	};
	world.movePhysically(body, inside.mul(2));
	for (const _ of $range(1, 14)) frame();
	const deadline = clock() + 4;
	let worst = 0;
	for (const trial of $range(1, 14)) {
		const seen = countEvents();
		world.movePhysically(body, inside.mul(2 - (trial % 2)));
		let waited = 0;
		while (countEvents() === seen) {
			assert(++waited < 120, "the jump was never reported");
			frame();
		}
		worst = math.max(worst, waited);
		if (clock() > deadline) break;
		for (const _ of $range(1, trial % 7)) frame();
	}
	return worst * FRAME;
}

function workload(id: string, title: string, scene: Scene): Workload {
	const entry = (name: string, contender: Contender) =>
		[name, (context: Context) => measure(scene, contender, context)] as const;
	const contenders = [
		entry("Zonecast Point", zonecast("Point")),
		entry("Zonecast Centre", zonecast("Centre")),
		entry("QuickZone", quickZone),
	];
	const targets: Target[] = [
		{ figure: PRICED, of: "QuickZone", over: "Zonecast Point", atLeast: scene.motion === undefined ? 5 : 2 },
		{ figure: PRICED, of: "QuickZone", over: "Zonecast Centre", atLeast: 2 },
	];
	if (scene.motion === undefined) {
		contenders.push(entry("Positions only", positionsOnly));
		// ZonePlus takes minutes to make 10,000 zones, so it runs that world at one rate only.
		if (scene.zones < 10000 || scene.rate === 60) contenders.push(entry("ZonePlus", zonePlus));
		targets.push(
			{ figure: OWN, of: "Zonecast Point", over: "Positions only", atMost: 3 },
			{ figure: PRICED, of: "ZonePlus", over: "Zonecast Centre", atLeast: 10 },
			{ figure: QUERIES, of: "Zonecast Centre", over: "ZonePlus", atMost: 0.1 },
		);
	}
	return { id: `zones/${id}`, title: `${title}, ${scene.rate} Hz`, contenders, targets };
}

const workloads = new Array<Workload>();
// 60 Hz is the rate of QuickZone's own benchmark, and 10 Hz is the default accuracy.
for (const rate of [60, 10]) {
	workloads.push(
		workload(`walk/${rate}/zones`, "10,000 zones, 500 walkers", { zones: 10000, occupants: 500, rate }),
		workload(`walk/${rate}/walkers`, "100 zones, 2,000 walkers", { zones: 100, occupants: 2000, rate }),
		workload(`walk/${rate}/players`, "50 zones, 30 players", { zones: 50, occupants: 30, rate, players: true }),
	);
}
const busy = { zones: 1000, occupants: 500, rate: 60 };
workloads.push(
	workload("change/teleports", "1,000 zones, 500 teleport at each check", { ...busy, motion: "teleports" }),
	workload("change/moving", "200 of 1,000 zones move, 500 walkers", { ...busy, motion: "movingZones" }),
	workload("change/churn", "10 of 1,000 zones replaced a frame, 500 walkers", { ...busy, motion: "churn" }),
);

export = workloads;
