-- Lune's entry point: lune run headless/main.luau <engine.rbxm> <driver> [arguments]
-- It loads the compiled engine, and lends it Lune's libraries and the one thing TypeScript cannot express.
local fs = require("@lune/fs")
local luau = require("@lune/luau")
local process = require("@lune/process")
local roblox = require("@lune/roblox")
local serde = require("@lune/serde")

local host = { fs = fs, luau = luau, process = process, roblox = roblox, serde = serde }

function host.variadic(callback)
	return function(...)
		return callback(table.pack(...))
	end
end

roblox.implementMethod("Instance", "WaitForChild", function(parent, name)
	return parent:FindFirstChild(name)
end)

-- roblox-ts's runtime asks for RunService as it loads.
local game = { GetService = function() return {} end }
local loaded, shared = {}, {}

local function load(module)
	local name = module:GetFullName()
	if loaded[name] == nil then
		local source = "--!native\nlocal script, require, game, _G, host = ...;" .. module.Source:gsub("^[^\n]*\n", "", if name:find("include") then 0 else 1)
		local chunk = luau.load(luau.compile(source, { optimizationLevel = 2 }), { debugName = "=" .. name, codegenEnabled = true })
		loaded[name] = { chunk(module, load, game, shared, host) }
	end
	return loaded[name][1]
end

load(roblox.deserializeModel(fs.readFile(process.args[1]))[1].out).main()
