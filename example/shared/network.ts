// All that the server and the clients say to each other. Both sides take their types from it.
import { defineNetwork, MessageReceiver, Schema } from "@rbxts/zonecast";

export const network = defineNetwork({
	prefabs: {
		Fountain: { pose: "position" },
		Monster: { pose: "yaw", state: { kind: Schema.literal("Skeleton", "Dragon"), health: Schema.u8 } },
		Lever: { pose: "position" },
		Door: { pose: "position", state: { open: Schema.boolean } },
		Rogue: { pose: "yaw", state: { sneaking: Schema.boolean }, ownerWrites: ["pose", "sneaking"] },
	},
	rpcs: {
		StartBossEncounter: { args: [Schema.string(32)] },
		Strike: { on: "Monster", fromClient: [MessageReceiver.ServerOnly] },
		PullLever: { on: "Lever", fromClient: [MessageReceiver.OtherClientsInArea] },
		TeamPing: { args: [Schema.vector3], fromClient: [MessageReceiver.AllClientsInArea] },
	},
});

/** The areas of the teams. Those of the places are "town", "crypt" and "lair". */
export const TEAMS = ["red", "blue"];
