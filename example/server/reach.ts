const REACH = 16;

/** A client may call an RPC on any object that it sees, however far away, so the server checks. */
export function canReach(player: Player, target: CFrame): boolean {
	const position = player.Character?.GetPivot().Position;
	return position !== undefined && vector.magnitude(position.sub(target.Position)) <= REACH;
}
