// V shows and hides the zones, and this client's stats.
import { Debug } from "@rbxts/zonecast";
import { client } from "./network";
import { onKey } from "./ui";

let shown = false;

onKey(Enum.KeyCode.V, () => {
	shown = !shown;
	if (shown) Debug.show(client);
	else Debug.hide();
});
