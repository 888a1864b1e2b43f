-- `physics`: making and pushing bodies, and the methods of bodies and characters.
local built_in = require "built_in"
local check = require "check"
local contacts = require "contacts"
local entities = require "entities"
local faults = require "faults"
local fields = require "fields"
local handles = require "handles"
local kernel = require "kernel"
local msgpack = require "msgpack"
local queries = require "queries"
local run = require "run"
local ui = require "ui"

local SHAPES = { "box", "circle", "capsule", "polygon", "chain", "terrain", "tiles" }
local JOINT = {
  kind = false, a = false, b = false, at = false, at_a = false, at_b = false, axis = false,
  limits = false, motor_speed = false, strength = false, hertz = false, damping = false,
  rest = false, collide = false,
}
local POINTS = { "at", "at_a", "at_b", "axis" }
local DRAW = { joints = true, touches = true }
local BITS = 0xFFFFFFFF

local physics, entity = {}, handles.methods

-- The answers depend only on the question, so they are kept for as long as there is room.
local colliders = setmetatable({}, { __mode = "v" })

---A `Collider` may be written with one of these shapes, in place of `shape` and its sizes.
---@class tw.Collider.Given
---@field box? number[] Width and height
---@field capsule? number[] The same
---@field circle? number Its radius
---@field polygon? number[][] Each point's x and y
---@field chain? number[][]
---@field loop? boolean Whether the chain is closed
---@field terrain? number[][][] Polygons
---@field tiles? table Rows of cells
---@field size? number|number[] Of a tile

local function spelled(data)
  local written = built_in.copy(data)
  for _, name in ipairs({ "category", "mask" }) do
    local bits = written[name]
    local is_inverted = math.type(bits) == "integer" and bits < 0 and bits >= ~BITS
    if is_inverted then written[name] = bits & BITS end
  end
  for _, shape in ipairs(SHAPES) do
    if written[shape] ~= nil then
      local body = written.body
      written.body = nil
      local key = msgpack.encode(written)
      local made = colliders[key] or kernel.inquire("physics.collider", { written = written })
      colliders[key], written = made, built_in.copy(made)
      written.body = body
      break
    end
  end
  return written
end

if built_in.has_physics() then fields.spellings.Collider = spelled end

local function mover(self)
  built_in.need_physics()
  return entity.has(self, "Character") and "Character"
    or entity.has(self, "Body") and "Body"
    or faults.raise("%s has no Body and no Character, so it has no velocity", tostring(self))
end

---Sets the velocity of a `Body` or a `Character`, in units a second. Nil leaves that axis alone.
---@param x number?
---@param y? number
---@api Entity:set_velocity(x, y)
function entity:set_velocity(x, y)
  if x == nil and y == nil then check.refuse(x, "x", "a number") end
  entity.set(self, mover(self), {
    vx = x ~= nil and check.number(x, "x") or nil, vy = y ~= nil and check.number(y, "y") or nil,
  })
end

---The velocity of a `Body` or a `Character`.
---@return number x
---@return number y
---@api Entity:get_velocity()
function entity:get_velocity()
  local component = mover(self)
  return entity.field(self, component, "vx"), entity.field(self, component, "vy")
end

local function character(self, field)
  built_in.need_physics()
  return entity.field(self, "Character", field)
end

---Whether a character stands on something, and the normal of that floor.
---@return boolean
---@return number normal_x
---@return number normal_y
---@api Entity:on_floor()
function entity:on_floor()
  return character(self, "on_floor"),
    character(self, "floor_normal_x"), character(self, "floor_normal_y")
end

---Whether a character moved against a wall in the last tick, and the normal of that wall.
---@return boolean
---@return number normal_x
---@return number normal_y
---@api Entity:on_wall()
function entity:on_wall()
  return character(self, "on_wall"),
    character(self, "wall_normal_x"), character(self, "wall_normal_y")
end

---Whether a character moved against a ceiling in the last tick.
---@return boolean
---@api Entity:on_ceiling()
function entity:on_ceiling()
  return character(self, "on_ceiling")
end

---What a character stands on, if that is still there.
---@return Entity?
---@api Entity:floor()
function entity:floor()
  local floor = character(self, "floor")
  return floor and floor:alive() and floor or nil
end

---Lets a character fall through the one-way floor that it stands on.
---@api Entity:drop_through()
function entity:drop_through()
  built_in.need_physics()
  entity.set(self, "Character", { drop = true })
end

---A body's mass, its inertia, and the `x` and `y` of its centre of mass. Nil in the tick that
---spawns it.
---@param entity Entity
---@return {mass: number, inertia: number, x: number, y: number}?
---@api physics:mass_of(entity)
function physics.mass_of(body)
  built_in.need_physics()
  built_in.entity(body, "the body"):get("Body")
  local known, pos = kernel.inquire("physics.mass", { entity = body }), body:get("Pos")
  return known and {
    mass = known.mass, inertia = known.inertia,
    x = known.center[1] + (pos.x - known.pos[1]), y = known.center[2] + (pos.y - known.pos[2]),
  }
end

local function add_to(body, amounts)
  run.need_tick("push a body")
  built_in.need_physics()
  if built_in.entity(body, "the body"):has("Character") then
    faults.raise("nothing pushes a Character. Use e:set_velocity().")
  end
  for name, amount in next, amounts do amounts[name] = body:field("Body", name) + amount end
  body:set("Body", amounts)
end

local function push(body, x, y, at_x, at_y, across, down, about)
  x, y = check.number(x, "x"), check.number(y, "y")
  local amounts = { [across] = x, [down] = y }
  if at_x ~= nil or at_y ~= nil then
    at_x, at_y = check.number(at_x, "at_x"), check.number(at_y, "at_y")
    local center = physics.mass_of(body) or body:get("Pos")
    amounts[about] = (at_x - center.x) * y - (at_y - center.y) * x
  end
  add_to(body, amounts)
end

---Pushes a body for the whole of this tick, at its centre or at a point of the world.
---@param entity Entity
---@param x number
---@param y number
---@param at_x? number
---@param at_y? number
---@api physics:apply_force(entity, x, y, at_x, at_y)
function physics.apply_force(body, x, y, at_x, at_y)
  push(body, x, y, at_x, at_y, "force_x", "force_y", "torque")
end

---Changes a body's velocity by this over its mass, as this tick's step begins.
---@param entity Entity
---@param x number
---@param y number
---@param at_x? number
---@param at_y? number
---@api physics:apply_impulse(entity, x, y, at_x, at_y)
function physics.apply_impulse(body, x, y, at_x, at_y)
  push(body, x, y, at_x, at_y, "impulse_x", "impulse_y", "spin_impulse")
end

---Turns a body clockwise for the whole of this tick.
---@param entity Entity
---@param torque number
---@api physics:apply_torque(entity, torque)
function physics.apply_torque(body, torque)
  add_to(body, { torque = check.number(torque, "the torque") })
end

---Changes a body's spin by this over its inertia.
---@param entity Entity
---@param impulse number
---@api physics:apply_spin_impulse(entity, impulse)
function physics.apply_spin_impulse(body, impulse)
  add_to(body, { spin_impulse = check.number(impulse, "the impulse") })
end

---Spawns a box that stands still, centred on `x` and `y`. `options` are a collider's, such as
---`one_way` or `sensor`, and with a `color` it is drawn too.
---@param x number
---@param y number
---@param width number
---@param height number
---@param options? {color?: Color, angle?: number, radius?: number, friction?: number, restitution?: number, category?: integer, mask?: integer, sensor?: boolean, one_way?: boolean, reports?: boolean}
---@return Entity
---@api physics:add_static_box(x, y, width, height, options)
function physics.add_static_box(x, y, width, height, options)
  built_in.need_physics()
  local collider = built_in.copy(options, "the options")
  width, height = check.positive(width, "the width"), check.positive(height, "the height")
  local box = collider.color and
    { width = width, height = height, color = collider.color, angle = collider.angle }
  collider.color, collider.width, collider.height = nil, width, height
  local pos = { x = check.number(x, "x"), y = check.number(y, "y") }
  return entities.spawn({ Pos = pos, Collider = collider, Box = box })
end

local function pose(body, what)
  if not (built_in.entity(body, what):has("Body") or body:has("Collider")) then
    check.refuse(body, what, "an entity with a Body or a Collider")
  end
  local pos = body:get("Pos")
  return { pos.x, pos.y, body:has("Body") and body:get("Body").angle or 0.0 }
end

---A joint as a prefab's file has it, but its points are of the world. With no `a`, it holds to the
---world.
---@class JointSettings
---@field kind "distance"|"revolute"|"prismatic"|"weld"|"wheel"|"drag"
---@field a? Entity
---@field b Entity
---@field at? number[] Where it holds. By default, the `Pos` of `b`
---@field at_a? number[] One end of a distance joint
---@field at_b? number[] The other
---@field axis? number[] Of a prismatic or a wheel joint
---@field limits? number[] The lower and the upper
---@field motor_speed? number
---@field strength? number
---@field hertz? number
---@field damping? number
---@field rest? number
---@field collide? boolean

---Spawns a joint between two bodies as they now stand.
---@param settings JointSettings
---@return Entity
---@api physics:add_joint(settings)
function physics.add_joint(given)
  run.need_tick("add a joint")
  built_in.need_physics()
  check.options(check.table(given, "the joint") and given, JOINT, "setting of a joint")
  local settings = built_in.copy(given)
  local kind, a, b = check.text(settings.kind, "the joint's kind"), settings.a or false, settings.b
  settings.kind, settings.a, settings.b = nil, nil, nil
  for _, name in ipairs(POINTS) do
    settings[name] = settings[name] and built_in.point(settings[name], name) or nil
  end
  local poses = { a and pose(a, "`a`"), pose(b, "`b`") }
  if a == b then faults.raise("a joint needs two different ends") end
  local joint = kernel.inquire("physics.joint", { kind = kind, poses = poses, settings = settings })
  joint.a, joint.b = a, b
  return entities.spawn({ Joint = joint })
end

---The pull on bodies and characters, in units a second squared.
---@return number x
---@return number y
---@api physics:gravity()
function physics.gravity()
  built_in.need_physics()
  local holder = built_in.each(run.floor, "Gravity")[1]
  if not holder then return table.unpack(kernel.inquire("physics.gravity", {})) end
  local pull = holder:get("Gravity")
  return pull.x, pull.y
end

---Sets the world's `Gravity`, spawning it if need be. The game's own returns when that entity goes,
---as with its scene.
---@param x number
---@param y number
---@return Entity
---@api physics:set_gravity(x, y)
function physics.set_gravity(x, y)
  built_in.need_physics()
  local pull = { x = check.number(x, "x"), y = check.number(y, "y") }
  local holders = built_in.each(run.floor, "Gravity")
  for _, holder in ipairs(holders) do holder:set("Gravity", pull) end
  return holders[1] or entities.spawn({ Gravity = pull })
end

---In `render`, outlines the colliders, joints and contacts that the cameras see.
---@param options? {joints?: boolean, touches?: boolean}
---@api physics:draw(options)
function physics.draw(given)
  built_in.need_physics()
  local options, screen = check.options(given, DRAW, "option of physics:draw"), ui.api
  screen:in_world(function()
    local size = { screen.width, screen.height }
    local asked = { size = size, joints = options.joints, touches = options.touches }
    for _, lines in ipairs(kernel.inquire("physics.outlines", asked)) do
      screen:segments(lines[2], { color = lines[1], width = 0 })
    end
  end)
end

-- `physics` is one object, so the other files of its methods are gathered here.
for _, module in ipairs({ queries, contacts.methods }) do
  for name, method in next, module do physics[name] = method end
end

return {
  globals = { physics = check.methods("physics", physics) },
  callbacks = { "on_contact" },
  before_update = contacts.deliver,
  reset = contacts.reset,
}
