import roblox from "eslint-plugin-roblox-ts";
import typescript from "typescript-eslint";

export default typescript.config(
	{ ignores: ["out", "build", "include"] },
	{
		files: ["**/*.ts"],
		extends: [typescript.configs.recommended],
		rules: {
			"@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", varsIgnorePattern: "^_" }],
			// A namespace is how roblox-ts writes a table of functions, and `require` is Roblox's own.
			"@typescript-eslint/no-namespace": "off",
			"@typescript-eslint/no-require-imports": "off",
		},
	},
	{
		files: ["**/*.ts"],
		ignores: ["scripts/**"],
		extends: [roblox.configs.recommended],
		// Luau callers expect multiple return values, as ZonePlus and the engine give them.
		rules: { "roblox-ts/no-user-defined-lua-tuple": "off" },
	},
);
