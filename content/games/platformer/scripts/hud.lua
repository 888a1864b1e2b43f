-- What is drawn over a level.
local look = require "look"

local BANNER_SECONDS = 2.5

local function tally(image, count, x)
  ui:image(image, x, 12, { anchor = "center" })
  look.text(tostring(count), x + 10, 6)
end

-- The level's name slides in, and out again.
local function banner(title)
  local seconds = math.min(scene.time() - state.began, BANNER_SECONDS)
  local shown = math.min(seconds * 2, 1, (BANNER_SECONDS - seconds) * 3)
  if shown == 0 then return end
  local y = (animation.ease("out_back", shown) * 56 - 28) // 1
  look.text(title, ui.width / 2, y, "top", look.GOLD, 2)
end

return function(title)
  if state.sign then
    ui:in_world(state.sign, function() look.speech(state.sign:field("Sign", "text"), 0, -46) end)
  end
  tally("coin", game.coins, 13)
  tally("gem", game.gems, 53)
  look.text(look.time(game.ticks), ui.width - 38, 6)
  if state.notice then look.speech(state.notice, ui.width / 2, ui.height - 6) end
  banner(title)
end
