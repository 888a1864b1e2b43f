local pause = {} ---@type Scene

function pause.on_saved() scene.pop() end
function pause.on_loaded() scene.pop() end

function pause.render()
  local menu = ui:menu("Paused", { cancel = orders.pop() })
  menu:button("Resume", orders.pop())
  menu:button("Save", "save")
  menu:button("Load", "load", { enabled = has_save() })
  menu:button("Give up", orders.transition("title", { fade = 0.4, clear = true }))
end

return pause
