export type { Observer } from "./support/observation";
export type { Connection, ReadonlySignal } from "./support/signal";
