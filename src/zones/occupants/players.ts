import { Janitor } from "@rbxts/janitor";
import { Players } from "@rbxts/services";
import { connectLasting } from "../../support/lasting";
import { deliver } from "../events/delivery";
import { localPlayerLane } from "../lanes";
import { Lane, Mover } from "../records";
import { newMover } from "./bodies";
import { markStale, releaseMover } from "./movers";

const rosters = new Map<Lane, Map<Player, Mover>>();

/** The player as the lane's checks know it, if they are running. */
export function trackedPlayer(player: Player, lane: Lane): Mover | undefined {
	return rosters.get(lane)?.get(player);
}

/** Follows every player, or in the local lane only the local one. Returns the way to stop. */
export function followPlayers(lane: Lane): () => void {
	const roster = new Map<Player, Mover>();
	const janitor = new Janitor();
	const watches = new Map<Player, Janitor>();
	rosters.set(lane, roster);

	const add = (player: Player) => {
		if (roster.has(player)) return;
		const mover = newMover(player, lane);
		const changed = () => {
			if (roster.get(player) === mover) markStale(mover);
		};
		const watch = new Janitor();
		watch.Add(connectLasting(player.CharacterAdded, changed));
		watch.Add(connectLasting(player.CharacterRemoving, changed));
		watches.set(player, watch);
		roster.set(player, mover);
		changed();
	};
	const remove = (player: Player) => {
		const mover = roster.get(player);
		if (mover === undefined) return;
		roster.delete(player);
		watches.get(player)!.Destroy();
		watches.delete(player);
		releaseMover(mover, "left");
	};
	const left = (player: Instance) => {
		remove(player as Player);
		deliver();
	};

	if (lane === localPlayerLane) {
		add(Players.LocalPlayer);
	} else {
		janitor.Add(connectLasting(Players.PlayerAdded, add));
		janitor.Add(connectLasting(Players.PlayerRemoving, left));
		// A player who was already on the way out is still listed, but PlayerRemoving will not fire again.
		janitor.Add(connectLasting(Players.ChildRemoved, left));
		for (const player of Players.GetPlayers()) add(player);
	}
	return () => {
		janitor.Destroy();
		rosters.delete(lane);
		for (const [player] of roster) remove(player);
	};
}
