// F marks where the player stands, for their team alone, in whichever place its members are.
import { Debris, Players, ReplicatedStorage, Workspace } from "@rbxts/services";
import { MessageReceiver } from "@rbxts/zonecast";
import { TEAMS } from "../shared/network";
import { client } from "./network";
import { onKey } from "./ui";

onKey(Enum.KeyCode.F, () => {
	const team = TEAMS.find((area) => client.getAreas().includes(area));
	const position = Players.LocalPlayer.Character?.GetPivot().Position;
	if (team !== undefined && position)
		client.callRpcToArea("TeamPing", MessageReceiver.AllClientsInArea, [team], position);
});

client.onRpc("TeamPing", (_, position) => {
	const beacon = ReplicatedStorage.Models.Ping.Clone();
	beacon.Position = position;
	beacon.Parent = Workspace;
	Debris.AddItem(beacon, 3);
});
