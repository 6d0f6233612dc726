import { ReplicatedStorage } from "@rbxts/services";
import { MessageReceiver } from "@rbxts/zonecast";
import { client } from "./network";
import { announce } from "./ui";

client.bindModel("Door", ReplicatedStorage.Models.Door, (model, door) => {
	door.observe("open", (open) => {
		model.CanCollide = !open;
		model.Transparency = open ? 0.8 : 0;
	});
});

client.bindModel("Lever", ReplicatedStorage.Models.Lever, (model, lever) => {
	model.Prompt.Triggered.Connect(() => lever.callRpc("PullLever", MessageReceiver.OtherClientsInArea));
});

client.onRpc("PullLever", (call) => announce(`${call.sender?.DisplayName} pulled the lever`));
