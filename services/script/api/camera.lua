-- `camera` and `particles`: short ways to the components that say what is seen.
local built_in = require "built_in"
local check = require "check"
local entities = require "entities"
local faults = require "faults"
local handles = require "handles"
local host = require "host"
local run = require "run"
local stack = require "stack"
local ui = require "ui"
local world = require "world"

local ZOOM_MAX = 4096
local WIDTH, HEIGHT = table.unpack(host.game.size)
local FULL = { left = 0, top = 0, right = 1, bottom = 1 }
local UNSET = { zoom = 1.0, left = 0, top = 0, right = 0, bottom = 0 }

local camera, particles = {}, {}

local function find()
  built_in.need("Camera")
  local main
  for _, each in ipairs(built_in.each(stack.shown, "Camera", "Pos")) do
    local is_lower = not main or handles.ids[each] < handles.ids[main]
    if is_lower and not built_in.has(each, "Pane") then main = each end
  end
  return main
end

---The camera that fills the picture. If there is none, it is spawned over the game's own area.
---@return Entity
---@api camera:entity()
function camera.entity()
  return find() or entities.spawn({ Pos = { x = WIDTH / 2, y = HEIGHT / 2 }, Camera = {} })
end

local function changing()
  run.need_tick("change the camera")
  return camera.entity()
end

---Magnifies the picture about its centre.
---@param zoom number
---@api camera:set_zoom(zoom)
function camera.set_zoom(zoom)
  changing():set("Camera", { zoom = check.between(zoom, "the zoom", 1 / ZOOM_MAX, ZOOM_MAX) })
end

---Centres the picture on a point, and ends any following. With no `zoom`, that stays as it is.
---@param x number
---@param y number
---@param zoom? number
---@api camera:set(x, y, zoom)
function camera.set(x, y, zoom)
  local main = changing()
  main:set_position(x, y)
  if built_in.has(main, "Follow") then main:remove("Follow") end
  if zoom ~= nil then camera.set_zoom(zoom) end
end

local function within(center, low, high, half)
  if low >= high then return center end
  if high - low < 2 * half then return (low + high) / 2 end
  return math.min(math.max(center, low + half), high - half)
end

-- The world's point at the middle of a camera's pane, its zoom, and that middle in the picture.
local function view(given)
  local eye = given ~= nil and built_in.entity(given, "the camera") or find()
  local pos = eye and eye:get("Pos") or { x = WIDTH / 2, y = HEIGHT / 2 }
  local lens = eye and eye:get("Camera") or UNSET
  local pane = eye and built_in.has(eye, "Pane") and eye:get("Pane") or FULL
  local width, height = ui.api.width, ui.api.height
  local zoom = math.min(math.max(lens.zoom, 1 / ZOOM_MAX), ZOOM_MAX)
  return within(pos.x, lens.left, lens.right, width * (pane.right - pane.left) / zoom / 2),
    within(pos.y, lens.top, lens.bottom, height * (pane.bottom - pane.top) / zoom / 2),
    zoom, width * (pane.left + pane.right) / 2, height * (pane.top + pane.bottom) / 2
end

---The point at the centre of the picture, within the bounds, and the zoom.
---@return number x
---@return number y
---@return number zoom
---@api camera:get()
function camera.get()
  local x, y, zoom = view()
  return x, y, zoom
end

---The point of the world under a point of the picture, leaving out any shake.
---@param x number
---@param y number
---@param through? Entity A pane's camera
---@return number x
---@return number y
---@api camera:to_world(x, y, through)
function camera.to_world(x, y, through)
  local eye_x, eye_y, zoom, middle_x, middle_y = view(through)
  return eye_x + (check.number(x, "x") - middle_x) / zoom,
    eye_y + (check.number(y, "y") - middle_y) / zoom
end

---Where a point of the world is in the picture. To draw there smoothly, use `ui:in_world`.
---@param x number
---@param y number
---@param through? Entity A pane's camera
---@return number x
---@return number y
---@api camera:to_screen(x, y, through)
function camera.to_screen(x, y, through)
  local eye_x, eye_y, zoom, middle_x, middle_y = view(through)
  return middle_x + (check.number(x, "x") - eye_x) * zoom,
    middle_y + (check.number(y, "y") - eye_y) * zoom
end

---How a camera follows.
---@class FollowOptions
---@field smoothing? number In seconds: how far it trails a target of steady speed
---@field dead_width? number The box in which the target moves freely
---@field dead_height? number
---@field offset_x? number
---@field offset_y? number

local function following(target, options)
  built_in.need("Follow")
  local follow = built_in.copy(options, "the options")
  follow.target = built_in.living(target, "what to follow")
  return follow
end

---Follows an entity, or with nil stays put. It cuts to its first target, and glides to later ones.
---@param target Entity?
---@param options? FollowOptions
---@api camera:follow(target, options)
function camera.follow(target, options)
  local main = changing()
  local follows = built_in.has(main, "Follow")
  if target ~= nil then
    main[follows and "set" or "add"](main, "Follow", following(target, options))
  elseif follows then
    main:remove("Follow")
  end
end

---Keeps the picture within these edges of the world. With none, it is free.
---@param left? number
---@param top? number
---@param right? number
---@param bottom? number
---@api camera:set_bounds(left, top, right, bottom)
function camera.set_bounds(left, top, right, bottom)
  if not (left or top or right or bottom) then left, top, right, bottom = 0, 0, 0, 0 end
  changing():set("Camera", {
    left = check.number(left, "left"), top = check.number(top, "top"),
    right = check.number(right, "right"), bottom = check.number(bottom, "bottom"),
  })
end

---Shakes the picture, by up to 8 units for 0.4 seconds unless you say. On a split screen, every
---pane.
---@param strength? number
---@param seconds? number
---@param hertz? number
---@api camera:shake(strength, seconds, hertz)
function camera.shake(strength, seconds, hertz)
  built_in.need("Shake")
  local eyes = built_in.each(stack.shown, "Camera", "Pos")
  for _, eye in ipairs(eyes[1] and eyes or { changing() }) do
    eye:add("Shake", { strength = strength, seconds = seconds, hertz = hertz })
  end
end

---Gives each target a pane that follows it, in rows of two, and returns their cameras. It replaces
---all earlier panes, so `{}` joins the screen again.
---@param targets Entity[] One for each player, in order
---@param options? FollowOptions
---@return Entity[]
---@api camera:split(targets, options)
function camera.split(given, options)
  run.need_tick("split the screen")
  built_in.need("Pane")
  local targets, main, made = built_in.list(given, "the targets"), find(), {}
  if #targets > 16 then faults.raise("a screen has up to 16 panes, not %d", #targets) end
  for _, old in ipairs(built_in.each(stack.shown, "Camera", "Pane")) do old:destroy() end
  local rows = (#targets + 1) // 2
  for index, target in ipairs(targets) do
    local row, column = (index - 1) // 2, (index - 1) % 2
    made[index] = entities.spawn({
      Pos = {}, Camera = main and main:get("Camera") or {}, Follow = following(target, options),
      Pane = {
        left = column / 2, right = index == #targets and 1 or (column + 1) / 2,
        top = row / rows, bottom = (row + 1) / rows, player = index - 1,
      },
    })
  end
  return made
end

---Moves it without being drawn on the way. Whatever follows it jumps too. With a `z` it moves
---its `Transform`, and otherwise its `Pos`.
---@param x number
---@param y number
---@param z? number
---@api Entity:teleport(x, y, z)
function handles.methods:teleport(x, y, z)
  if z == nil then
    handles.methods.set_position(self, x, y)
  else
    built_in.need("Transform")
    local place = { x = check.number(x, "x"), y = check.number(y, "y"), z = check.number(z, "z") }
    handles.methods.set(self, "Transform", place)
  end
  world.emit("tw:teleport", { entity = self })
end

---Gives off particles at once, from an entity that goes when they have.
---@param x number
---@param y number
---@param count integer
---@param emitter? tw.Emitter
---@return Entity
---@api particles:burst(x, y, count, emitter)
function particles.burst(x, y, count, given)
  built_in.need("Emitter")
  local emitter = built_in.copy(given, "the emitter")
  emitter.burst = check.integer(count, "the count", 1, 1 << 20)
  local pos = { x = check.number(x, "x"), y = check.number(y, "y") }
  return entities.spawn({ Pos = pos, Emitter = emitter })
end

return {
  globals = {
    camera = check.methods("camera", camera), particles = check.methods("particles", particles),
  },
}
