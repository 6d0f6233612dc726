local Zone, ZoneController = require(game.ReplicatedStorage.Zone), require(game.ReplicatedStorage.Zone.ZoneController)
-- A ZonePlus user's script, which touches each documented member. Only the line above is changed to run it on Zonecast.
local Players = game:GetService("Players")
local onClient = game:GetService("RunService"):IsClient()
local INSIDE, OUTSIDE = Vector3.new(0, 0, 0), Vector3.new(50, 0, 0)

local function newPart(name, position, size, parent)
	local part = Instance.new("Part")
	part.Name = name
	part.Size = Vector3.new(size, size, size)
	part.CFrame = CFrame.new(position)
	part.Anchored = true
	part.Parent = parent or workspace
	return part
end

local function names(list)
	local found = {}
	for _, instance in list or {} do
		table.insert(found, instance.Name)
	end
	table.sort(found)
	return "[" .. table.concat(found, " ") .. "]"
end

local function section(title, body)
	local ok, problem = pcall(body)
	if not ok then
		print(title, "threw", problem)
	end
end

task.wait(0.5)
local player = Players:GetPlayers()[1]
local function moveTo(position)
	player.Character:PivotTo(CFrame.new(position))
	task.wait(0.3)
end
moveTo(OUTSIDE)

local folder = Instance.new("Folder")
folder.Parent = workspace
local wall = newPart("Wall", INSIDE, 10, folder)
local zone = Zone.new(folder)

section("properties", function()
	print("defaults", zone.accuracy, zone.enterDetection, zone.exitDetection, zone.autoUpdate, zone.respectUpdateQueue)
	print("read-only", names(zone.zoneParts), zone.region.Size, zone.volume, zone.worldModel == workspace)
	zone:setAccuracy("Precise")
	zone:setDetection(Zone.enum.Detection.WholeBody)
	print("set", zone.accuracy == Zone.enum.Accuracy.Precise, zone.enterDetection, zone.exitDetection)
	zone.accuracy = Zone.enum.Accuracy.High
	zone.enterDetection = Zone.enum.Detection.Centre
	zone.exitDetection = Zone.enum.Detection.Centre
	zone.autoUpdate = true
	zone.respectUpdateQueue = false
end)

section("players", function()
	local noun = if onClient then "localPlayer" else "player"
	local entered = zone[noun .. "Entered"]:Connect(function(who)
		print("entered", who)
	end)
	task.spawn(function()
		print("exited", zone[noun .. "Exited"]:Wait())
	end)
	moveTo(INSIDE)
	print("findPlayer", zone:findPlayer(player), onClient and zone:findLocalPlayer())
	print("getPlayers", names(zone:getPlayers()))
	section("getTouchingZones", function()
		local zones, parts = ZoneController.getTouchingZones(player.Character)
		print("getTouchingZones", #zones, parts and parts[wall] == zone)
	end)
	section("getTouchingZones of a player", function()
		print("getTouchingZones of a player", #ZoneController.getTouchingZones(player))
	end)
	moveTo(OUTSIDE)
	entered:Disconnect()
end)

section("points", function()
	local inside, parts = zone:findPoint(INSIDE)
	print("findPoint", inside, names(parts), zone:findPoint(OUTSIDE))
	local point, pointParts = zone:getRandomPoint()
	print("getRandomPoint", (zone:findPoint(point)), names(pointParts))
end)

section("items", function()
	local crate = newPart("Crate", OUTSIDE, 1)
	zone.itemEntered:Connect(function(item)
		print("itemEntered", item)
	end)
	zone.itemExited:Connect(function(item)
		print("itemExited", item)
	end)
	zone:trackItem(crate)
	crate.CFrame = CFrame.new(INSIDE)
	task.wait(0.3)
	local inside, parts = zone:findItem(crate)
	print("findItem", inside, names(parts), names(zone:getItems()))
	zone:untrackItem(crate)
	task.wait(0.3)
	local calls = {}
	zone:onItemEnter(crate, function()
		table.insert(calls, "enter")
	end)
	zone:onItemExit(crate, function()
		table.insert(calls, "exit")
	end)
	task.wait(0.3)
	crate.CFrame = CFrame.new(OUTSIDE)
	task.wait(0.3)
	print("onItem", table.concat(calls, " "))
	crate:Destroy()
end)

section("parts", function()
	local ball = newPart("Ball", INSIDE, 1)
	ball.Anchored = false
	local post = newPart("Post", INSIDE, 1)
	local inside, parts = zone:findPart(ball)
	print("findPart", inside, names(parts), names(zone:getParts()))
	zone.partEntered:Connect(function(part)
		print("partEntered", part)
	end)
	zone.partExited:Connect(function(part)
		print("partExited", part)
	end)
	task.wait(0.3)
	ball:Destroy()
	post:Destroy()
	task.wait(0.3)
end)

section("updates", function()
	local updated = zone.updated:Connect(function()
		print("updated", zone.volume)
	end)
	wall.Size = Vector3.new(18, 10, 10)
	task.wait(0.3)
	updated:Disconnect()
	print("getZones", #ZoneController.getZones())
	zone:destroy()
end)

section("groups", function()
	local group = ZoneController.setGroup("Rooms", { onlyEnterOnceExitedAll = true })
	print("group", ZoneController.getGroup("Rooms") == group, group.onlyEnterOnceExitedAll)
	local rooms = { Zone.new(newPart("A", INSIDE, 10)), Zone.new({ newPart("B", INSIDE, 10) }) }
	local count = 0
	for _, room in rooms do
		room:bindToGroup("Rooms")
		room.playerEntered:Connect(function()
			count += 1
		end)
	end
	moveTo(INSIDE)
	print("in a group", count)
	for _, room in rooms do
		room:unbindFromGroup()
	end
	task.wait(0.3)
	print("out of it", count)
	for _, room in rooms do
		room:Destroy()
	end
end)

section("relocation", function()
	local part = newPart("Moved", INSIDE, 10)
	local moved = Zone.new(part)
	moved:relocate()
	print("relocate", moved.worldModel.ClassName, part:IsDescendantOf(moved.worldModel), moved:findPlayer(player))
	local region = Zone.fromRegion(CFrame.new(INSIDE), Vector3.new(3000, 10, 10))
	print("fromRegion", region:findPlayer(player), (region:findPoint(Vector3.new(1400, 0, 0))), #region.zoneParts)
	moved:destroy()
	region:destroy()
	print("destroyed", part.Parent, #ZoneController.getZones())
end)
