-- Slimes and urchins walk to and fro. Moths circle their homes, until they see a flame.
local effects = require "effects"
local hero = require "hero"

local GROUND = 1
local AWAKE_WITHIN, LURED_WITHIN = 260, 70
local BOUNCE_SPEED = 340

local foes = {}

local function walk(foe)
  local x, y = foe:position()
  local speed = foe:field("Walker", "speed")
  local ahead = x + (speed > 0 and 8 or -8)
  local at_edge = foe:on_floor() and not physics:raycast(ahead, y - 2, ahead, y + 4, GROUND)
  if at_edge or foe:on_wall() then
    speed = -speed
    foe:set_field("Walker", "speed", speed)
    foe:set_field("Sprite", "flip_x", speed < 0)
  end
  foe:set_velocity(speed, nil)
end

local function flutter(moth, wick, dt)
  local home, time = moth:get("Home"), scene.time()
  local flame_x = wick:position()
  local goal_x, goal_y = home.x + 26 * math.sin(time * 1.3), home.y + 20 * math.sin(time * 2.6)
  if math.abs(flame_x - home.x) < LURED_WITHIN then goal_x = (goal_x + flame_x) / 2 end
  local x, y = moth:position()
  moth:move_by((goal_x - x) * 1.5 * dt, (goal_y - y) * 1.5 * dt)
end

function foes.update(wick, dt)
  local wick_x = wick:position()
  for _, foe in ipairs(world:each("Foe")) do
    if foe:has("Moth") then
      flutter(foe, wick, dt)
    elseif math.abs(foe:position() - wick_x) < AWAKE_WITHIN then
      walk(foe)
    else
      foe:set_velocity(0, nil)
    end
  end
end

-- What is left of it tumbles off the screen.
function foes.defeat(foe)
  local x, y = foe:position()
  local body = world:spawn { Pos = { x = x, y = y - 4 }, Sprite = foe:get("Sprite") }
  body:set_field("Sprite", "layer", 3)
  body:tween("Sprite.angle", 7, 0.8)
  body:tween("Pos.y", y + 190, 0.8, "in_back", { destroy = true })
  foe:destroy()
  effects.smoke(x, y - 4)
  audio:play("stomp")
  camera:shake(2, 0.15)
end

function foes.meet(wick, foe)
  local _, feet = wick:position()
  local _, base = foe:position()
  -- A moth's place is its middle, and a walker's is its feet. A doubt goes the player's way.
  local is_above = feet < base + (foe:has("Moth") and 9 or -2) and not wick:on_floor()
  if is_above and not foe:field("Foe", "sharp") then
    foes.defeat(foe)
    hero.launch(wick, BOUNCE_SPEED, true)
  else
    hero.snuff(wick)
  end
end

return foes
