-- Lifts, plates and their gates, and ledges that crumble. Tweens do all the moving.
local effects = require "effects"

local GATE_RISE = 44

local machines = {}

function machines.start()
  for _, each in ipairs(world:each("Home")) do each:set("Home", each:get("Pos")) end
  for _, lift in ipairs(world:each("Lift")) do
    local way = lift:get("Lift")
    local for_ever = { relative = true, yoyo = true, repeats = 0 }
    lift:tween("Pos", { way.dx, way.dy }, way.seconds, "in_out_sine", for_ever)
  end
end

function machines.send_home(thing)
  local home = thing:get("Home")
  thing:teleport(home.x, home.y)
  thing:set("Body", { vx = 0, vy = 0, spin = 0, angle = 0 })
  effects.smoke(home.x, home.y)
end

-- A gate is open for as long as anything is on its plate.
function machines.weigh(plate, change)
  local was_down = plate:field("Plate", "load") > 0
  plate:set_field("Plate", "load", plate:field("Plate", "load") + change)
  local is_down = plate:field("Plate", "load") > 0
  if is_down == was_down then return end
  local gate = plate:field("Plate", "gate")
  local y = gate:field("Home", "y") - (is_down and GATE_RISE or 0)
  gate:tween("Pos.y", y, is_down and 0.5 or 0.3, is_down and "out_quad" or "out_bounce")
  plate:set_animation(is_down and "down" or "up")
  audio:play("gate", { pitch = is_down and 1 or 0.7 })
end

function machines.tread_on(floor)
  if not floor:has("Ledge") or floor:field("Ledge", "crumbling") then return end
  floor:set_field("Ledge", "crumbling", true)
  floor:overlay_animation("tremble")
  audio:play("crumble")
  timer.after(0.5, "drop", floor)
end

function machines.drop(ledge)
  ledge:set_field("Collider", "mask", 0)
  ledge:tween("Pos.y", 60, 0.5, "in_quad", { relative = true })
  ledge:tween("Sprite.color.a", 0, 0.5, "in_quad")
  effects.dust(ledge:position())
  timer.after(1.5, "mend", ledge)
end

function machines.mend(ledge)
  ledge:teleport(ledge:field("Home", "x"), ledge:field("Home", "y"))
  ledge:tween("Sprite.color.a", 255, 0.2)
  ledge:set_field("Collider", "mask", 0xFF)
  ledge:set_field("Ledge", "crumbling", false)
end

return machines
