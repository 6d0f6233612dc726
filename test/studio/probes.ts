import { Players, ReplicatedStorage, RunService, TweenService, Workspace } from "@rbxts/services";
import type { Switches } from "../support/world";

/** A fact's id, the headless engine's switch for it, and a way to ask the running engine. */
type Probe = [fact: string, name: keyof Switches, ask: () => boolean];

const SITE = new CFrame(0, 300, 0);
const ROOM = new Vector3(8, 8, 8);
const PATIENCE = 10;

const made: Instance[] = [];

function create<T extends keyof CreatableInstances>(className: T, parent?: Instance, name: string = className) {
	const instance = new Instance(className);
	instance.Name = name;
	instance.Parent = parent;
	made.push(instance);
	return instance;
}

function createPart(x = 0, anchored = true): Part {
	const part = create("Part");
	part.Anchored = anchored;
	part.CanCollide = false;
	part.Size = new Vector3(2, 2, 2);
	part.CFrame = SITE.add(new Vector3(x, 0, 0));
	part.Parent = Workspace;
	return part;
}

/** How often the signal fires during `action` and the moments after it. */
function countFires(signal: RBXScriptSignal<Callback>, action: () => void): number {
	let fires = 0;
	const connection = signal.Connect(() => (fires += 1));
	action();
	task.wait(0.3);
	connection.Disconnect();
	return fires;
}

/** The first argument of the signal's next firing, or the one at `index`. */
function waitFor(signal: RBXScriptSignal<Callback>, index = 0): unknown {
	let result: unknown[] | undefined;
	signal.Once((...args: unknown[]) => (result = args));
	for (let waited = 0; result === undefined; waited += task.wait()) assert(waited < PATIENCE, "no answer came");
	return result[index];
}

const findPlayer = () => Players.GetPlayers()[0] ?? (waitFor(Players.PlayerAdded) as Player);

function spawnCharacter(): Model {
	const player = findPlayer();
	player.LoadCharacterAsync();
	return player.Character!;
}

/** Starts a script on the client, lets `prepare` act, and asks that script a question. */
function askClient(question: string, prepare: (flood: RemoteEvent, doomed: Folder, player: Player) => unknown) {
	const player = findPlayer();
	spawnCharacter();
	const remote = create("RemoteEvent", ReplicatedStorage, "Questions");
	const flood = create("RemoteEvent", ReplicatedStorage, "Flood");
	const doomed = create("Folder", ReplicatedStorage, "Doomed");
	const witness = script.Parent!.WaitForChild("witness").Clone();
	made.push(witness);
	witness.Parent = player.WaitForChild("Backpack", PATIENCE);
	waitFor(remote.OnServerEvent);
	remote.FireClient(player, question, prepare(flood, doomed, player));
	return waitFor(remote.OnServerEvent, 1);
}

function fireTwoHandlers(): string[] {
	const event = create("BindableEvent");
	const order: string[] = [];
	for (const name of ["old", "new"]) event.Event.Connect(() => order.push(name));
	event.Fire();
	order.push("fired");
	task.wait();
	return order;
}

const PROBES: Probe[] = [
	["S1", "deferredSignals", () => fireTwoHandlers()[0] === "fired"],
	["S3", "oldestHandlerFirst", () => fireTwoHandlers().find((name) => name !== "fired") === "old"],
	[
		"Q6",
		"strayProbesFail",
		() => {
			const [target, probe] = [createPart(), createPart()];
			probe.Parent = undefined;
			const [ok, found] = pcall(() => Workspace.GetPartsInPart(probe));
			return !ok || !found.includes(target);
		},
	],
	[
		"Q7",
		"flushContactCounts",
		() => {
			const neighbour = createPart(2);
			return Workspace.GetPartsInPart(createPart()).includes(neighbour);
		},
	],
	[
		"Q7",
		"reversedResults",
		() => {
			const [older, newer] = [createPart(), createPart()];
			const found = Workspace.GetPartBoundsInBox(SITE, ROOM);
			return found.indexOf(newer) < found.indexOf(older);
		},
	],
	[
		"Q10",
		"nearestFilterWins",
		() => {
			const part = createPart();
			part.Parent = create("Folder", Workspace);
			const params = new OverlapParams();
			params.IncludeInstances = [part];
			params.ExcludeInstances = [part.Parent];
			return Workspace.GetPartBoundsInBox(SITE, ROOM, params).includes(part);
		},
	],
	["Q13", "oldFilterNamesThrow", () => !pcall(() => Enum.RaycastFilterType["Whitelist" as "Include"])[0]],
	[
		"Q18",
		"queriesReturnTerrain",
		() => {
			// The headless engine has no voxels to fill.
			pcall(() => Workspace.Terrain.FillBlock(SITE, ROOM, Enum.Material.Rock));
			task.wait(0.3);
			const found = Workspace.GetPartBoundsInBox(SITE, ROOM).includes(Workspace.Terrain);
			pcall(() => Workspace.Terrain.Clear());
			return found;
		},
	],
	[
		"G4",
		"ballsStayUniform",
		() => {
			const ball = createPart();
			ball.Shape = Enum.PartType.Ball;
			ball.Size = new Vector3(2, 4, 6);
			return ball.Size.X === ball.Size.Z;
		},
	],
	[
		"T7",
		"eagerTouches",
		() => {
			const [pad, ball] = [createPart(), createPart(20, false)];
			return countFires(pad.Touched, () => (ball.CFrame = SITE)) > 0;
		},
	],
	[
		"P3",
		"pivotFiresPosition",
		() => {
			const part = createPart();
			const model = create("Model", Workspace);
			part.Parent = model;
			return countFires(part.GetPropertyChangedSignal("Position"), () => model.PivotTo(SITE.add(ROOM))) > 0;
		},
	],
	[
		"P6",
		"carriedPartsSignal",
		() => {
			const [base, rider] = [createPart(), createPart(4, false)];
			const weld = create("WeldConstraint", base);
			weld.Part0 = base;
			weld.Part1 = rider;
			return countFires(rider.GetPropertyChangedSignal("CFrame"), () => (base.CFrame = SITE.add(ROOM))) > 0;
		},
	],
	[
		"P6",
		"tweensSkipSignals",
		() => {
			const part = createPart();
			let [moves, last] = [0, part.Position];
			const watch = RunService.Heartbeat.Connect(() => {
				if (part.Position !== last) [moves, last] = [moves + 1, part.Position];
			});
			const tween = TweenService.Create(part, new TweenInfo(0.2), { CFrame: SITE.add(ROOM) });
			const fires = countFires(part.GetPropertyChangedSignal("CFrame"), () => tween.Play());
			watch.Disconnect();
			return fires < moves;
		},
	],
	[
		"C4",
		"characterAddedEarly",
		() => {
			let early = false;
			findPlayer().CharacterAdded.Once((character) => (early = character.Parent === undefined));
			spawnCharacter();
			task.wait();
			return early;
		},
	],
	["C6", "destroysCharacters", () => countFires(spawnCharacter().Destroying, spawnCharacter) > 0],
	[
		"C9",
		"slenderR15",
		() => ((spawnCharacter().FindFirstChild("UpperTorso") as BasePart | undefined)?.Size.X ?? 2) < 1.99,
	],
	["W7", "destroyReplicates", () => askClient("destroyed", (_, doomed) => doomed.Destroy()) === true],
	["R10", "holesCutArrays", () => askClient("hole", () => [1, undefined, 3]) === true],
	[
		"R7",
		"shortRemoteQueue",
		() => {
			const kept = askClient("backlog", (flood, _, player) => {
				for (const _ of $range(1, 256)) flood.FireClient(player);
			});
			return (kept as number) < 256;
		},
	],
];

/** Asks the engine about each fact that Roblox does not document, and returns a line for each. */
export function runProbes(): string[] {
	// Nothing may fall, or it would touch for that reason.
	Workspace.Gravity = 0;
	return PROBES.map(([fact, name, ask]) => {
		const [ok, answer] = pcall(ask);
		for (const instance of made) instance.Destroy();
		made.clear();
		task.wait(0.1);
		return "%-4s %-22s %s".format(fact, name, ok ? (answer ? "yes" : "no") : `unknown: ${answer}`);
	});
}
