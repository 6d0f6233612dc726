import { Janitor } from "@rbxts/janitor";
import { Players, RunService } from "@rbxts/services";
import { connectLasting } from "../../support/lasting";
import { close } from "../../support/signal";
import { closeWriter, openWriter, writeByte, writeVarint } from "../../wire/bytes";
import { Packet } from "../../wire/protocol";
import type { Attachments } from "../../wire/references";
import { findRemotes, Remotes } from "../remotes";
import { notifyChannels, removeAll } from "./batch";
import { receivePoses, receiveReliable } from "./downlink";
import { animate } from "./models";
import { createResolver, refresh } from "./referents";
import { abandon, expireRequests, flush, transmit } from "./uplink";
import { playerKey, Replica, View } from "./view";

let lastNonce = 0;

function refreshPlayer(view: View, player: Player, leaving: boolean): void {
	const changes = new Map<Replica, number>();
	const resolver = createResolver(view, leaving ? player : undefined);
	refresh(view, [playerKey(player.UserId)], resolver, (replica, mask) => changes.set(replica, mask));
	for (const [replica, mask] of changes) notifyChannels(replica, mask);
}

/** Connects a view to the engine, and returns the function that ends both. It never yields. */
export function connect(view: View): () => void {
	const resolver = createResolver(view);
	const janitor = new Janitor();
	const session = new Janitor();
	let remotes: Remotes | undefined;

	const open = (found: Remotes) => {
		remotes = found;
		lastNonce += 1;
		view.nonce = lastNonce;
		const onReliable = (packet: buffer, attachments?: Attachments) =>
			receiveReliable(view, resolver, packet, attachments);
		session.Add(connectLasting(found.reliable.OnClientEvent, onReliable as Callback), "Disconnect");
		session.Add(
			connectLasting(found.poses.OnClientEvent, ((packet: buffer) => receivePoses(view, packet)) as Callback),
			"Disconnect",
		);
		const writer = openWriter();
		writeByte(writer, Packet.Hello);
		writeVarint(writer, view.nonce);
		writeVarint(writer, view.catalog.hash);
		transmit(view, found.reliable, closeWriter(writer), 1);
	};
	const shut = (reason: string) => {
		session.Cleanup();
		remotes = undefined;
		view.welcomed = false;
		view.offset = undefined;
		abandon(view, reason);
		removeAll(view, resolver);
	};
	const step = () => {
		if (remotes !== undefined && remotes.folder.Parent === undefined) {
			view.broken = undefined;
			shut("the ServerNetwork was destroyed");
		}
		const found = remotes === undefined && !view.destroyed ? findRemotes(view.catalog.name) : undefined;
		if (found !== undefined) open(found);
		if (view.welcomed) flush(view, remotes!, os.clock());
		else expireRequests(view, os.clock());
	};

	// Deferred past the game's own Heartbeat handlers, so that what they send leaves in the same frame (F2).
	janitor.Add(
		connectLasting(RunService.Heartbeat, () => task.defer(step)),
		"Disconnect",
	);
	janitor.Add(
		connectLasting(RunService.PreRender, () => animate(view)),
		"Disconnect",
	);
	janitor.Add(
		connectLasting(Players.PlayerAdded, (player) => refreshPlayer(view, player, false)),
		"Disconnect",
	);
	janitor.Add(
		connectLasting(Players.PlayerRemoving, (player) => refreshPlayer(view, player, true)),
		"Disconnect",
	);
	step();

	return () => {
		janitor.Destroy();
		if (remotes?.folder.Parent !== undefined) {
			if (view.welcomed) flush(view, remotes, os.clock());
			transmit(view, remotes.reliable, string.char(Packet.Goodbye), 1);
		}
		view.broken = "this ClientNetwork was destroyed; make a new one";
		shut("the ClientNetwork was destroyed");
		view.observers.clear();
		view.handlers.clear();
		view.held.clear();
		close(view.entered);
		close(view.exited);
	};
}
