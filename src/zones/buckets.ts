//!native
//!optimize 2
import { Bucket, Column, Mover } from "./records";
import { Positioned } from "./types";

export function newBucket(): Bucket {
	return {
		movers: new Map(),
		sources: new Map(),
		anchors: new Map(),
		limits: new Map(),
		nearest: new Map(),
		terms: new Map(),
		reaches: new Map(),
	};
}

function columnsOf(bucket: Bucket): Map<keyof Bucket, Column<unknown>> {
	return bucket as unknown as Map<keyof Bucket, Column<unknown>>;
}

export function sizeOf(bucket: Bucket): number {
	return (bucket.movers as unknown as Mover[]).size();
}

/** What has the `Position` of a mover that is in the world. */
export function sourceOf(mover: Mover): Positioned {
	return (mover.root || mover.point) as Positioned;
}

/** Makes the mover's next check a survey. */
export function voidClearance(mover: Mover): void {
	const { bucket, row } = mover;
	if (bucket === false) return;
	mover.resting = false;
	bucket.limits.set(row, 0);
	bucket.nearest.set(row, false);
	bucket.reaches.set(row, false);
}

export function addRow(bucket: Bucket, mover: Mover): void {
	const row = sizeOf(bucket) + 1;
	mover.bucket = bucket;
	mover.row = row;
	bucket.movers.set(row, mover);
	bucket.sources.set(row, sourceOf(mover));
	bucket.anchors.set(row, Vector3.zero);
	bucket.terms.set(row, Vector3.zero);
	voidClearance(mover);
}

export function removeRow(mover: Mover): void {
	const { bucket, row } = mover;
	if (bucket === false) return;
	const last = sizeOf(bucket);
	bucket.movers.get(last)!.row = row;
	for (const [, column] of columnsOf(bucket)) {
		column.set(row, column.get(last));
		column.delete(last);
	}
	mover.bucket = false;
}

export function moveRow(mover: Mover, to: Bucket): void {
	const row = sizeOf(to) + 1;
	for (const [name, column] of columnsOf(mover.bucket as Bucket)) {
		columnsOf(to).get(name)!.set(row, column.get(mover.row));
	}
	removeRow(mover);
	mover.bucket = to;
	mover.row = row;
}
