import { MessageReceiver, ServerNetwork, Zone } from "@rbxts/zonecast";
import { network } from "../shared/network";

const dungeon = Zone.fromRegion(new CFrame(), new Vector3(20, 20, 20));
dungeon.playerEntered.Connect((player) => print(`${player.Name} entered`));

const server = new ServerNetwork(network);
server.bindZone(dungeon, "dungeon");
server.instantiate("Monster", { state: { health: 100 }, areas: ["dungeon"] });
task.delay(2, () => server.callRpcToArea("Roar", MessageReceiver.AllClientsInArea, ["dungeon"], "grr"));
