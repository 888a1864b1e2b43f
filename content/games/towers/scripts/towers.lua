-- Building, selling and firing.
local board, creeps = require("board"), require("creeps")
local towers = { ORDER = { "wall", "gun", "frost", "mortar" } }

-- How long a tower that saw nothing waits before it looks again.
local LOOK_SECONDS = 0.2

towers.KINDS = {
  wall = { price = 2, color = "#566287" },
  gun = { price = 15, color = "#ffe066", range = 80, reload = 0.25, damage = 6, splash = 4 },
  frost = { price = 30, color = "#74c0fc", range = 70, reload = 0.8, damage = 0.5, splash = 36, slow = 0.4 },
  mortar = { price = 60, color = "#ff922b", range = 150, reload = 1.2, damage = 6, splash = 22 },
}

-- Returns why not, if it cannot be built.
function towers.build(name, x, y)
  local kind = towers.KINDS[name]
  if not board.is_free(x, y) then return end
  if state.gold < kind.price then return "Not enough gold" end
  if not board.close(x, y) then return "That would seal the way" end
  state.gold = state.gold - kind.price
  local at_x, at_y = board.center_of(x, y)
  world:spawn {
    Pos = { x = at_x, y = at_y },
    Tower = { kind = name },
    Box = { width = 13, height = 13, color = kind.color, layer = 2 },
  }
  audio:beep(520, 0.04)
end

function towers.sell(x, y)
  local at_x, at_y = board.center_of(x, y)
  local tower = near.closest({ x = at_x, y = at_y }, "Tower", 1)
  if not tower then return end
  state.gold = state.gold + towers.KINDS[tower:field("Tower", "kind")].price // 2
  tower:destroy()
  board.open(x, y)
  audio:beep(330, 0.04)
end

local function fire(tower, kind, target)
  local x, y = tower:position()
  local to = target:get("Pos")
  tower:set_field("Tower", "ready", scene.time() + kind.reload)
  tower:set_field("Box", "angle", math.atan(to.y - y, to.x - x))
  table.insert(state.beams, { x, y, to.x, to.y, color = kind.color, tick = world:tick() })
  if kind.splash > 10 then
    particles:burst(to.x, to.y, 16, { speed = kind.splash * 4, life = 0.3, size = 5, color = kind.color, layer = 3 })
    audio:beep(kind.slow and 1320 or 82, 0.03)
  end
  creeps.hurt(near.entities(to, kind.splash, "Creep"), kind.damage, kind.slow)
end

function towers.update()
  while state.beams[1] and state.beams[1].tick < world:tick() - 3 do table.remove(state.beams, 1) end
  for _, tower in ipairs(world:each("Tower")) do
    local kind = towers.KINDS[tower:field("Tower", "kind")]
    if kind.range and tower:field("Tower", "ready") <= scene.time() then
      local target = near.closest(tower, kind.range, "Creep")
      if target then
        fire(tower, kind, target)
      else
        tower:set_field("Tower", "ready", scene.time() + LOOK_SECONDS)
      end
    end
  end
end

return towers
