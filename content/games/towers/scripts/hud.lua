-- All that is drawn over the world.
local board, creeps, towers = require("board"), require("creeps"), require("towers")
local hud = {}

local function cursor()
  local pointer = input:pointer()
  local x, y = board.cell_at(pointer.x, pointer.y)
  if not (pointer.inside and board.is_free(x, y)) then return end
  local kind = towers.KINDS[state.chosen]
  x, y = board.center_of(x, y)
  ui:rect(x, y, board.CELL, board.CELL, { anchor = "center", color = kind.color, outline = 2 })
  if kind.range then ui:circle(x, y, kind.range, { color = "#ffffff50", outline = 1 }) end
end

local function bar()
  for i, name in ipairs(towers.ORDER) do
    local kind, left = towers.KINDS[name], i * 124 - 118
    ui:rect(left, 506, 118, 28, { color = kind.color, radius = 5, outline = name == state.chosen and 3 or 1 })
    ui:text(("%d %s %dg"):format(i, name, kind.price), left + 59, 520, { anchor = "center", size = 14 })
  end
  local status = ("gold %d   lives %d   wave %d/%d   creeps %d"):format(
    state.gold // 1, state.lives, state.wave, creeps.WAVES, world:count("Creep"))
  ui:text(status, 952, 520, { anchor = "right" })
end

function hud.draw()
  ui:polyline(board.route(), { color = "#69db7c50", width = 2 })
  for _, beam in ipairs(state.beams) do
    ui:line(beam[1], beam[2], beam[3], beam[4], { color = beam.color, width = 1.5 })
  end
  cursor()
  bar()
  if state.notice then ui:text(state.notice, 480, 24, { anchor = "center", size = 20, color = "gold" }) end
end

return hud
