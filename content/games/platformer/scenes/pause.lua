-- It is pushed on a level, which freezes under it.
local look = require "look"

local pause = {} ---@type Scene

function pause.update()
  if input:is_pressed("pause") then scene.pop() end
end

function pause.render()
  local menu = ui:menu("Paused", { theme = look.THEME, cancel = orders.pop(), width = 160 })
  menu:button("Resume", orders.pop())
  menu:button("Back to the lantern", orders.pop { args = { retry = true } })
  menu:button("Save (F5)", orders.pop { args = { save = true } })
  menu:button("Load (F9)", "load")
  look.options(menu)
  menu:button("Leave", orders.transition("title", { clear = true, fade = 0.6 }))
end

return pause
