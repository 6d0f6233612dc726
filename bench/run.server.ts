// With no arguments, lists the workloads. With a workload, a contender, a seed and perhaps a peer's model, runs it.
import { HttpService } from "@rbxts/services";
import { Context, engine, Workload } from "./harness";

const workloads = new Array<Workload>();
for (const module of script.Parent!.GetDescendants()) {
	if (!module.IsA("ModuleScript") || module.Name.find("%.bench$")[0] === undefined) continue;
	const runtime = engine.home.server.load(game.FindFirstChild("RuntimeLib", true)!) as Record<string, Callback>;
	for (const workload of runtime.import(script, module) as Workload[]) workloads.push(workload);
}

const [id, contender, seed, peerModel] = engine.args as (string | undefined)[];
if (id === undefined) {
	const list = workloads.map((workload) => ({ ...workload, contenders: workload.contenders.map(([name]) => name) }));
	print(HttpService.JSONEncode(list));
} else {
	const place = engine.readBlueprints(engine.path).filter((service) => service.className === "ReplicatedStorage");
	const peer = peerModel === undefined ? [] : engine.readBlueprints(peerModel);
	const context: Context = {
		random: new Random(tonumber(seed)!),
		createWorld: (options) => engine.createWorld({ place, seed: tonumber(seed), ...options }),
		loadPeer: ({ server }) => server.load(server.insert(peer, server.game.GetService("ReplicatedStorage"))[0]),
	};
	const [, run] = workloads.find((workload) => workload.id === id)!.contenders.find(([name]) => name === contender)!;
	print(HttpService.JSONEncode(run(context)));
}
