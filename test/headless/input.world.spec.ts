import { expectEqual, expectError } from "../support/expect";
import { engine } from "../support/world";
import { setUp } from "./setup";

export = () => {
	it("gives a key to the action bound last, which sinks it unless it passes", () => {
		const { world, log } = setUp();
		const alice = world.join("Alice");
		const bind = (name: string, key: Enum.KeyCode, result?: Enum.ContextActionResult) => {
			const handle = (action: string, state: Enum.UserInputState) => {
				log.push(`${action} ${state.Name}`);
				return result;
			};
			alice.client.game.GetService("ContextActionService").BindAction(name, handle, false, key);
		};
		bind("sunk", Enum.KeyCode.F);
		bind("sinks", Enum.KeyCode.F);
		bind("passes", Enum.KeyCode.F, Enum.ContextActionResult.Pass);
		bind("other", Enum.KeyCode.G);
		alice.press(Enum.KeyCode.F);
		world.step();
		expectEqual(log, ["passes Begin", "sinks Begin", "passes End", "sinks End"]);
	});

	it("triggers a prompt on both sides, and only within reach", () => {
		const { world, server, part, log } = setUp();
		const prompt = server.create("ProximityPrompt", { Parent: part() });
		const alice = world.join("Alice", { at: new Vector3(11, 0, 0) });
		prompt.Triggered.Connect((player) => log.push(player === alice.player));
		alice.copyOf(prompt).Triggered.Connect((player) => log.push(player === alice.client.players.LocalPlayer));
		expectError(() => alice.trigger(alice.copyOf(prompt)), "cannot reach");
		alice.teleport(new Vector3(9, 0, 0));
		alice.trigger(alice.copyOf(prompt));
		world.step();
		expectEqual(log, [true, true]);
	});

	it("measures a player's distance from the head, and gives 0 without a character", () => {
		const alice = setUp().world.join("Alice", { at: Vector3.zero });
		const point = (alice.character.FindFirstChild("Head") as BasePart).Position.add(new Vector3(3, 0, 4));
		expectEqual(alice.player.DistanceFromCharacter(point), 5);
		alice.despawn();
		expectEqual(alice.player.DistanceFromCharacter(point), 0);
	});

	it("keeps a wireframe's lines in the colour they were added in, until it is cleared", () => {
		const [red, from, to] = [new Color3(1, 0, 0), Vector3.zero, Vector3.one];
		const wireframe = setUp().server.create("WireframeHandleAdornment", { Color3: red });
		wireframe.AddLines([from, to]);
		wireframe.Color3 = new Color3(0, 0, 1);
		expectEqual(engine.linesOf(wireframe), [{ from, to, colour: red }]);
		wireframe.Clear();
		expectEqual(engine.linesOf(wireframe), []);
	});
};
