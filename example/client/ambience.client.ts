// Each place has its own light. This needs no network: the client watches its own character.
import { Lighting, TweenService } from "@rbxts/services";
import { crypt, lair, town } from "../shared/zones";

function setAmbience(name: string, brightness: number, colour: Color3): void {
	print(`ambience: ${name}`);
	TweenService.Create(Lighting, new TweenInfo(1), { Brightness: brightness, OutdoorAmbient: colour }).Play();
}

town.localPlayerEntered.Connect(() => setAmbience("sunny", 2, Color3.fromRGB(150, 150, 140)));
crypt.localPlayerEntered.Connect(() => setAmbience("gloomy", 0, Color3.fromRGB(50, 55, 110)));
lair.localPlayerEntered.Connect(() => setAmbience("fiery", 0.5, Color3.fromRGB(170, 55, 30)));
