-- How a place in 3D sounds: a port of kernel/systems/spatial/hearing.py.
local built_in = require "built_in"
local handles = require "handles"
local places = require "places"

local REACH_METRES, SIDE_MAX, HEAD_METRES, LOST_BEHIND = 50.0, 0.9, 1.0, 0.25

local hearing = {}

local function listener()
  local eye = places.lowest(0, "Camera3D", "Transform")
  local ear = places.lowest(0, "SoundListener", "Transform") or eye
  return ear, eye or ear
end

-- A flat game's tables may have a `z` of their own.
function hearing.is_in_3d(at)
  if handles.ids[at] then return built_in.has(at, "Transform") end
  return type(at) == "table" and (at[3] ~= nil and at.x == nil or at.z ~= nil and listener() ~= nil)
end

-- With nobody to listen it is silent, or as the loop `unheard` has it.
function hearing.heard(at, reach, unheard)
  local x, y, z = places.of(at, "a sound's place")
  local ear, eye = listener()
  if not ear then return unheard and unheard.near or 0.0, unheard and unheard.side or 0.0 end
  local place, turn = ear:get("Transform"), eye:get("Transform")
  x, y, z = x - place.x, y - place.y, z - place.z
  local far = math.sqrt(x * x + y * y + z * z)
  local function toward(a, b, c) return (x * a + y * b + z * c) / math.max(far, HEAD_METRES) end
  local near = 1 - far / (reach == 0 and REACH_METRES or reach)
  local leftward, onward = toward(places.left(turn)), toward(places.ahead(turn))
  if not (near > 0 and leftward == leftward) then return 0.0, 0.0 end
  return near * near * (1 + LOST_BEHIND * math.min(onward, 0.0)), 0.0 - SIDE_MAX * leftward
end

return hearing
