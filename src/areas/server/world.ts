//!optimize 2
import { Emitter } from "../../support/signal";
import { newWorklist, Worklist } from "../../support/worklist";
import type { PoseTable } from "../../wire/pose-packet";
import type { Listeners, Observable } from "../callbacks";
import type { Catalog, Prefab } from "../catalog";
import { Area, AreaId, AreaKey } from "../names";
import { Queue } from "../queue";
import { noTraffic, PlayerStats } from "../stats";
import type { Message, Values } from "../values";
import type { ViolationKind } from "./types";

// Who sees what, as plain data. Both directions of every relation are kept, so that one change is a local update.

/** An area in use. It is forgotten when its last member and object have gone. */
export interface Place {
	readonly key: AreaKey;
	readonly members: Set<Viewer>;
	/** Hidden ones too. */
	readonly objects: Set<Entity>;
	objectCount: number;
	bytesSent: number;
	messagesSent: number;
}

/** Why a player is in an area: put there by the server, by its own request, or by a zone's binding. */
export type Holder = "hand" | "request" | object;

/** Channel masks by object, in the order in which the objects were first marked. */
export interface Marks {
	order: Entity[];
	masks: Map<Entity, number>;
}

/** An RPC on its way to clients. */
export interface Delivery extends Message {
	readonly entity?: Entity;
}

/** Something that a client asked for, and that a game's handler has a say in. */
export interface Job {
	/** Whether it must finish after the sender's earlier ordered jobs. */
	readonly ordered: boolean;
	/** Runs the handlers, and may yield or throw. */
	readonly run: () => void;
	readonly finish: (ok: boolean) => void;
	/** Handlers that it cannot do without. */
	readonly needs?: Listeners;
	/** Whether a client is waiting for its answer. */
	readonly awaited: boolean;
	deadline: number;
	outcome?: boolean;
}

/** A player, as the network knows it. */
export interface Viewer {
	readonly player: Player;
	readonly home: Place;
	/** Everyone, its home, then its named areas in the order it joined them. */
	readonly places: Place[];
	readonly holds: Map<AreaId, Set<Holder>>;
	readonly owned: Set<Entity>;
	readonly stats: PlayerStats;
	/** Counts the corrections made for it. It is per player, so that it tells nothing of others. */
	epoch: number;

	/** Whether its client has been welcomed. Until then nothing is marked or queued but `early`. */
	ready: boolean;
	readonly early: Queue<Delivery>;
	/** The areas that its client has been told it is in. */
	readonly announced: Set<AreaId>;
	/** Areas that it joined or left, and objects whose visibility may have changed, since it was last settled. */
	touched: Place[];
	readonly recheck: Worklist<Entity>;
	readonly changes: Marks;
	readonly corrections: Marks;

	outbox: string[];
	backlog: number;
	/** The last stamp that its client was told. */
	stamp: number;
	attached?: Map<string, { readonly base: number; readonly instances: readonly Instance[] }>;
	instanceCount: number;

	/** The nonce of a Hello that has yet to be answered. */
	hello?: number;
	welcomeAt: number;
	credit: number;
	creditAt: number;
	/** When its unreliable packets so far will have been paid for. */
	paidUntil: number;
	readonly reportedAt: Map<string, number>;

	readonly waiting: Queue<Job>;
	readonly running: Set<Job>;
	readonly ordered: Queue<Job>;
	parked: Job[];
	pumping: boolean;
}

/** Every object's pose. Thousands are read on each tick, and arrays side by side keep them in the processor's cache. */
export interface Motions extends PoseTable {
	readonly entities: Array<Entity | false>;
	/** When its lane last sent it: `UNSENT` if it has moved since, false at rest. */
	readonly sentAt: Array<number | false>;
	/** Its one area, while it is moving and needs nothing else: it is not hidden or owned. */
	readonly shortcuts: Array<Place | false>;
	/** Its link to the zones, if it follows them. */
	readonly trackers: Array<{ moved(): void; rested(): void; stop(): void } | false>;
	readonly free: number[];
}

/** A network object, as the server keeps it. */
export interface Entity extends Observable {
	readonly id: number;
	readonly world: World;
	readonly prefab: string;
	readonly spec: Prefab;
	readonly state: Values;
	/** Each field, encoded. */
	readonly fields: string[];
	destroyed: boolean;
	hidden: boolean;
	followsOwner?: boolean;
	owner?: Player;
	keeper?: Viewer;
	readonly motions: Motions;
	/** Where its pose is in `motions`. Once it is destroyed it has no slot, and keeps its pose itself. */
	slot: number;
	lastPose?: CFrame;

	/** The areas it was put in by hand, those that zones put it in, and all that it is in. */
	readonly placed: AreaKey[];
	zoned?: Map<Holder, AreaId>;
	places: readonly Place[];
	/** Those whose clients have been sent it. */
	readonly viewers: Set<Viewer>;

	/** Its last message, with that message's mask and pose, shared by all who need the same. */
	encoded?: string;
	encodedMask?: number;
	encodedPose?: CFrame;
	/** For each channel, the owner's epoch before which its writes are void. */
	voided?: Map<number, number>;
	/** The sequence number of the owner's latest pose. */
	sequence?: number;
}

/** The moving objects of all prefabs with one rate and kind of pose. */
export interface Lane {
	readonly spec: Prefab;
	/** Slots, sorted by id. */
	moving: number[];
	started: number[];
	/** The number of its latest tick. */
	tick: number;
}

export interface World {
	readonly catalog: Catalog;
	readonly entities: Map<number, Entity>;
	readonly viewers: Map<Player, Viewer>;
	/** Players who are leaving but still have a parent, and must not be taken for new ones. */
	readonly leaving: Set<Player>;
	readonly places: Map<AreaKey, Place>;
	readonly everyone: Place;
	readonly motions: Motions;
	readonly lanes: readonly Lane[];
	readonly laneOf: ReadonlyMap<Prefab, Lane>;
	/** Viewers with something to settle, to send, and to attend to at the next tick. */
	readonly unsettled: Set<Viewer>;
	readonly sending: Set<Viewer>;
	readonly busy: Set<Viewer>;
	stamp: number;
	destroyed: boolean;
	readonly departedStats: PlayerStats;

	readonly entered: Emitter<[Player, AreaId]>;
	readonly exited: Emitter<[Player, AreaId]>;
	readonly violation: Emitter<[Player, ViolationKind, string]>;
	readonly handlers: Map<string, Listeners>;
	readonly approvers: Listeners;
	readonly writeHooks: Map<string, Listeners>;
}

export function createPlace(key: AreaKey): Place {
	return { key, members: new Set(), objects: new Set(), objectCount: 0, bytesSent: 0, messagesSent: 0 };
}

export function createWorld(catalog: Catalog): World {
	const lanes: Lane[] = [];
	const laneOf = new Map<Prefab, Lane>();
	for (const spec of catalog.prefabs) {
		const shared = lanes.find((lane) => lane.spec.rate === spec.rate && lane.spec.pose === spec.pose);
		const lane = shared ?? { spec, moving: [], started: [], tick: 0 };
		if (shared === undefined) lanes.push(lane);
		laneOf.set(spec, lane);
	}
	const everyone = createPlace(Area.Everyone);
	return {
		catalog,
		entities: new Map(),
		viewers: new Map(),
		leaving: new Set(),
		places: new Map([[everyone.key, everyone]]),
		everyone,
		motions: {
			ids: [],
			cframes: [],
			positions: [],
			looks: [],
			entities: [],
			sentAt: [],
			shortcuts: [],
			trackers: [],
			free: [],
		},
		lanes,
		laneOf,
		unsettled: new Set(),
		sending: new Set(),
		busy: new Set(),
		stamp: math.floor(os.clock() * 1000),
		destroyed: false,
		departedStats: { ...noTraffic(), violations: 0 },
		entered: new Emitter("ServerNetwork.playerEntered"),
		exited: new Emitter("ServerNetwork.playerExited"),
		violation: new Emitter("ServerNetwork.violation"),
		handlers: new Map(),
		approvers: { list: [] },
		writeHooks: new Map(),
	};
}

/** The player's viewer, made on first use, since a game's PlayerAdded handler may run before ours. */
export function viewerOf(world: World, player: Player): Viewer | undefined {
	const known = world.viewers.get(player);
	if (known !== undefined || player.Parent === undefined || world.leaving.has(player) || world.destroyed)
		return known;
	const home = createPlace(player);
	const viewer: Viewer = {
		player,
		home,
		places: [world.everyone, home],
		holds: new Map(),
		owned: new Set(),
		stats: { ...noTraffic(), violations: 0 },
		epoch: 0,
		ready: false,
		early: new Queue(),
		announced: new Set(),
		touched: [],
		recheck: newWorklist(),
		changes: { order: [], masks: new Map() },
		corrections: { order: [], masks: new Map() },
		outbox: [],
		backlog: 0,
		stamp: -1,
		instanceCount: 0,
		welcomeAt: -math.huge,
		credit: 0,
		creditAt: -math.huge,
		paidUntil: -math.huge,
		reportedAt: new Map(),
		waiting: new Queue(),
		running: new Set(),
		ordered: new Queue(),
		parked: [],
		pumping: false,
	};
	home.members.add(viewer);
	world.everyone.members.add(viewer);
	world.places.set(player, home);
	world.viewers.set(player, viewer);
	return viewer;
}

/** An area that the viewer shares with the object, unless that is hidden. */
export function sharedPlace(viewer: Viewer, entity: Entity): Place | undefined {
	if (entity.hidden) return undefined;
	for (const place of entity.places) if (place.members.has(viewer)) return place;
}

/** The one rule of visibility: returns the area through which the viewer sees the object, or `undefined`. */
export function seenThrough(viewer: Viewer, entity: Entity): Place | undefined {
	return sharedPlace(viewer, entity) ?? (entity.keeper === viewer ? viewer.home : undefined);
}

/** The object with an id that a client named. A hidden one is the same as one that does not exist. */
export function findSeen(world: World, viewer: Viewer, id: number): Entity | undefined {
	const entity = world.entities.get(id);
	return entity !== undefined && seenThrough(viewer, entity) !== undefined ? entity : undefined;
}
