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
