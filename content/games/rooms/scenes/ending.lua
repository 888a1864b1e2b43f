local ending = {}

function ending.init()
  state.seconds = world:tick() / 60
  world:emit(game.won and "won" or "lost")
  audio:play(game.won and "win" or "defeat")
end

function ending.render()
  ui:image(game.won and "hero" or "guard", 320, 110, { anchor = "center", scale = 5 })
  ui:text(game.won and "You escaped!" or "The guards got you", 320, 195,
    { anchor = "center", size = 40, color = game.won and "gold" or "#ff6b6b" })
  if game.won then
    ui:text(string.format("%.1f seconds, %d of 5 hearts left", state.seconds, game.hearts), 320, 238,
      { anchor = "center", size = 18 })
  end
  ui:text("R plays again, Backspace rewinds", 320, 290, { anchor = "center", size = 16, color = "#8f98b3" })
end

return ending
