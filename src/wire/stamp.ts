/** A stamp is the server's clock in milliseconds. It travels in 24 bits, so it wraps every 4.7 hours. */
export const STAMP_RANGE = 2 ** 24;

/** The whole stamp that `wrapped` stands for, taken to be the one closest to `near`. */
export function unwrapStamp(wrapped: number, near: number): number {
	return wrapped + math.round((near - wrapped) / STAMP_RANGE) * STAMP_RANGE;
}
