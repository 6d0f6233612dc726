//!optimize 2
// The time and memory that making zones takes, with their listeners, up to the end of the first frame.
import { Context, Figures, Target, time, Workload } from "../harness";
import { Contender, quickZone, zonecast, zonePlus } from "./libraries";
import { FRAME, Ground } from "./map";

const TIME = "µs a zone";
const MEMORY = "bytes a zone";

/** The heap in bytes, at its lowest over two collections. Luau cannot be told to collect. */
function liveBytes(): number {
	let lowest = math.huge;
	for (const _ of $range(1, 3)) {
		const marker = new WeakSet<object>();
		coroutine.wrap(() => {
			marker.add({});
		})();
		while (!marker.isEmpty()) {
			buffer.create(4096);
			lowest = math.min(lowest, gcinfo());
		}
	}
	return lowest * 1024;
}

function build(count: number, contender: Contender, context: Context): Figures {
	const world = context.createWorld();
	const ground = new Ground(world, context.random, count);
	const parts = ground.zoneParts(count);
	const library = contender({ world, context, rate: 10, items: ground.walkers(1), listener: () => {} });
	const before = liveBytes();
	const seconds = time(() => {
		for (const part of parts) library.addZone(part, "never");
		library.step?.(FRAME);
	}, world.server);
	return { [TIME]: (seconds / count) * 1e6, [MEMORY]: (liveBytes() - before) / count };
}

export = [1000, 10000, 100000].map((count): Workload => {
	const entry = (name: string, contender: Contender) =>
		[name, (context: Context) => build(count, contender, context)] as const;
	const contenders = [entry("Zonecast", zonecast("Centre")), entry("QuickZone", quickZone)];
	const targets: Target[] = [TIME, MEMORY].map((figure) => ({
		figure,
		of: "Zonecast",
		over: "QuickZone",
		atMost: 5,
	}));
	if (count === 10000) {
		contenders.push(entry("ZonePlus", zonePlus));
		targets.push({ figure: TIME, of: "ZonePlus", over: "Zonecast", atLeast: 100 });
	}
	return { id: `zones/build/${count}`, title: `Making ${count} zones, with listeners`, contenders, targets };
});
