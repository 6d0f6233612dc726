import { ContextActionService, Players } from "@rbxts/services";

/** Runs `action` each time the key goes down. */
export function onKey(key: Enum.KeyCode, action: () => void): void {
	const handle = (_: string, state: Enum.UserInputState) => {
		if (state === Enum.UserInputState.Begin) action();
	};
	ContextActionService.BindAction(key.Name, handle, false, key);
}

/** Shows a line at the top of the screen for a few seconds. */
export function announce(text: string): void {
	const hud = Players.LocalPlayer.WaitForChild("PlayerGui").WaitForChild("Hud");
	const banner = hud.WaitForChild("Banner") as TextLabel;
	banner.Text = text;
	task.delay(4, () => {
		if (banner.Text === text) banner.Text = "";
	});
}
