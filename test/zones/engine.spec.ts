// Each way in which zones lean on the engine. These are portable, so that Studio can confirm them.
import { TweenService, Workspace } from "@rbxts/services";
import { AnyZone, Zone, ZoneController } from "@rbxts/zonecast";
import { expectEqual } from "../support/expect";
import { cube, destroyKept, keep, part, place } from "./props";

const FAR = new CFrame(100, 0, 0);
const WAIT = 0.25;

function record(zone: AnyZone, noun: "item" | "part" = "item") {
	const log: string[] = [];
	keep(zone);
	zone[`${noun}Entered`].Connect(() => log.push("in"));
	zone[`${noun}Exited`].Connect((_: unknown, reason: string) => log.push(reason));
	return (...expected: string[]) => {
		task.wait(WAIT);
		expectEqual(log, expected);
		log.clear();
	};
}

function trackedCrate(cframe = CFrame.identity): Part {
	const crate = part(cframe, Vector3.one);
	ZoneController.trackItem(crate);
	return crate;
}

/** An unanchored part that a weld keeps from falling. */
function weldedTo(carrier: BasePart, size: Vector3): Part {
	const carried = part(carrier.CFrame, size);
	const weld = new Instance("WeldConstraint");
	weld.Part0 = carrier;
	weld.Part1 = carried;
	weld.Parent = carried;
	carried.Anchored = false;
	return carried;
}

export = () => {
	afterEach(() => {
		destroyKept();
		task.wait();
	});

	for (const how of ["in Workspace", "hidden from queries", "relocated"]) {
		it(`asks the engine about a mesh that is ${how}`, () => {
			const mesh = place(new Instance("MeshPart"), CFrame.identity, Vector3.one.mul(10));
			mesh.CanQuery = how !== "hidden from queries";
			const zone = new Zone(mesh);
			const expectLog = record(zone);
			if (how === "relocated") zone.relocate();
			const { queries } = ZoneController.getStats();
			const crate = trackedCrate(new CFrame(5.2, 0, 0));
			expectLog("in");
			expect(ZoneController.getStats().queries > queries).to.equal(true);
			crate.Destroy();
			expectLog("despawned");
		});
	}

	it("follows a zone that a tween moves", () => {
		const solid = cube(100);
		const expectLog = record(new Zone(solid));
		trackedCrate();
		TweenService.Create(solid, new TweenInfo(0.1), { CFrame: CFrame.identity }).Play();
		task.wait(0.1);
		expectLog("in");
	});

	it("follows a zone that a weld carries", () => {
		const carrier = part(FAR, Vector3.one);
		const expectLog = record(new Zone(weldedTo(carrier, Vector3.one.mul(10))));
		trackedCrate();
		expectLog();
		carrier.CFrame = CFrame.identity;
		expectLog("in");
	});

	it("follows parts as they are added to a folder, tagged, resized and removed", () => {
		const folder = keep(new Instance("Folder", Workspace));
		const logs = [record(new Zone(folder)), record(Zone.fromTag("ZonecastSpec"))];
		trackedCrate(new CFrame(8, 0, 0));
		const solid = cube();
		solid.Parent = folder;
		solid.AddTag("ZonecastSpec");
		for (const expectLog of logs) expectLog();
		solid.Size = Vector3.one.mul(20);
		for (const expectLog of logs) expectLog("in");
		solid.Destroy();
		for (const expectLog of logs) expectLog("moved");
	});

	it("finds a loose part that is inside, and puts CanTouch back on both", () => {
		const solid = cube();
		solid.CanTouch = false;
		const carrier = part(CFrame.identity, Vector3.one);
		const visitor = weldedTo(carrier, Vector3.one);
		const zone = new Zone(solid, { disableCanTouch: true });
		const expectLog = record(zone, "part");
		expectLog("in");
		expectEqual([solid.CanTouch, visitor.CanTouch], [true, false]);
		carrier.CFrame = FAR;
		expectLog("moved");
		zone.destroy();
		expectEqual([solid.CanTouch, visitor.CanTouch], [false, true]);
	});
};
