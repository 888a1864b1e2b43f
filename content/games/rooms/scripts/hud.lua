local hud = { HEIGHT = 40 }

local function hearts(hero)
  if hero.hearts_max > 8 then
    ui:image("heart", 12, 12, { scale = 2 })
    return ui:text(hero.hearts, 34, 20, { anchor = "left", size = 18 })
  end
  for heart = 1, hero.hearts_max do
    local color = heart <= hero.hearts and "white" or "#ffffff30"
    ui:image("heart", heart * 22 - 10, 12, { scale = 2, color = color })
  end
end

function hud.draw(hero, bag)
  ui:rect(0, 0, ui.width, hud.HEIGHT, { color = "#0d0f17d8" })
  if hero then hearts(hero) end
  local middle, is_full = ui.width / 2, bag.herbs >= bag.wanted
  local count = bag.herbs .. " of " .. bag.wanted .. (is_full and ": take the door" or " herbs")
  ui:image("herb", middle - 72, 20, { anchor = "center", scale = 2 })
  ui:text(count, middle - 54, 20, { anchor = "left", size = 18, color = is_full and "#7dff9b" or "white" })
  ui:text("WASD, Space, P for the camera\nBackspace rewinds", ui.width - 10, 20,
    { anchor = "right", size = 12, color = "#8f98b3" })
end

function hud.banner(text)
  local x, y = ui.width / 2, ui.height - 22
  ui:rect(x, y, 220, 34, { anchor = "center", radius = 8, color = "#0d0f17e0" })
  ui:text(text, x, y, { anchor = "center", size = 22 })
end

return hud
