import { expectEqual, isCollected } from "../support/expect";
import { namesOf, setUp } from "./setup";

const SPOT = new Vector3(10, 3, 0);
const partsOf = (model: Model) => model.GetChildren().filter((child) => child.IsA("BasePart"));
const headOf = (model: Model) => model.FindFirstChild("Head") as BasePart;

export = () => {
	describe("a character", () => {
		it("may be announced before it is parented and placed (C2, C3, C4)", () => {
			const { world, server, log } = setUp();
			server.players.PlayerAdded.Connect((player) =>
				player.CharacterAdded.Connect((character) =>
					log.push(character.GetPivot().Position, character.Parent ?? "nil"),
				),
			);
			world.join("Alice", { at: SPOT });
			world.step();
			const late = world.switches.deferredSignals && !world.switches.characterAddedEarly;
			expectEqual(log, late ? [SPOT, server.workspace] : [Vector3.zero, "nil"]);
		});

		it("has the limbs of its rig (C7, C8)", () => {
			const { world } = setUp();
			const [old, modern] = [world.join("Old", { rig: "R6" }), world.join("Modern")];
			const limbs = ["Head", "HumanoidRootPart", "Left Arm", "Left Leg", "Right Arm", "Right Leg", "Torso"];
			expectEqual([namesOf(partsOf(old.character)), old.character.PrimaryPart], [limbs, headOf(old.character)]);
			expectEqual([modern.character.PrimaryPart, modern.humanoid.RootPart], [modern.root, modern.root]);
			const known = partsOf(modern.character).filter(
				(limb) => modern.humanoid.GetBodyPartR15(limb).Name !== "Unknown",
			);
			expect(known.size()).to.equal(16);
		});

		it("can lack pieces, or get them late and in place", () => {
			const { world } = setUp();
			const alice = world.join("Alice", { at: SPOT, rig: "R6", omit: ["Torso"], late: { HumanoidRootPart: 1 } });
			expectEqual([partsOf(alice.character).size(), alice.humanoid.RootPart], [5, undefined]);
			alice.teleport(Vector3.zero);
			world.run(1.1);
			expectEqual([alice.humanoid.RootPart!.Position, headOf(alice.character).Position.Y], [Vector3.zero, 1.5]);
		});

		it("walks without signals, touching what it meets, on the server and on clients (P1, T1)", () => {
			const { world, part, log, note } = setUp();
			const pad = part({ Size: new Vector3(1, 0.2, 0.2), Position: new Vector3(0, 1.5, 0) });
			const alice = world.join("Alice", { at: new Vector3(0, 0, 16), rig: "R6" });
			note(alice.root.GetPropertyChangedSignal("CFrame"), "signal");
			for (const each of [pad, alice.copyOf(pad)]) each.Touched.Connect((limb) => log.push(limb.Name));
			world.run(alice.walkTo(Vector3.zero));
			expectEqual([log, alice.copyOf(alice.root).Position], [["Head", "Head"], Vector3.zero]);
		});

		it("stays for five seconds after death, then is replaced (C5, C6)", () => {
			const { world, log, note } = setUp();
			const alice = world.join("Alice", { at: SPOT });
			const corpse = alice.character;
			note(alice.humanoid.Died, "died");
			note(alice.player.CharacterRemoving, "removing");
			note(alice.player.CharacterAdded, "added");
			alice.kill();
			world.run(4.9);
			expectEqual([log, alice.root.GetJoints()], [["died"], []]);
			world.run(0.2);
			expectEqual([log, corpse.Parent, alice.root.Position], [["died", "removing", "added"], undefined, SPOT]);
			expect(corpse.GetChildren().isEmpty()).to.equal(world.switches.destroysCharacters);
			expect(alice.client.players.LocalPlayer.Character).to.equal(alice.copyOf(alice.character));
		});

		it("carries tools and accessories, and rides a seat (C11)", () => {
			const { world, server, part } = setUp();
			const alice = world.join("Alice", { rig: "R6" });
			const [tool, hat] = [server.create("Tool"), server.create("Accessory")];
			const handles = [tool, hat].map((Parent) => part({ Name: "Handle", Anchored: false, Parent }));
			alice.humanoid.EquipTool(tool);
			alice.humanoid.AddAccessory(hat);
			const seat = server.create("Seat", { Anchored: true, Parent: server.workspace });
			seat.Sit(alice.humanoid);
			seat.CFrame = new CFrame(100, 0, 0);
			expectEqual([seat.Occupant, tool.Parent, alice.root.Position.X], [alice.humanoid, alice.character, 100]);
			for (const handle of handles) expect(handle.Position.X).to.be.near(100, 2);
			seat.FindFirstChild("SeatWeld")!.Destroy();
			world.step();
			expect(seat.Occupant).to.equal(undefined);
		});
	});

	describe("a player", () => {
		it("leaves with CharacterRemoving before PlayerRemoving, after it, or never (C1, C4)", () => {
			const { world, server, log, note } = setUp();
			const [alice, bob] = [world.join("Alice"), world.join("Bob")];
			note(alice.player.CharacterRemoving, "character");
			note(server.players.PlayerRemoving, "player");
			note(bob.client.players.PlayerRemoving, "seen by Bob");
			alice.leave();
			world.step();
			const order = world.switches.characterLeavesFirst ? ["character", "player"] : ["player", "character"];
			expectEqual(log, [...(world.switches.leavingSkipsCharacterRemoving ? ["player"] : order), "seen by Bob"]);
			expectEqual([namesOf(bob.client.players.GetPlayers()), alice.character.Parent], [["Bob"], undefined]);
		});

		it("leaves nothing behind", () => {
			const { world } = setUp();
			world.join("Bob");
			const visit = () => {
				const alice = world.join("Alice");
				world.run(alice.walkTo(new Vector3(1, 1000, 0)));
				alice.leave();
				world.step();
				return alice.player;
			};
			expect(isCollected(visit)).to.equal(true);
		});

		it("joins a TextChannel once", () => {
			const { world, server, log } = setUp();
			const { player } = world.join("Alice");
			const channel = server.create("TextChannel", { Parent: server.game.GetService("TextChatService") });
			server.task.spawn(() => {
				for (const _ of $range(1, 2)) log.push([...channel.AddUserAsync(player.UserId)]);
			});
			world.run(0.1);
			const source = channel.FindFirstChildOfClass("TextSource");
			expectEqual(log, [
				[source, true],
				[source, false],
			]);
		});
	});
};
