import type { Headless } from "../../build/headless";

/** The headless engine, which is absent in Roblox. */
export const headless = (_G as { headless?: Headless }).headless;
