-- `spatial`: the ground, water, rays and directions of a 3D world, as in `tw.spatial`.
local arrays = require "arrays"
local built_in = require "built_in"
local check = require "check"
local handles = require "handles"
local kernel = require "kernel"
local own = require "own"
local places = require "places"
local portable = require "portable"
local run = require "run"

---What a ray met. With neither an `entity` nor a `placement`, it is the ground.
---@class SpatialHit
---@field distance number
---@field x number
---@field y number
---@field z number
---@field normal {x: number, y: number, z: number}
---@field entity? Entity
---@field placement? Placement

local RAY = { reach = 1000.0, ignore = false, cylinders = true }
local OUTDOORS = {
  Terrain = { "Terrain" }, Landform = { "Landform", "Transform" }, Water = { "Water", "Transform" },
}
local USUAL_SKY = { hour = 10.0, moon_phase = 0.5, yaw = 0.0 }
local PI, TAU, PITCH_MAX = math.pi, 2 * math.pi, 1.5

local spatial = {}

local function row_of(entity, components)
  local row = { id = handles.ids[entity] }
  for _, component in ipairs(components) do
    for name, value in next, entity:get(component) do row[name] = value end
  end
  return row
end

-- All that makes the ground and water, if the kernel does not know of some of it yet.
local function fresh()
  if own.version == 0 then return nil end
  local found, is_fresh = {}, false
  for kind, components in next, OUTDOORS do
    local exists = built_in.exists(kind) and built_in.exists("Transform")
    found[kind] = exists and built_in.each(run.floor, table.unpack(components)) or {}
    for _, entity in ipairs(found[kind]) do is_fresh = is_fresh or own.records[entity] ~= nil end
  end
  if not is_fresh then return nil end
  for kind, all in next, found do
    for index, entity in ipairs(all) do all[index] = row_of(entity, OUTDOORS[kind]) end
  end
  return found
end

local function ask(question, fields)
  run.need_world("ask the world")
  fields.floor, fields.fresh = run.floor, fresh()
  return kernel.inquire("spatial." .. question, fields)
end

local function measure(question, x, z)
  local answer = ask(question, { x = arrays.amounts(x, "x"), z = arrays.amounts(z, "z") })
  for index, each in ipairs(answer) do
    answer[index] = math.type(each) and each or arrays.floats(each)
  end
  return table.unpack(answer)
end

---Of the triangles that are drawn. Here and in the other measures of a place, lists give a list.
---@param x number|number[]
---@param z number|number[]
---@return any
---@api spatial.ground_height(x, z)
function spatial.ground_height(x, z) return measure("ground_height", x, z) end

---Square to the ground, and one metre long.
---@param x number|number[]
---@param z number|number[]
---@return any x
---@return any y
---@return any z
---@api spatial.ground_normal(x, z)
function spatial.ground_normal(x, z) return measure("ground_normal", x, z) end

---In radians from level.
---@param x number|number[]
---@param z number|number[]
---@return any
---@api spatial.ground_slope(x, z)
function spatial.ground_slope(x, z) return measure("ground_slope", x, z) end

---Of the highest `Water` whose outline has that place, or else `-math.huge`.
---@param x number|number[]
---@param z number|number[]
---@return any
---@api spatial.water_level(x, z)
function spatial.water_level(x, z) return measure("water_level", x, z) end

---0 on dry land.
---@param x number|number[]
---@param z number|number[]
---@return any
---@api spatial.water_depth(x, z)
function spatial.water_depth(x, z) return measure("water_depth", x, z) end

---The first ground, cylinder or trunk within `reach` metres, by default 1,000. Cylinders are
---where the last tick left them.
---@param origin Place3D
---@param direction Place3D
---@param options? {reach?: number, ignore?: Entity, cylinders?: boolean}
---@return SpatialHit?
---@api spatial.ray(origin, direction, options)
function spatial.ray(origin, direction, given)
  local options = check.options(given, RAY, "option of spatial.ray")
  return ask("ray", {
    origin = { places.of(origin, "the origin") },
    direction = { places.of(direction, "the direction") },
    reach = options.reach, cylinders = options.cylinders and true or false,
    ignore = options.ignore and built_in.entity(options.ignore, "ignore") or nil,
  })
end

---The direction from a camera to what it shows at a point of the picture, such as the pointer's
---`screen_x` and `screen_y`.
---@param camera Entity
---@param x number
---@param y number
---@return number x
---@return number y
---@return number z
---@api spatial.sightline(camera, x, y)
function spatial.sightline(camera, x, y)
  return table.unpack(kernel.inquire("spatial.sightline", {
    turn = places.transform(camera, "the camera"), fov = camera:field("Camera3D", "fov"),
    x = check.number(x, "x"), y = check.number(y, "y"),
  }))
end

---How long one of a model's animations lasts, at a speed of 1.
---@param model string
---@param clip string
---@return number
---@api spatial.clip_seconds(model, clip)
function spatial.clip_seconds(model, clip)
  local fields = { model = check.text(model, "the model"), clip = check.text(clip, "the clip") }
  return kernel.inquire("spatial.clip_seconds", fields)
end

local function in_sky(is_sun)
  local entity = places.lowest(run.floor, "Sky")
  local sky = entity and entity:get("Sky") or USUAL_SKY
  local fields = { hour = sky.hour, phase = is_sun and 0.0 or sky.moon_phase, yaw = sky.yaw }
  return table.unpack(kernel.inquire("spatial.moon", fields))
end

---The way to the sun, whose y is above 0 by day.
---@return number x
---@return number y
---@return number z
---@api spatial.sun()
function spatial.sun() return in_sky(true) end

---The way to the moon.
---@return number x
---@return number y
---@return number z
---@api spatial.moon()
function spatial.moon() return in_sky(false) end

---The way that its `Transform` faces, one metre long.
---@param entity Entity
---@return number x
---@return number y
---@return number z
---@api spatial.facing(entity)
function spatial.facing(entity)
  return places.ahead(places.transform(entity, "the entity"))
end

---The x and z of a push on a stick, for one who faces `yaw`. It is never longer than 1.
---@param yaw number
---@param right number
---@param forward number
---@return number x
---@return number z
---@api spatial.heading(yaw, right, forward)
function spatial.heading(yaw, right, forward)
  yaw = check.number(yaw, "yaw") * 1.0
  right, forward = check.number(right, "right") * 1.0, check.number(forward, "forward") * 1.0
  local sine, cosine = portable.sin(yaw), portable.cos(yaw)
  local length = math.max(math.sqrt(right * right + forward * forward), 1.0)
  return (sine * forward - cosine * right) / length, (cosine * forward + sine * right) / length
end

---Turns its `Transform` to face a place. With `level`, its pitch is left alone.
---@param entity Entity
---@param target Place3D
---@param level? boolean
---@api spatial.look_at(entity, target, level)
function spatial.look_at(entity, target, level)
  local from, x, y, z = places.transform(entity, "the entity"), places.of(target, "the target")
  x, y, z = x - from.x, y - from.y, z - from.z
  local pitch = not level and portable.atan2(y, math.sqrt(x * x + z * z)) or nil
  entity:set("Transform", { yaw = portable.atan2(x, z), pitch = pitch })
end

---Turns its `Transform` by radians, as a mouse does. It never tips over.
---@param entity Entity
---@param right number
---@param down? number
---@api spatial.turn(entity, right, down)
function spatial.turn(entity, right, down)
  local from = places.transform(entity, "the entity")
  local yaw = from.yaw - check.number(right, "right")
  local pitch = from.pitch - check.number(down or 0, "down")
  entity:set("Transform", {
    yaw = yaw - (yaw + PI) // TAU * TAU, pitch = math.min(math.max(pitch, -PITCH_MAX), PITCH_MAX),
  })
end

return { globals = { spatial = spatial } }
