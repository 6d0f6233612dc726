import { defineClass } from "../core/classes";
import { raise } from "../core/errors";
import { createNode, emit, findChildOfClass, isA, Node, store } from "../core/node";
import type { Peer } from "../core/peer";
import { disconnectAll } from "../core/signal";
import { destroy, setParent } from "../core/tree";
import { assemblyOf } from "./assembly";
import { indexOf } from "./part-index";
import { anyWithin, boxOf, solidsOf } from "./solids";

const interestOf = (part: Node) => findChildOfClass(part, "TouchTransmitter");

/** Only Workspace is simulated (Q17). */
const isSimulated = (part: Node) => part.root !== undefined && isA(part.root, "Workspace");

/** The parts that this one is in contact with, where either of the two listens (T1, T2). */
function contactsOf(part: Node): Node[] {
	if (!isSimulated(part) || part.props.CanTouch === false) return [];
	const listens = interestOf(part) !== undefined;
	return indexOf(part.root!)
		.near(boxOf(part))
		.filter(
			(other) =>
				other.props.CanTouch === true &&
				(listens || interestOf(other) !== undefined) &&
				!(part.props.Anchored === true && other.props.Anchored === true) &&
				!assemblyOf(part).includes(other) &&
				anyWithin(solidsOf(part), solidsOf(other), 1e-3),
		);
}

/** Fires a touch event on both parts, whether or not they are near each other. */
export function fireTouch(a: Node, b: Node, name: "Touched" | "TouchEnded"): void {
	if (interestOf(a)) emit(a, name, b.instance);
	if (interestOf(b)) emit(b, name, a.instance);
}

function link(a: Node, b: Node): void {
	(a.touching ??= new Set()).add(b);
	(b.touching ??= new Set()).add(a);
}

function separate(a: Node, b: Node, announce: boolean): void {
	a.touching!.delete(b);
	b.touching!.delete(a);
	if (announce) fireTouch(a, b, "TouchEnded");
}

/** Call before a part moves physically: its touches are looked at in the next physics phase. */
export function wake(part: Node): void {
	const { awake, switches, touchInterests } = part.peer;
	if (touchInterests === 0 || awake.has(part)) return;
	awake.add(part);
	// T7: an overlap that no physical move began may never be reported.
	if (!switches.eagerTouches) for (const other of contactsOf(part)) link(part, other);
}

/** Call when a part is placed, parented or listened to by a script, which may or may not give touches (T7). */
export function disturb(part: Node): void {
	if (part.peer.switches.eagerTouches) wake(part);
}

function endTouches(part: Node): void {
	if (!part.touching) return;
	for (const other of table.clone(part.touching)) separate(part, other, part.peer.switches.eagerTouches);
}

/** The physics phase's touch events. */
export function stepTouches(peer: Peer): void {
	const awake = [...peer.awake];
	peer.awake.clear();
	for (const part of awake) {
		const contacts = contactsOf(part);
		for (const other of part.touching ? [...part.touching] : []) {
			if (!contacts.includes(other)) separate(part, other, true);
		}
		for (const other of contacts) {
			if (part.touching?.has(other) || part.props.CanTouch === false || other.props.CanTouch === false) continue;
			link(part, other);
			fireTouch(part, other, "Touched");
		}
	}
}

function listen(part: Node): void {
	if (part.props.CanTouch === false) raise("Cannot connect to a touch event of a part whose CanTouch is false");
	if (interestOf(part)) return;
	part.peer.touchInterests += 1;
	setParent(createNode(part.peer, "TouchTransmitter", "TouchInterest"), part);
	disturb(part);
}

defineClass("BasePart", {
	events: ["Touched", "TouchEnded"],
	connecting: { Touched: listen, TouchEnded: listen },
	setters: {
		CanTouch: (part, value: boolean) => {
			if (!value) {
				endTouches(part);
				for (const name of ["Touched", "TouchEnded"]) {
					const event = part.events?.get(name);
					if (event) disconnectAll(event);
				}
				const interest = interestOf(part);
				if (interest) destroy(interest);
			}
			store(part, "CanTouch", value);
		},
	},
	reparented: (part) => (isSimulated(part) ? disturb(part) : endTouches(part)),
});
