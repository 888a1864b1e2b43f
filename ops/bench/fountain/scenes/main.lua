-- Never the same twice, so that anything kept for each entity, table, label or sound shows.
local main = {}

function main.init()
  game.drops = {}
  timer.every(0.5, "drip")
end

function main.on_timer()
  audio:beep(200 + math.random(600))
end

function main.update()
  world:emit("ticked")
  if world:tick() % 8 ~= 0 then return end
  local drop = world:spawn { Pos = { x = math.random(640), y = math.random(360) }, Circle = { radius = 4 } }
  table.insert(game.drops, { entity = drop, born = world:tick() })
  if #game.drops > 20 then table.remove(game.drops, 1).entity:destroy() end
end

function main.render()
  ui:text("tick " .. world:tick(), 8, 8)
end

return main
