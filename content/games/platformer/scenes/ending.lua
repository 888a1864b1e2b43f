-- Wick lights the lighthouse. It is one cutscene, so a save in the middle of it carries on there.
local effects = require "effects"
local look = require "look"
local sparkles = require "sparkles"
local stage = require "stage"

local TOWER_X, GROUND_Y, LAMP_Y = 296, 160, 60
local FIREWORKS = { "#ffe873", "#ffa3b8", "#9cf0f5", "#a5e35b" }

local ending = {} ---@type Scene

local function place(image, x, y, layer)
  return world:spawn { Pos = { x = x, y = y }, Sprite = { image = image, layer = layer } }
end

local function light_the_lamp(cast)
  cast.wick:set_animation("cheer")
  local beam = place("beam", TOWER_X, LAMP_Y, -2)
  beam:add("Style", { blend = "add", stretch_x = 0.15 })
  beam:tween("Style.stretch_x", 1, 1.8, "out_sine", { yoyo = true, repeats = 0 })
  world:spawn("glow", TOWER_X, LAMP_Y, { Sprite = { color = "#ffb938", scale = 1.5, layer = 0 } })
  effects.flare(TOWER_X, LAMP_Y)
  camera:shake(3, 0.5)
  audio:play("gem")
  audio:adjust(state.music, { gain = 1, fade = 1 })
  cast.ship:tween("Pos.x", 190, 6, "out_sine")
end

cutscene.define("ending", {
  { wait = 2, show = "Out at sea, a ship had lost its way." },
  function(cast) cast.wick:set_animation("run") end,
  { tween = { "wick", "Pos.x", 192, 1.3 } },
  { tween = { "wick", "Pos", { 224, GROUND_Y }, 0.4 } },
  { tween = { "wick", "Pos.x", TOWER_X, 0.7 } },
  { tween = { "wick", "Sprite.color.a", 0, 0.2 } },
  { tween = { "wick", "Pos.y", LAMP_Y + 11, 2 }, show = "One small flame was enough." },
  { tween = { "wick", "Sprite.color.a", 255, 0.2 } },
  light_the_lamp,
  { wait = 3, show = "And everyone came home." },
  function() timer.every(0.9, "firework") end,
})

function ending.init()
  state.is_best = profile.best_ticks == 0 or game.ticks < profile.best_ticks
  if state.is_best then profile.best_ticks = game.ticks end
end

function ending.load()
  stage.set("ending", "title", { Hero = "wick" })
  audio:adjust(state.music, { gain = 0.4, fade = 1 })
  camera:set(192, 116)
  place("lighthouse", TOWER_X, GROUND_Y - 62, 2)
  local ship = place("ship", 30, 158, -9)
  ship:set_animation("hover")
  cutscene.play("ending", { wick = world:find("wick"), ship = ship })
end

function ending.update()
  if input:is_pressed("pause") then cutscene.skip() end
  sparkles.update()
end

function ending.on_timer()
  local color = FIREWORKS[math.random(#FIREWORKS)]
  sparkles.burst(math.random(170, 370), math.random(25, 90), 70, {
    scale = 1.2, color = color, color_to = color .. "40", life = 1.5, speed = 70, variation = 0.4,
    drag = 2, gravity = 25, blend = "add", layer = -9,
  })
  audio:play("firework", { gain = 0.5, pitch = 0.8 + math.random() * 0.4 })
end

local function results()
  local corner = { theme = look.BARE, anchor = "top_left", at = { 16, 14 }, width = 136 }
  local menu = ui:menu("The End", corner)
  menu:label(("Coins  %d of %d"):format(game.coins, game.coins_seen))
  menu:label(("Gems  %d of %d"):format(game.gems, game.gems_seen))
  menu:label(("Snuffed out  %d"):format(game.falls))
  menu:label("Time  " .. look.time(game.ticks))
  menu:label(state.is_best and "A new best!" or "Best  " .. look.time(profile.best_ticks))
  menu:button("Title", orders.transition("title", { fade = 1 }))
end

function ending.render()
  local line = cutscene.showing()
  if line then look.speech(line, ui.width / 2, 44) end
  if not cutscene.playing() then results() end
end

return ending
