-- 2,000 creeps cross a field, on which a tower is built twice a second.
local CREEPS, RANGE, GOAL = 2000, 70, { x = 1256, y = 360 }
local LEGEND = { ["#"] = { color = "#5a5470", solid = true }, T = { color = "gold", solid = true } }
LEGEND["~"] = "#1d3557"

local field = grids.get("field")
local routes = paths.over(field, { costs = { ["~"] = 3 } })
local to_goal = routes:flow_to(GOAL.x, GOAL.y)
local main = {}

local function send_creep()
  world:spawn {
    Pos = { x = 8 + math.random() * 240, y = 8 + math.random() * 700 },
    Creep = { speed = 90 + math.random() * 90 },
    Circle = { radius = 2, color = "#ff6b6b" },
  }
end

function main.init()
  grids.make("field", { size = { 80, 45 }, fill = ".", legend = LEGEND })
  field:fill("#", 20, 0, 1, 30)
  field:fill("#", 45, 15, 1, 30)
  field:fill("~", 28, 18, 10, 10)
  state.killed, state.leaked, state.refused = 0, 0, 0
  for _ = 1, CREEPS do send_creep() end
end

-- A tower that would cut the creeps off is taken down again.
local function build(x, y)
  if field:get(x, y) ~= "." then return end
  field:set(x, y, "T")
  if to_goal:cost(0, 0) == math.huge then
    field:set(x, y, ".")
    state.refused = state.refused + 1
    return
  end
  local left, top = field:center_of(x, y)
  world:spawn { Pos = { x = left, y = top }, Tower = {} }
end

local function retire(creep, tally)
  creep:destroy()
  state[tally] = state[tally] + 1
  send_creep()
end

local function shoot(creep)
  local health = creep:get("Creep").health - 1
  if health > 0 then creep:set("Creep", { health = health }) else retire(creep, "killed") end
end

function main.update()
  if world:tick() % 30 == 1 then build(math.random(17, 60), math.random(20, 44)) end
  for _, pair in ipairs(near.closest_pairs("Tower", "Creep", RANGE)) do
    if pair[2]:alive() and math.random(6) == 1 then shoot(pair[2]) end
  end
  for _, creep in ipairs(near.entities(GOAL, 16, "Creep")) do retire(creep, "leaked") end
  to_goal:steer("Creep", {
    speed = "Creep.speed", separation = 6, radius = 2, distance = "Creep.to_go",
  })
end

function main.render()
  ui:text(("killed %d   leaked %d"):format(state.killed, state.leaked), 1110, 8)
  ui:grid(field, 1110, 40, { cell_size = 2 })
end

return main
