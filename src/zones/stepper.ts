//!native
//!optimize 2
// The step, and the one Heartbeat connection that runs it while anything listens.
import { RunService } from "@rbxts/services";
import { connectLasting } from "../support/lasting";
import { fire, hasListeners } from "../support/signal";
import { enlist, newWorklist, takeAll } from "../support/worklist";
import { checkLane, finishRound, wakeDisturbed } from "./checks/rounds";
import { activeLanes, partLane } from "./lanes";
import { refreshStale } from "./occupants/movers";
import { runScouts, searchAgain } from "./occupants/visitors";
import { Core } from "./records";
import { polledZones, pollZones } from "./space/motion";
import { changedZones, grid } from "./space/pieces";

const SECONDS_BETWEEN_UPDATES = 0.1;

let heartbeat: RBXScriptConnection | undefined;
let automatic = true;
let updateListeners = 0;
let busy = false;
let clock = 0;
let steps = 0;

const awaitingUpdate = newWorklist<Core>();
const lastUpdates = setmetatable(new Map<Core, number>(), { __mode: "k" });
let afterwards: (() => void)[] | undefined;

function announceUpdates(): void {
	for (const zone of takeAll(awaitingUpdate)) {
		const since = clock - (lastUpdates.get(zone) ?? -math.huge);
		if (zone.settings.respectUpdateQueue && since < SECONDS_BETWEEN_UPDATES && !zone.destroyed) {
			enlist(awaitingUpdate, zone);
			continue;
		}
		lastUpdates.set(zone, clock);
		fire(zone.updated);
	}
}

function advance(dt: number): void {
	clock += dt;
	steps += 1;
	// Most steps have none of these to do, and a call costs more than a look.
	if (polledZones.count > 0) pollZones(true);
	if (changedZones.count > 0) {
		for (const zone of takeAll(changedZones)) {
			searchAgain(zone);
			if (hasListeners(zone.updated)) enlist(awaitingUpdate, zone);
		}
	}
	if (partLane.zoneCount > 0) runScouts(dt);
	if (grid.disturbedLevels.size() > 0) wakeDisturbed();
	for (const lane of activeLanes) {
		if (lane.stale.size() > 0) refreshStale(lane);
		checkLane(lane, dt);
	}
	const chores = afterwards;
	afterwards = undefined;
	finishRound();
	if (chores !== undefined) {
		for (const chore of chores) chore();
		syncHeartbeat();
	}
	if (awaitingUpdate.count > 0) announceUpdates();
}

/** Runs `work`, unless a handler is asking from inside a step, which will then do the same work itself. */
function exclusively(work: (dt: number) => void, dt: number): void {
	if (busy) return;
	busy = true;
	debug.profilebegin("Zonecast.zones");
	const [ok, problem] = pcall(work, dt);
	debug.profileend();
	busy = false;
	if (!ok) error(problem, 0);
}

export function step(dt: number): void {
	exclusively(advance, dt);
}

/** Checks the hurried occupants and delivers what is queued, without waiting for a step. */
export function flush(): void {
	exclusively(finishRound, 0);
}

export function stepsBegun(): number {
	return steps;
}

/** Runs the chore once the next step has announced its changes. */
export function afterNextStep(chore: () => void): void {
	(afterwards ??= []).push(chore);
	syncHeartbeat();
}

/** Connects to Heartbeat if there is work for it, and disconnects if there is none. */
export function syncHeartbeat(): void {
	const needed = activeLanes.size() > 0 || updateListeners > 0 || afterwards !== undefined;
	if (!needed) takeAll(awaitingUpdate);
	if (needed && automatic) {
		heartbeat ??= connectLasting(RunService.Heartbeat, step);
	} else {
		heartbeat?.Disconnect();
		heartbeat = undefined;
	}
}

export function setAutomatic(enabled: boolean): void {
	automatic = enabled;
	syncHeartbeat();
}

export function countUpdateListeners(change: 1 | -1): void {
	updateListeners += change;
	syncHeartbeat();
}
