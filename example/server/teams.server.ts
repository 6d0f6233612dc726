// A team is an area without a zone. Pings need no handler here: a client can only name an area that it is in.
import { Players } from "@rbxts/services";
import { TEAMS } from "../shared/network";
import { server } from "./network";

function joinSmallerTeam(player: Player): void {
	const [red, blue] = TEAMS;
	const team = server.getPlayers(red).size() <= server.getPlayers(blue).size() ? red : blue;
	server.addToArea(player, team);
	print(`${player.Name} joins team ${team}`);
}

Players.PlayerAdded.Connect(joinSmallerTeam);
for (const player of Players.GetPlayers()) joinSmallerTeam(player);
