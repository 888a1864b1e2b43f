-- How Wick runs and jumps. Speeds are in pixels a second.
local effects = require "effects"

local RUN_SPEED, JUMP_SPEED, FALL_SPEED_MAX = 120, 325, 340
local GRIP, AIR_GRIP = 1300, 900 -- his acceleration
local COYOTE_TICKS = 6 -- a jump still works this long after he has left a ledge
local BUFFER_TICKS = 7 -- and one pressed this long before he lands works as he does

local hero = {}

local function towards(value, goal, step)
  return math.max(value - step, math.min(goal, value + step))
end

-- Throws him upwards. If it is `cuttable`, he goes the full height only while jump is held.
function hero.launch(wick, speed, cuttable)
  wick:set_velocity(nil, -speed)
  wick:set("Hero", { rising = cuttable, air_ticks = COYOTE_TICKS + 1 })
  wick:overlay_animation("stretch")
end

local function land(wick)
  wick:overlay_animation("squash")
  effects.dust(wick:position())
  audio:play("land")
end

local function feel_the_floor(wick)
  local air_ticks = wick:field("Hero", "air_ticks")
  local _, vy = wick:get_velocity()
  if wick:on_floor() and vy >= 0 then
    if air_ticks > COYOTE_TICKS then land(wick) end
    wick:set("Hero", { air_ticks = 0, rising = false })
    if input:axis("duck") > 0.7 then wick:drop_through() end
  else
    wick:set_field("Hero", "air_ticks", air_ticks + 1)
  end
end

local function run(wick, dt)
  local move = input:axis("move")
  local grip = wick:on_floor() and GRIP or AIR_GRIP
  wick:set_velocity(towards(wick:get_velocity(), move * RUN_SPEED, grip * dt), nil)
  if move ~= 0 then wick:set_field("Sprite", "flip_x", move < 0) end
end

local function jump(wick)
  if wick:field("Hero", "air_ticks") > COYOTE_TICKS then return end
  if not input:buffered("jump", BUFFER_TICKS) then return end
  input:consume("jump")
  hero.launch(wick, JUMP_SPEED, true)
  effects.dust(wick:position())
  audio:play("jump", { pitch = 0.95 + math.random() * 0.1 })
end

-- He comes down faster than he goes up, and sooner if jump is let go.
local function fall(wick)
  local _, vy = wick:get_velocity()
  local is_cut = vy < 0 and wick:field("Hero", "rising") and not input:is_held("jump")
  wick:set_field("Character", "gravity_scale", is_cut and 3 or vy > 0 and 1.3 or 1)
  wick:set_velocity(nil, math.min(vy, FALL_SPEED_MAX))
end

local function pose(wick)
  local _, vy = wick:get_velocity()
  if wick:field("Hero", "air_ticks") > 0 then return vy < 0 and "jump" or "fall" end
  return input:axis("move") ~= 0 and "run" or "idle"
end

function hero.update(wick, dt)
  if wick:field("Hero", "out") then return end
  feel_the_floor(wick)
  run(wick, dt)
  jump(wick)
  fall(wick)
  wick:set_animation(pose(wick))
  if wick:field("Character", "crushed") then hero.snuff(wick) end
end

-- Takes him out of the player's hands.
function hero.halt(wick, clip)
  wick:set_field("Hero", "out", true)
  wick:set("Character", { vx = 0, vy = 0, gravity_scale = 0 })
  wick:set_animation(clip)
end

function hero.snuff(wick)
  if wick:field("Hero", "out") then return end
  local x, y = wick:position()
  hero.halt(wick, "out")
  wick:child("glow"):destroy()
  wick:tween("Sprite.color.a", 0, 0.2, "linear", { delay = 0.25 })
  effects.smoke(x, y - 16)
  audio:play("out")
  camera:shake(4, 0.3)
  game.falls = game.falls + 1
  timer.after(0.55, "respawn")
end

return hero
