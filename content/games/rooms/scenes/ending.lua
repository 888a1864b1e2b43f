local ending = {}

function ending.init()
  state.seconds = world:tick() / 60
  world:emit(game.won and "won" or "lost")
  audio:play(game.won and "win" or "defeat")
end

function ending.render()
  local x, y = ui.width / 2, ui.height / 2
  ui:image(game.won and "hero" or "guard", x, y - 70, { anchor = "center", scale = 5 })
  ui:text(game.won and "You escaped!" or "The guards got you", x, y + 15,
    { anchor = "center", size = 40, color = game.won and "gold" or "#ff6b6b" })
  ui:text(string.format("Herbs: %d   Seconds: %.1f", world:state("Bag").herbs, state.seconds), x, y + 58,
    { anchor = "center", size = 18 })
  ui:text("R plays again, Backspace rewinds", x, y + 110, { anchor = "center", size = 16, color = "#8f98b3" })
end

return ending
