//!optimize 2
import { closeWriter, openWriter, Reader, readVarint, Writer, writeByte, writeVarint } from "./bytes";
import { float64, text } from "./scalars";

/** Part of the definition's hash, so that two versions of the package refuse each other. */
export const PROTOCOL_VERSION = 1;

/**
 * The server's reliable packet is a run of these messages. A "change" is an object's id, a mask of `Channel` bits and
 * then each value in the mask. Numbers are varints.
 */
export const enum ToClient {
	/** The nonce of the Hello. Always first in its packet; a client ignores all that comes before it. */
	Welcome,
	/** The nonce of a Hello whose hash differed. */
	Mismatch,
	/** How much more the client may send. */
	Credit,
	/** The stamp of the poses that follow. */
	Clock,
	/** An area id. */
	Entered,
	/** An area id. */
	Exited,
	/** A prefab's index and a change with every channel. */
	Spawn,
	/** A change. An owner skips the channels that it writes itself. */
	Update,
	/** An epoch and a change, for the owner, whose writes from earlier epochs are void. */
	Correction,
	/** A count, then the ids of that many objects, each as the step from the one before. */
	Remove,
	/** Ends a batch of the six above, and runs its callbacks. */
	Settled,
	/** The number from which the next message's instances count. */
	Instances,
	/** An RPC's index, the sender, the object's id if it is on one, and the arguments. */
	Call,
	/** A ticket and the result. */
	Answer,
	/** A ticket. */
	Refusal,
}

/** The first byte of a client's reliable packet. */
export const enum Packet {
	/** A nonce and the definition's hash. */
	Hello,
	Goodbye,
	/** A count, then that many `ToServer` messages, each behind its length. */
	Messages,
}

/** A client's messages. Its unreliable packet is a run of `Pose` messages, each behind its length. */
export const enum ToServer {
	/** An RPC's index, receiver, ticket or 0, the object's id if it is on one, areas, instance base and arguments. */
	Call,
	/** A ticket, a `Request`, an area id and, for an object request, the object's id. */
	Request,
	/** An object's id, an epoch, a mask and the fields in it. */
	State,
	/** An object's id, an epoch, a sequence number and a pose. */
	Pose,
}

export const enum Request {
	Join,
	Leave,
	AddObject,
	RemoveObject,
}

/** The bits of a change's mask. State fields follow, in the order of their names. */
export const enum Channel {
	Owner = 1,
	Pose = 2,
	FirstField = 4,
}

/** As many fields as a 32-bit mask has room for. */
export const MAX_FIELDS = 30;
export const MAX_AREA_NAME_BYTES = 100;

const areaName = text(MAX_AREA_NAME_BYTES);

/** A message of a type and one number. */
export function numberMessage(kind: ToClient, value: number): string {
	const writer = openWriter();
	writeByte(writer, kind);
	writeVarint(writer, value);
	return closeWriter(writer);
}

/** Writes an area id that is known to be valid. The usual small whole number takes one byte. */
export function writeAreaId(writer: Writer, id: number | string): void {
	if (typeIs(id, "number") && id >= 0 && id < 2 ** 32 && id % 1 === 0) return writeVarint(writer, id + 2);
	writeByte(writer, typeIs(id, "string") ? 0 : 1);
	(typeIs(id, "string") ? areaName : float64).write(writer, id);
}

export function readAreaId(reader: Reader): number | string {
	const code = readVarint(reader);
	return code === 0 ? areaName.read(reader) : code === 1 ? float64.read(reader) : code - 2;
}

/** A 32-bit hash that tells two definitions apart. It guards against mistakes, not attacks. */
export function hashText(source: string): number {
	let hash = 0;
	for (const index of $range(1, source.size())) hash = (hash * 65599 + source.byte(index)[0]) % 4294967291;
	return hash;
}
