// Each zone is a folder of parts, of any shape and turned any way. Each side makes its own from the same folders.
import { Workspace } from "@rbxts/services";
import { Zone } from "@rbxts/zonecast";

export const town = new Zone(Workspace.Zones.Town);
export const crypt = new Zone(Workspace.Zones.Crypt);
export const lair = new Zone(Workspace.Zones.Lair);

// The floors overlap at the door. In a group, a player is on one at a time.
crypt.bindToGroup("floors");
lair.bindToGroup("floors");
