local LEVELS = require "levels"
local effects = require "effects"
local look = require "look"
local sparkles = require "sparkles"
local stage = require "stage"

local title = {} ---@type Scene

function title.load()
  stage.air(stage.set("title", "title", { Hero = "wick" }), LEVELS[3].air)
  camera:set(192, 116)
  world:spawn { Pos = { x = 330, y = 118 }, Sprite = { image = "far_lighthouse", layer = -9 } }
  local logo = world:spawn { Pos = { x = 192, y = -40 }, Sprite = { image = "logo", layer = 2 } }
  local flame = world:spawn {
    Child = { parent = logo, x = -6, y = -22 }, Pos = {},
    Sprite = { image = "flame", scale = 2, layer = 3 }, Animator = { clip = "burn" },
  }
  world:spawn("glow", 0, 0, { parent = flame })
  logo:tween("Pos.y", 58, 0.9, "out_bounce")
  effects.flare(world:find("wick"):position())
end

function title.update() sparkles.update() end

function title.render()
  look.text("and the last lighthouse", ui.width / 2, 88, "top")
  local menu = ui:menu("", { theme = look.BARE, anchor = "top", at = { 192, 106 }, width = 110 })
  menu:button("Play", orders.transition("level", stage.towards(1)))
  look.options(menu)
  menu:button("Quit", "quit")
  if profile.best_ticks > 0 then
    look.text("Best " .. look.time(profile.best_ticks), ui.width - 6, 4, "top_right", look.GOLD)
  end
end

return title
