//!native
//!optimize 2
import { fail, show } from "../../support/errors";
import { Channel } from "../../wire/protocol";
import { Listeners, observeChannel } from "../callbacks";
import { Prefab, rpcOn } from "../catalog";
import { AreaId, AreaKey, checkPlayer, MessageReceiver } from "../names";
import { checkPose, encodeClearing, encodePatch, fieldOf, Values } from "../values";
import { audienceOf, broadcast, checkServerReceiver, encodeCall } from "./delivery";
import { assign, destroyEntity, hide, transfer } from "./entities";
import { correct } from "./marks";
import { move, poseOf, takeSlot, UNSENT } from "./motions";
import { Entity, Holder, Motions, Place, Viewer, viewerOf, World } from "./world";

const ZERO = Vector3.zero;

// Not per world, so that an object of another or a replaced ServerNetwork is never taken for one of this.
let lastId = 0;

function checkAlive(call: string, entity: Entity): void {
	if (entity.destroyed)
		fail(call, `this ${entity.prefab} (id ${entity.id}) was destroyed; check its \`destroyed\` first`);
}

/** An entity with the methods of `ServerObject`, which documents them. */
export class ServerEntity implements Entity {
	public readonly id: number;
	public readonly prefab: string;
	public destroyed = false;
	public hidden = false;
	public followsOwner?: boolean;
	public owner?: Player;
	public keeper?: Viewer;
	public readonly motions: Motions;
	public slot: number;
	public readonly placed: AreaKey[] = [];
	public zoned?: Map<Holder, AreaId>;
	public places: readonly Place[] = [];
	public readonly viewers = new Set<Viewer>();
	public observers?: Map<number, Listeners>;

	constructor(
		public readonly world: World,
		public readonly spec: Prefab,
		cframe: CFrame,
		public readonly state: Values,
		public readonly fields: string[],
	) {
		lastId += 1;
		this.id = lastId;
		this.prefab = spec.name;
		this.motions = world.motions;
		this.slot = takeSlot(world.motions, this, cframe);
		world.entities.set(this.id, this);
	}

	public getCFrame(): CFrame {
		return poseOf(this);
	}

	public setCFrame(cframe: CFrame): void {
		const { motions, slot } = this;
		if (motions.shortcuts[slot] && typeIs(cframe, "CFrame")) {
			const position = cframe.Position;
			const look = cframe.LookVector;
			const positions = motions.positions;
			// Zero times NaN or infinity is not zero.
			if (position !== positions[slot] && position.add(look).mul(0) === ZERO) {
				positions[slot] = position;
				motions.looks[slot] = look;
				motions.cframes[slot] = cframe;
				motions.sentAt[slot] = UNSENT;
				return;
			}
		}
		checkAlive("ServerObject.setCFrame", this);
		checkPose("ServerObject.setCFrame", this.spec, cframe);
		correct(this, Channel.Pose);
		move(this, cframe);
	}

	public setState(patch: Values): void {
		checkAlive("ServerObject.setState", this);
		assign(this, encodePatch("ServerObject.setState", this.spec, patch), patch, true);
	}

	public clearState(field: string): void {
		checkAlive("ServerObject.clearState", this);
		assign(this, encodeClearing("ServerObject.clearState", this.spec, field), new Map(), true);
	}

	public setOwner(owner: Player | undefined): void {
		checkAlive("ServerObject.setOwner", this);
		if (owner !== undefined) checkPlayer("ServerObject.setOwner", owner);
		const keeper = owner && viewerOf(this.world, owner);
		// The same as if the player had left just after this call, rather than just before.
		if (owner !== undefined && keeper === undefined && this.followsOwner) destroyEntity(this);
		else transfer(this, keeper);
	}

	public setHidden(hidden: boolean): void {
		checkAlive("ServerObject.setHidden", this);
		if (!typeIs(hidden, "boolean")) fail("ServerObject.setHidden", `expected true or false, got ${show(hidden)}`);
		hide(this, hidden);
	}

	public getAreas(): AreaKey[] {
		return this.places.map((place) => place.key);
	}

	public observe(name: string, callback: Callback): () => void {
		checkAlive("ServerObject.observe", this);
		const field = fieldOf("ServerObject.observe", this.spec, name);
		return observeChannel("ServerObject.observe", this, field.bit, callback, this.state.get(name));
	}

	public observeOwner(callback: Callback): () => void {
		checkAlive("ServerObject.observeOwner", this);
		return observeChannel("ServerObject.observeOwner", this, Channel.Owner, callback, this.owner);
	}

	public callRpc(name: string, receiver: MessageReceiver, ...args: unknown[]): void {
		const call = "ServerObject.callRpc";
		checkAlive(call, this);
		const rpc = rpcOn(call, this.world.catalog, name, this.spec);
		checkServerReceiver(call, receiver);
		const delivery = encodeCall(call, rpc, undefined, this, args);
		broadcast(this.world, audienceOf(this), delivery);
	}

	public destroy(): void {
		destroyEntity(this);
	}
}
