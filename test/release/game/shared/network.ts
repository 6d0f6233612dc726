import { defineNetwork, Schema } from "@rbxts/zonecast";

export const network = defineNetwork({
	prefabs: { Monster: { state: { health: Schema.u16 } } },
	rpcs: { Roar: { args: [Schema.string(32)] } },
});
