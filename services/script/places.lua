-- Places and directions in 3D, with the same bits as kernel/systems/spatial/angles.py gives.
local built_in = require "built_in"
local check = require "check"
local handles = require "handles"
local portable = require "portable"

---An entity with a `Transform`, a table with `x`, `y` and `z`, or a list of the three.
---@alias Place3D Entity|{x: number, y: number, z: number}|number[]

local sin, cos = portable.sin, portable.cos

local places = {}

function places.transform(entity, what)
  built_in.need("Transform")
  return built_in.entity(entity, what):get("Transform")
end

function places.of(given, what)
  local data = handles.ids[given] and places.transform(given, what) or check.table(given, what)
  return check.number(data.x or data[1], "the x of " .. what) * 1.0,
    check.number(data.y or data[2], "the y of " .. what) * 1.0,
    check.number(data.z or data[3], "the z of " .. what) * 1.0
end

function places.ahead(turn)
  local level = cos(turn.pitch)
  return sin(turn.yaw) * level, sin(turn.pitch), cos(turn.yaw) * level
end

function places.left(turn)
  local sy, cy, sp = sin(turn.yaw), cos(turn.yaw), sin(turn.pitch)
  local sr, cr = sin(turn.roll), cos(turn.roll)
  return cy * cr + -sy * sp * sr, cos(turn.pitch) * sr, -cy * sp * sr - sy * cr
end

-- The lowest id with all these built-in components, in the scenes from the level `floor` up.
function places.lowest(floor, ...)
  for _, component in ipairs({ ... }) do
    if not built_in.exists(component) then return nil end
  end
  local lowest
  for _, each in ipairs(built_in.each(floor, ...)) do
    if not lowest or handles.ids[each] < handles.ids[lowest] then lowest = each end
  end
  return lowest
end

return places
