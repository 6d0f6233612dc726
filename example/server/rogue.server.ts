// A hired rogue goes wherever its owner does. While it sneaks, nothing about it is sent to anyone else.
import { Workspace } from "@rbxts/services";
import { server } from "./network";

const guild = Workspace.Scenery.Guild;

guild.Prompt.Triggered.Connect((player) => {
	if (player.GetAttribute("HasRogue") === true) return;
	player.SetAttribute("HasRogue", true);
	const rogue = server.instantiate("Rogue", {
		cframe: guild.CFrame,
		state: { sneaking: false },
		owner: player,
		followsOwner: true,
	});
	rogue.observe("sneaking", (sneaking) => rogue.setHidden(sneaking));
});
