-- The ground, and the way across it.
local board = { CELL = 20, COLUMNS = 48, ROWS = 25, HOME = { x = 930, y = 250 } }

local LEGEND = { ["."] = "#182033", [","] = "#2c1f30", ["#"] = { color = "#39435e", solid = true } }
local ground = grids.get("ground")
board.flow = paths.over(ground):flow_to(board.HOME)

function board.make()
  grids.make("ground", {
    size = { board.COLUMNS, board.ROWS }, fill = ".", legend = LEGEND, cell_size = board.CELL,
  })
  ground:fill(",", 0, 0, 3)
  ground:fill(",", 45, 11, 3, 3)
  world:spawn { Pos = board.HOME, Circle = { radius = 14, color = "#69db7c" } }
end

function board.cell_at(x, y) return ground:cell_at(x, y) end
function board.center_of(x, y) return ground:center_of(x, y) end
function board.is_free(x, y) return ground:get(x, y) == "." end
function board.open(x, y) ground:set(x, y, ".") end

-- Makes a cell a wall, unless that would leave the creeps no way home.
function board.close(x, y)
  ground:set(x, y, "#")
  if board.flow:cost(0, 0) < math.huge then return true end
  board.open(x, y)
  return false
end

-- The route from the middle of the left edge, as x, y, x, y.
function board.route()
  local points, x, y = {}, 1, 12
  repeat
    points[#points + 1], points[#points + 2] = ground:center_of(x, y)
    local last_x, last_y = x, y
    x, y = board.flow:step(x, y)
  until x == last_x and y == last_y
  return points
end

return board
