import { ReplicatedStorage } from "@rbxts/services";
import { client } from "./network";

client.bindModel("Fountain", ReplicatedStorage.Models.Fountain);
