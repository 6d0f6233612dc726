// The door is in the areas of both floors, so it stays in view of a player who walks through. The lever is in one.
import { server } from "./network";
import { canReach } from "./reach";

const door = server.instantiate("Door", {
	cframe: new CFrame(41, 8, 0),
	state: { open: false },
	areas: ["crypt", "lair"],
});
server.instantiate("Lever", { cframe: new CFrame(10, 2, -33), areas: ["crypt"] });

// This runs before the call is passed on to the others in the crypt.
server.onRpc("PullLever", (call) => {
	if (canReach(call.sender, call.object.getCFrame())) door.setState({ open: !door.state.open });
	else call.abort();
});
