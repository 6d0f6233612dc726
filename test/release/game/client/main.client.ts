import { ClientNetwork } from "@rbxts/zonecast";
import { network } from "../shared/network";

const client = new ClientNetwork(network);
client.observeObjects("Monster", (monster) => print(`monster with ${monster.state.health} health`));
client.onRpc("Roar", (_, sound) => print(sound));
