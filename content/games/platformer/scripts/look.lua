-- The lettering and the menus that all scenes share.
local look = {}

look.GOLD, look.CREAM, look.FAINT = "#ffe873", "#fff8e7", "#c3cce0"

look.THEME = {
  font = "wick", size = 10, title_scale = 2, rounding = 0.2, panel = "panel", panel_borders = 4,
  text = look.CREAM, faint = look.FAINT, accent = "#f5762a", on_accent = "white", item = "#46336e",
  shade = "#1d142970", move_sound = "move", accept_sound = "accept", cancel_sound = "move",
}

-- The theme, for a menu that is part of a picture and so does not dim it.
look.BARE = {}
for field, value in pairs(look.THEME) do look.BARE[field] = value end
look.BARE.shade = "transparent"

function look.text(text, x, y, anchor, color, scale)
  local size = 10 * (scale or 1)
  ui:text(text, x, y, { font = "wick", size = size, anchor = anchor, color = color or look.CREAM })
end

-- Words in a frame whose bottom middle is at x, y.
function look.speech(text, x, y)
  local width, height = ui:measure(text, { font = "wick", size = 10 })
  ui:panel("panel", x, y, width // 2 * 2 + 16, height + 10, { anchor = "bottom", borders = 4 })
  look.text(text, x, y - 5, "bottom")
end

function look.time(ticks)
  return ("%d:%02d.%d"):format(ticks // 3600, ticks // 60 % 60, ticks // 6 % 10)
end

function look.options(menu)
  local page = menu:submenu("Options")
  settings.music_volume = page:slider("Music", settings.music_volume)
  settings.effects_volume = page:slider("Effects", settings.effects_volume)
  settings.fullscreen = page:toggle("Fullscreen", settings.fullscreen)
end

return look
