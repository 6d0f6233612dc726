// A skeleton patrols the crypt, and the altar wakes a dragon in the lair.
import { RunService, Workspace } from "@rbxts/services";
import { MessageReceiver } from "@rbxts/zonecast";
import { server } from "./network";
import { canReach } from "./reach";

function spawnMonster(kind: "Skeleton" | "Dragon", area: string, centre: CFrame): void {
	const patrol = () => centre.mul(CFrame.Angles(0, time() / 2, 0)).mul(new CFrame(4, 0, 0));
	const monster = server.instantiate("Monster", { cframe: patrol(), state: { kind, health: 100 }, areas: [area] });
	const walking = RunService.Heartbeat.Connect(() => monster.setCFrame(patrol()));
	monster.observe("health", (health) => {
		if (health > 0) return;
		walking.Disconnect();
		monster.destroy();
	});
}

spawnMonster("Skeleton", "crypt", new CFrame(14, 3.5, 20));

Workspace.Scenery.Altar.Prompt.Triggered.Connect(() => {
	if (!server.getObjects("lair", "Monster").isEmpty()) return;
	spawnMonster("Dragon", "lair", new CFrame(104, 14, 0));
	server.callRpcToArea("StartBossEncounter", MessageReceiver.AllClientsInArea, ["lair"], "Dragon");
});

server.onRpc("Strike", ({ sender, object: monster }) => {
	if (canReach(sender, monster.getCFrame())) monster.setState({ health: monster.state.health - 50 });
});
