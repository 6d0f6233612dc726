import roblox from "eslint-plugin-roblox-ts";

export default [
	{ ignores: ["out", "build", "include"] },
	roblox.configs.recommended,
	// Luau callers expect multiple return values, as ZonePlus and the engine give them.
	{ rules: { "roblox-ts/no-user-defined-lua-tuple": "off" } },
];
