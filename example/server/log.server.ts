// Prints who comes and goes.
import { crypt, lair, town } from "../shared/zones";

for (const zone of [town, crypt, lair]) {
	zone.playerEntered.Connect((player) => print(`${player.Name} enters ${zone.name}`));
	zone.playerExited.Connect((player, reason) => print(`${player.Name} exits ${zone.name} (${reason})`));
}
