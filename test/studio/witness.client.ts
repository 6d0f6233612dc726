// The client's half of the probes. The server copies it into the player's Backpack.
const storage = game.GetService("ReplicatedStorage");
const [questions, flood, doomed] = ["Questions", "Flood", "Doomed"].map((name) => storage.WaitForChild(name));
const remote = questions as RemoteEvent;

let destroyed = false;
doomed.Destroying.Connect(() => (destroyed = true));

remote.OnClientEvent.Connect((question: string, list: defined[]) => {
	let kept = 0;
	if (question === "backlog") (flood as RemoteEvent).OnClientEvent.Connect(() => (kept += 1));
	task.wait(0.5);
	remote.FireServer(question === "backlog" ? kept : question === "destroyed" ? destroyed : list[2] === undefined);
});
remote.FireServer();
