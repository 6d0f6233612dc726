import { expectEqual, expectError, isCollected } from "../support/expect";
import { namesOf, setUp } from "./setup";

export = () => {
	describe("an instance", () => {
		it("is userdata, and its datatypes are not tables", () => {
			const { server } = setUp();
			const kinds = server.runSource(`local part = Instance.new("Part")
				return { type(part), typeof(part), type(part.CFrame), typeof(part.CFrame), typeof(part.Position),
					typeof(part.Changed), typeof(part.Changed:Connect(print)), typeof(part.Shape) }`);
			expectEqual(kinds, [
				...["userdata", "Instance", "userdata", "CFrame", "Vector3"],
				...["RBXScriptSignal", "RBXScriptConnection", "EnumItem"],
			]);
		});

		it("throws for what Roblox refuses, at the caller's line", () => {
			const { server } = setUp();
			for (const [source, message] of [
				["return part.Nope", "Nope is not a valid member of Part"],
				["part.Nope = 1", "Nope is not a valid member of Part"],
				["part.Size = 1", "Vector3 expected, got number"],
				["part.ClassName = 'Model'", "read only"],
				["part.Shape = Enum.Material.Wood", "Enum.PartType expected"],
				["part.Destroy()", "Expected ':' not '.'"],
				["part:GetPropertyChangedSignal('Nope')", "not a valid property name"],
				["Instance.new('Player2')", "Unable to create"],
				["Instance.new('BasePart')", "Unable to create"],
				["game:GetService('Part')", "not a valid Service name"],
				["return part.CFrame.Nope", "Nope is not a valid member of CFrame"],
				["return Enum.PartType.Nope", "Nope is not a valid member"],
				["part.Parent = part", "circular reference"],
				["part:Destroy() part.Parent = workspace", "is locked"],
				["part:SetAttribute('a b', 1)", "not a valid attribute name"],
				["part:SetAttribute('a', {})", "not a supported attribute type"],
			]) {
				expectError(
					() => server.runSource(`local part = Instance.new("Part")\n${source}`),
					"Script:2:",
					message,
				);
			}
		});

		it("cannot be parented into another peer's tree", () => {
			const { world, part } = setUp();
			const { client } = world.join("Alice");
			expectError(() => part({ Parent: client.workspace }), "belongs to Alice");
		});

		it("fires the events of a reparenting in order (S7)", () => {
			const { server, workspace, log, note } = setUp({ deferredSignals: false });
			const [from, to] = [
				server.create("Folder", { Parent: workspace }),
				server.create("Folder", { Parent: workspace }),
			];
			const moved = server.create("Folder", { Parent: from });
			const child = server.create("Folder", { Parent: moved });
			note(workspace.DescendantRemoving, "still in Workspace, so never");
			note(from.DescendantRemoving, "removing");
			note(from.ChildRemoved, "removed");
			note(to.DescendantAdded, "descendant");
			note(to.ChildAdded, "added");
			note(child.AncestryChanged, "child's ancestry");
			note(moved.AncestryChanged, "ancestry");
			note(moved.GetPropertyChangedSignal("Parent"), "parent");
			moved.Parent = to;
			expectEqual(log, [
				...["removing", "removing", "removed", "descendant", "descendant", "added"],
				...["child's ancestry", "ancestry", "parent"],
			]);
		});

		it("is still in place for Destroying only under Immediate signals (S6)", () => {
			const { world, part, log } = setUp();
			const doomed = part();
			const connection = doomed.Destroying.Connect(() => log.push(doomed.Parent !== undefined));
			doomed.Destroy();
			world.step();
			expectEqual([log, connection.Connected], [[!world.switches.deferredSignals], false]);
		});

		it("keeps its connections without a parent, and takes new ones when destroyed (S9)", () => {
			const { part, note } = setUp();
			const loose = part();
			const connection = note(loose.Changed as RBXScriptSignal, "");
			loose.Parent = undefined;
			expect(connection.Connected).to.equal(true);
			loose.Destroy();
			expect(note(loose.Destroying, "").Connected).to.equal(true);
		});

		it("clones with its tags, attributes, and references to its own parts", () => {
			const { server, part } = setUp();
			const model = server.create("Model");
			model.PrimaryPart = part({ Name: "Root", Parent: model, Position: new Vector3(1, 2, 3) });
			part({ Archivable: false, Parent: model });
			model.AddTag("Door");
			model.SetAttribute("Open", true);
			const copy = model.Clone();
			expectEqual(copy.GetChildren(), [copy.PrimaryPart]);
			expectEqual(
				[copy.PrimaryPart!.Position, copy.GetTags(), copy.GetAttribute("Open")],
				[new Vector3(1, 2, 3), ["Door"], true],
			);
		});

		it("signals a tag only inside the DataModel (L1)", () => {
			const { world, server, workspace, part, log, note } = setUp();
			const tags = server.game.GetService("CollectionService");
			note(tags.GetInstanceAddedSignal("Lava"), "added");
			note(tags.GetInstanceRemovedSignal("Lava"), "removed");
			const lava = server.create("Part", { Name: "Pool" });
			lava.AddTag("Lava");
			expectEqual(tags.GetTagged("Lava"), []);
			lava.Parent = workspace;
			tags.AddTag(part({ Name: "Lake" }), "Lava");
			lava.Destroy();
			world.step();
			expectEqual([log, namesOf(tags.GetTagged("Lava"))], [["added", "added", "removed"], ["Lake"]]);
		});

		it("signals an attribute's change and removal (L2)", () => {
			const { world, workspace, log } = setUp();
			workspace.AttributeChanged.Connect((name) => log.push(name));
			for (const value of [1, 1, 2]) workspace.SetAttribute("Level", value);
			workspace.SetAttribute("Level", undefined);
			world.step();
			expectEqual(log, ["Level", "Level", "Level"]);
		});

		it("is waited for, with a timeout or a warning (W6)", () => {
			const { world, server, workspace, part, log } = setUp();
			server.task.spawn(() => log.push(workspace.WaitForChild("Late", 1) ?? "timed out"));
			server.task.spawn(() => log.push(workspace.WaitForChild("Late").Name));
			world.run(6);
			part({ Name: "Late" });
			world.step();
			expectEqual([log, world.takeWarnings().size()], [["timed out", "Late"], 1]);
		});

		it("is collected once destroyed, though it was queried, replicated and passed to a handler", () => {
			const { world, workspace, part, note } = setUp();
			world.join("Alice");
			note(workspace.ChildRemoved, "");
			const make = () => {
				const doomed = part();
				workspace.GetPartBoundsInRadius(Vector3.zero, 5);
				world.step();
				doomed.Destroy();
				world.step();
				return doomed;
			};
			expect(isCollected(make)).to.equal(true);
			expect(isCollected(part)).to.equal(false);
		});
	});

	describe("counters", () => {
		it("count live instances and connections", () => {
			const { server, part, note } = setUp();
			const before = table.clone(server.counters);
			const live = () => [
				server.counters.instances - before.instances,
				server.counters.connections - before.connections,
				server.countHeartbeatConnections(),
			];
			const made = part();
			note(made.Destroying, "");
			const beat = note(server.game.GetService("RunService").Heartbeat, "");
			expectEqual(live(), [1, 2, 1]);
			made.Destroy();
			beat.Disconnect();
			expectEqual(live(), [0, 0, 0]);
		});

		it("count property reads, and name the instances read", () => {
			const { server, part } = setUp();
			const [read, unread] = [part(), part()];
			const before = server.counters.propertyReads;
			const seen = server.recordReads(() => [read.Position, read.Orientation, unread.IsA("Part")]);
			expectEqual([server.counters.propertyReads - before, [...seen]], [2, [read]]);
		});
	});
};
