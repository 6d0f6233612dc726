import { catalogOf } from "@rbxts/zonecast/out/areas/catalog";
import { openReader, readByte, readVarint } from "@rbxts/zonecast/out/wire/bytes";
import { readPose } from "@rbxts/zonecast/out/wire/pose";
import { unpackPoses } from "@rbxts/zonecast/out/wire/pose-packet";
import { Channel, readAreaId, ToClient } from "@rbxts/zonecast/out/wire/protocol";
import { expectEqual } from "../support/expect";
import { Packet, profile } from "../support/world";
import { pickFrom } from "../zones/random";
import { History } from "./history";
import { at, define, Scene } from "./scene";

/** Spells out every byte of some packets, one line each, but for clocks, and with ids numbered as they appear. */
function transcribe(scene: Scene, packets: readonly Packet[]): string[] {
	const catalog = catalogOf("transcribe", define(scene.world.server));
	const known = new Map<number, { alias: number; prefab: number }>();
	const aliasOf = (id: number, prefab = -1) => {
		const entry = known.get(id) ?? { alias: known.size(), prefab };
		known.set(id, entry);
		entry.prefab = math.max(entry.prefab, prefab);
		return entry;
	};
	return packets.map(({ reliable, args, time }) => {
		const data = args[0] as buffer;
		const words: defined[] = ["%.3f".format(time)];
		if (!reliable) {
			// The count, kind, grid and widths, then the corner of the bounds.
			words.push(buffer.readbits(data, 24, 27), buffer.readstring(data, 7, 6));
			unpackPoses(data, (id, cframe) => words.push(aliasOf(id).alias, tostring(cframe)));
			return words.join(" ");
		}
		const reader = openReader(data, undefined as never);
		const verbatim = (read: () => unknown) => {
			const start = reader.at;
			read();
			words.push(buffer.readstring(data, start, reader.at - start));
		};
		while (reader.at < reader.stop) {
			const kind: ToClient = readByte(reader);
			words.push(kind);
			if (kind === ToClient.Clock) readVarint(reader);
			else if (kind === ToClient.Remove) {
				let id = 0;
				for (const _ of $range(1, readVarint(reader))) words.push(aliasOf((id += readVarint(reader))).alias);
			} else if (kind === ToClient.Entered || kind === ToClient.Exited) words.push(readAreaId(reader));
			else if (kind === ToClient.Call) {
				const rpc = catalog.rpcs[readVarint(reader)];
				words.push(rpc.name, readVarint(reader), rpc.on === undefined ? "" : aliasOf(readVarint(reader)).alias);
				for (const codec of rpc.args) verbatim(() => codec.read(reader));
			} else if (kind === ToClient.Spawn || kind === ToClient.Update || kind === ToClient.Correction) {
				const lead = kind === ToClient.Update ? -1 : readVarint(reader);
				const { alias, prefab } = aliasOf(readVarint(reader), kind === ToClient.Spawn ? lead : -1);
				const mask = readVarint(reader);
				words.push(lead, alias, mask);
				if (bit32.btest(mask, Channel.Owner)) words.push(readVarint(reader));
				if (bit32.btest(mask, Channel.Pose)) verbatim(() => readPose(reader, catalog.prefabs[prefab].pose));
				for (const { bit, codec } of catalog.prefabs[prefab].fields)
					if (bit32.btest(mask, bit)) verbatim(() => codec.read(reader));
			} else expectEqual(kind, ToClient.Settled);
		}
		return words.join(" ");
	});
}

/** Runs one history in blue's areas, and another, `bustle` times as busy, in red's. Returns what blue received. */
function play(seed: number, redSeed: number, bustle: number): string[] {
	const scene = new Scene();
	const redRandom = new Random(redSeed);
	const [ours, theirs] = [
		new History(scene, new Random(seed), [1, 2]),
		new History(scene, redRandom, ["red", "lair"]),
	];
	const [blue, red] = [scene.join("Blue"), scene.join("Red", 1)];
	ours.add(blue);
	theirs.add(red);
	const packets = blue.participant.record();
	const crowd = table.create(200, 0).map(() => {
		for (const _ of $range(1, redRandom.NextInteger(0, bustle))) scene.monster("red");
		return scene.monster(2);
	});
	for (const frame of $range(1, 150)) {
		if (frame % 10 === 0) crowd.forEach((monster, index) => monster.setCFrame(at(index + frame, 0, index * 3)));
		for (const _ of $range(1, 3)) {
			ours.step();
			for (const _ of $range(1, bustle)) theirs.step();
		}
		// That one of blue's objects is also in one of red's areas is red's business too.
		if (bustle > 0)
			scene.server[frame % 3 === 0 ? "removeObjectFromArea" : "addObjectToArea"](
				pickFrom(redRandom, crowd).id,
				"lair",
			);
		scene.world.step();
	}
	scene.world.run(0.5);
	return transcribe(scene, packets);
}

export = () => {
	it("sends a client the same packets whatever goes on in areas that it is not in, but for ids and clocks", () => {
		const quiet = play(profile + 1, 1, 0);
		expect(quiet.size() > 100).to.equal(true);
		expectEqual(play(profile + 1, 7, 1), quiet);
		expectEqual(play(profile + 1, 8, 4), quiet);
	});

	it("sends blue, who joins late, no byte about red's objects, in its snapshot or after", () => {
		const [without, with_] = [false, true].map((redExists) => {
			const scene = new Scene();
			const ours = scene.monster("blue");
			const theirs = redExists ? scene.monster("red") : undefined;
			scene.join("Red", "red");
			const blue = scene.join("Blue");
			const packets = blue.participant.record();
			scene.server.addToArea(blue.player, "blue");
			ours.setCFrame(at(1));
			theirs?.setCFrame(at(9000));
			theirs?.setState({ name: "ambush" });
			scene.world.run(0.5);
			return packets.map(({ args }) => args[0] as buffer);
		});
		expectEqual([with_, without.size()], [without, 3]);
	});
};
