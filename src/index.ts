export type { Observer } from "./support/observation";
export type { Connection, ReadonlySignal } from "./support/signal";
export { ZoneController } from "./zones/controller";
export type { ZoneGroup, ZoneStats } from "./zones/controller";
export { Accuracy, Detection } from "./zones/enums";
export type { GroupOf, GroupSettings } from "./zones/groups";
export type {
	Container,
	ExitReason,
	Item,
	Locatable,
	Occupant,
	Positioned,
	ShapeName,
	ZoneOptions,
} from "./zones/types";
export { Zone } from "./zones/zone";
export type { AnyZone } from "./zones/zone";
export { defineNetwork } from "./areas/catalog";
export { ClientNetwork } from "./areas/client/client-network";
export type { AnyClientObject, ClientCall, ClientObject } from "./areas/client/types";
export type { Network, NetworkDefinition, NetworkObject, PrefabDefinition, RpcDefinition } from "./areas/definition";
export { Area, MessageReceiver } from "./areas/names";
export type { AreaId, AreaKey } from "./areas/names";
export { ServerNetwork } from "./areas/server/server-network";
export type {
	AnyServerObject,
	AreaRequest,
	OwnerWrite,
	PlacementOptions,
	ServerCall,
	ServerObject,
	ViolationKind,
} from "./areas/server/types";
export type { AreaStats, ClientStats, PlayerStats, ServerStats, TrafficStats } from "./areas/stats";
export type { Codec, Value } from "./wire/codec";
export { Schema } from "./wire/schema";
export { Debug } from "./debug/debug";
