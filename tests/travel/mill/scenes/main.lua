local main = {}

function main.init() game.count, game.props = 0, 0 end

function main.update() game.count = game.count + 1 end

function main.on_event(name)
  if name == "prop" then game.props = game.props + 1 end
  if name == "grit" then error("grit in the gears") end
end

function main.render() ui:text("lua " .. game.count .. ", props " .. game.props .. ";", 8, 30) end

return main
