// The server's side of the network. A player who stands in a zone is in its area.
import { ServerNetwork } from "@rbxts/zonecast";
import { network } from "../shared/network";
import { crypt, lair, town } from "../shared/zones";

export const server = new ServerNetwork(network);

server.bindZone(town, "town");
server.bindZone(crypt, "crypt");
server.bindZone(lair, "lair");
