// Makes the overlay's instances. None is a part, so no query or touch can hit one.
import { Workspace } from "@rbxts/services";

// Terrain stays at the origin, so an offset from it is a position in the world.

export function createWireframe(parent: Instance): WireframeHandleAdornment {
	const wireframe = new Instance("WireframeHandleAdornment");
	wireframe.Adornee = Workspace.Terrain;
	wireframe.AdornCullingMode = Enum.AdornCullingMode.Never;
	wireframe.AlwaysOnTop = true;
	wireframe.ZIndex = 0;
	wireframe.Thickness = 2;
	wireframe.Parent = parent;
	return wireframe;
}

/** A label that takes the size of its text, which is never read as markup. */
export function createText(parent: Instance, anchor: Vector2): TextLabel {
	const label = new Instance("TextLabel");
	label.RichText = false;
	label.AutoLocalize = false;
	label.AutomaticSize = Enum.AutomaticSize.XY;
	label.AnchorPoint = anchor;
	label.Position = UDim2.fromScale(anchor.X, anchor.Y);
	label.BackgroundColor3 = new Color3(0, 0, 0);
	label.BackgroundTransparency = 0.35;
	label.BorderSizePixel = 0;
	label.Font = Enum.Font.Code;
	label.TextColor3 = new Color3(1, 1, 1);
	label.TextSize = 14;
	label.Parent = parent;
	return label;
}

/** Text in the world, at the `StudsOffsetWorldSpace` of its `gui`. */
export interface Sign {
	readonly gui: BillboardGui;
	readonly label: TextLabel;
}

export function createSign(parent: Instance): Sign {
	const gui = new Instance("BillboardGui");
	gui.Adornee = Workspace.Terrain;
	gui.AlwaysOnTop = true;
	gui.LightInfluence = 0;
	gui.Size = UDim2.fromOffset(600, 200);
	gui.Parent = parent;
	return { gui, label: createText(gui, new Vector2(0.5, 0.5)) };
}
