import { recordTour } from "../example/record";
import type { Recording } from "../example/recording";
import { EXAMPLE } from "../example/tour";
import { expectEqual } from "../support/expect";
import { createWorld, engine } from "../support/world";

const PLAYERS = ["Alice", "Bob", "Carol", "Dave"];
const place = engine.readBlueprints(EXAMPLE);
let recording: Recording | undefined;

const scenes = () => (recording ??= recordTour((options) => createWorld({ place, ...options }))).scenes;
const scene = (title: string) => scenes().find((each) => each.title === title) ?? error(`No scene "${title}"`);

/** What a peer printed that matches the pattern, in one scene or in all. */
function printed(peer: string, pattern: string, title?: string): string[] {
	const texts: string[] = [];
	for (const { lines } of title === undefined ? scenes() : [scene(title)]) {
		for (const line of lines)
			if (line.peer === peer && line.text.match(pattern)[0] !== undefined) texts.push(line.text);
	}
	return texts;
}

const who = (text: string, title?: string) => PLAYERS.filter((name) => !printed(name, `^${text}$`, title).isEmpty());

export = () => {
	it("tells who entered and left what", () => {
		expectEqual(printed("Server", "^Alice e"), [
			"Alice enters Town",
			"Alice exits Town (moved)",
			"Alice enters Crypt",
			"Alice exits Crypt (moved)",
			"Alice enters Lair",
		]);
		expectEqual(printed("Server", "^Dave e"), ["Dave enters Town"]);
	});

	it("sends the player in town not one byte while the others are in the dungeon", () => {
		const first = scenes().indexOf(scene("They enter the crypt"));
		for (const index of $range(first, scenes().indexOf(scene("Alice wakes the dragon")))) {
			const { title, bytes } = scenes()[index];
			expectEqual([bytes.Dave, bytes.Alice > 0], [undefined, true], title);
		}
		expectEqual(printed("Dave", "^sees"), ["sees Fountain", "sees Rogue"]);
		expectEqual(printed("Dave", "^gets"), ["gets TeamPing from Dave"]);
	});

	it("changes the ambience of the player who enters", () => {
		expectEqual(printed("Alice", "^ambience"), ["ambience: sunny", "ambience: gloomy", "ambience: fiery"]);
		expectEqual(printed("Dave", "^ambience"), ["ambience: sunny"]);
	});

	it("shows the skeleton to the crypt, and its death before it goes", () => {
		expectEqual(who("sees Skeleton"), ["Alice", "Bob", "Carol"]);
		expectEqual(printed("Carol", "Skeleton", "Bob slays the skeleton"), [
			"Skeleton has 50 health",
			"Skeleton has 0 health",
			"no longer sees Skeleton",
		]);
	});

	it("hides a sneaking rogue from all but its owner", () => {
		expectEqual(who("no longer sees Rogue", "Carol's rogue sneaks"), ["Alice", "Bob"]);
		expectEqual(printed("Carol", "Rogue"), ["sees Rogue"]);
		expectEqual(who("sees Rogue", "Alice and Carol climb to the lair"), []);
	});

	it("tells the others in the crypt of the lever, and all of them of the door", () => {
		expectEqual(who("gets PullLever from Alice"), ["Bob", "Carol"]);
		expectEqual(who("Door is open"), ["Alice", "Bob", "Carol"]);
	});

	it("keeps the door in view from one floor to the next, but not the lever", () => {
		expectEqual(printed("Alice", "sees Door"), ["sees Door"]);
		expectEqual(who("no longer sees Lever"), ["Alice", "Carol"]);
	});

	it("starts the boss encounter in the lair alone", () => {
		expectEqual(who("sees Dragon"), ["Alice", "Carol"]);
		expectEqual(who("gets StartBossEncounter from the server"), ["Alice", "Carol"]);
	});

	it("carries a ping to its team, wherever they are", () => {
		expectEqual(who("gets TeamPing from Alice"), ["Alice", "Carol"]);
		expectEqual(who("gets TeamPing from Dave"), ["Bob", "Dave"]);
	});

	it("gives an object a model that moves, and takes it away again", () => {
		const world = createWorld({ place, onLog: () => {} });
		const alice = world.join("Alice", { at: new Vector3(10, 3, 0) });
		world.run(1);
		const skeleton = alice.client.workspace.FindFirstChild("Skeleton") as BasePart;
		const before = skeleton.Position;
		world.run(1);
		expect(vector.magnitude(skeleton.Position.sub(before))).to.be.near(2, 0.1);
		alice.teleport(new Vector3(-70, 3, 0));
		world.run(0.5);
		expectEqual(skeleton.Parent, undefined);
	});

	it("ignores a lever pulled from across the crypt", () => {
		const lines: string[] = [];
		const world = createWorld({ place, onLog: ({ message }) => lines.push(message) });
		const alice = world.join("Alice", { at: new Vector3(10, 3, 0) });
		world.join("Bob", { at: new Vector3(10, 3, 0) });
		world.run(1);
		lines.clear();
		const prompt = alice.client.workspace.FindFirstChild("Lever")!.FindFirstChildOfClass("ProximityPrompt")!;
		prompt.MaxActivationDistance = 100;
		alice.trigger(prompt);
		world.run(1);
		expectEqual(lines, []);
	});

	it("shows and hides the overlay with V", () => {
		const world = createWorld({ place, onLog: () => {} });
		const alice = world.join("Alice", { at: new Vector3(-70, 3, 0) });
		for (const expected of [9, 0]) {
			world.run(0.5);
			alice.press(Enum.KeyCode.V);
			world.run(0.5);
			const drawn = alice.client.workspace.GetDescendants().filter((each) => each.IsA("HandleAdornment"));
			expectEqual(drawn.size(), expected);
		}
	});
};
