const REACH = 16;

/** A client may call an RPC on any object that it sees, however far away, so the server checks. */
export function canReach(player: Player, target: CFrame): boolean {
	// This is 0 for a player without a character.
	const distance = player.DistanceFromCharacter(target.Position);
	return distance > 0 && distance <= REACH;
}
