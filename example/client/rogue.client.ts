// The owner's client moves its rogue, and Q makes it sneak. The rogue is an object rather than the player's own
// character, because Roblox sends characters to everyone, whatever their areas.
import { Players, ReplicatedStorage, RunService } from "@rbxts/services";
import { client } from "./network";
import { onKey } from "./ui";

const BEHIND = new CFrame(3, 0, 3);

client.bindModel("Rogue", ReplicatedStorage.Models.Rogue, (model, rogue) => {
	if (rogue.owner !== Players.LocalPlayer) return;
	rogue.observe("sneaking", (sneaking) => (model.Transparency = sneaking ? 0.6 : 0));
	onKey(Enum.KeyCode.Q, () => rogue.setState({ sneaking: !rogue.state.sneaking }));
	const following = RunService.Heartbeat.Connect(() => {
		const character = Players.LocalPlayer.Character;
		if (character) rogue.setCFrame(character.GetPivot().mul(BEHIND));
	});
	return () => following.Disconnect();
});
