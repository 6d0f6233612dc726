import { report } from "../../support/errors";
import { HANDLER_TIMEOUT, MAX_RUNNING_HANDLERS, MAX_WAITING_CALLS } from "../limits";
import type { Job, Viewer, World } from "./world";

function isPresent(world: World, viewer: Viewer): boolean {
	return world.viewers.get(viewer.player) === viewer;
}

function conclude(world: World, viewer: Viewer, job: Job, ok: boolean): void {
	// A handler that timed out may still return.
	if (!viewer.running.delete(job) || !isPresent(world, viewer)) return;
	job.outcome = ok;
	if (!job.ordered) job.finish(ok);
	pump(world, viewer);
}

function work(world: World, viewer: Viewer, job: Job): void {
	const [ok] = xpcall(job.run, (problem) => report(debug.traceback(tostring(problem), 2)));
	conclude(world, viewer, job, ok);
}

/** Finishes ordered jobs whose turn has come, and starts waiting ones while there is room. */
function pump(world: World, viewer: Viewer): void {
	if (viewer.pumping) return;
	viewer.pumping = true;
	const { waiting, running, ordered } = viewer;
	while (isPresent(world, viewer)) {
		const outcome = ordered.peek()?.outcome;
		if (outcome !== undefined) {
			ordered.shift()!.finish(outcome);
		} else if (waiting.length > 0 && running.size() < MAX_RUNNING_HANDLERS) {
			const job = waiting.shift()!;
			job.deadline = os.clock() + HANDLER_TIMEOUT;
			running.add(job);
			task.spawn(work, world, viewer, job);
		} else break;
	}
	viewer.pumping = false;
}

/** Runs a job as soon as the sender's earlier ones leave room, and its handler exists. */
export function submit(world: World, viewer: Viewer, job: Job): void {
	world.busy.add(viewer);
	if (job.needs?.list.isEmpty()) {
		if (viewer.parked.push(job) > MAX_WAITING_CALLS) viewer.parked.shift()!.finish(false);
		return;
	}
	// Its handler may be so new that earlier calls are still parked.
	if (viewer.parked.some(({ needs }) => needs === job.needs)) offerParked(world, viewer);
	if (job.ordered) viewer.ordered.push(job);
	viewer.waiting.push(job);
	pump(world, viewer);
}

function offerParked(world: World, viewer: Viewer): void {
	const parked = viewer.parked;
	viewer.parked = [];
	for (const job of parked) if (isPresent(world, viewer)) submit(world, viewer, job);
}

/** Offers the jobs that had no handler again, now that there is a new one. */
export function unpark(world: World): void {
	for (const viewer of [...world.busy]) offerParked(world, viewer);
}

/** Whether a viewer has so much unfinished that it should be given no credit to send more. */
export function isBackedUp(viewer: Viewer): boolean {
	return viewer.waiting.length > 0 || viewer.ordered.length > MAX_RUNNING_HANDLERS;
}

/** Ends the jobs that are past their deadline, and returns whether any are left. A handler's thread is left to run. */
export function expireJobs(world: World, viewer: Viewer, now: number): boolean {
	for (const job of [...viewer.running]) {
		if (now < job.deadline) continue;
		warn(
			`ServerNetwork: a handler for ${viewer.player.Name} took over ${HANDLER_TIMEOUT} s, so its call was aborted`,
		);
		conclude(world, viewer, job, false);
	}
	const isLate = (job: Job) => job.awaited && now >= job.deadline;
	if (viewer.parked.some(isLate)) {
		const late = viewer.parked.filter(isLate);
		viewer.parked = viewer.parked.filter((job) => !isLate(job));
		for (const job of late) job.finish(false);
	}
	return !viewer.running.isEmpty() || !viewer.parked.isEmpty();
}
