local title = {} ---@type Scene

function title.init(args) state.result = args.result end

function title.render()
  local menu = ui:menu(state.result or "Towers")
  menu:label("Best wave: " .. profile.best_wave, { faint = true })
  menu:button("Play", orders.transition("play", { fade = 0.4 }))
  menu:button("Load", "load", { enabled = has_save() })
  settings.volume = menu:slider("Volume", settings.volume)
  menu:button("Quit", "quit")
end

function title.autopilot()
  if not state.result then return { menu = "Play" } end
end

return title
