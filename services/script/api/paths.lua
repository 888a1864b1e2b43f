-- `paths`: routes, flows, sight and sliding. A handle is its options, and the kernel does the work.
local arrays = require "arrays"
local check = require "check"
local draft = require "draft"
local grid_name = require("api/grids").name_of
local msgpack = require "msgpack"
local named = require "named"
local steer = require "steering"

---Routes and sight over a grid as it is at each call. It may be kept anywhere.
---@class Paths

---The way to the nearest goal, from everywhere. It may be kept anywhere.
---@class Flow

---`walls` are characters, values, or a grid whose cells that are not 0 or false are walls. `open`
---gives the values that are not walls instead. `costs` is by value, or a grid of numbers.
---@class PathOptions
---@field walls? CellValue|CellValue[]|Grid
---@field open? CellValue|CellValue[]
---@field costs? table<CellValue, number>|Grid
---@field ways? 4|8
---@field corners? "avoid"|"cut"|"squeeze"
---@field diagonal? number
---@field cell_size? number
---@field origin? number[]

local cell, point = arrays.cell, arrays.point

local api, paths, flow = {}, {}, {}

local OPTIONS = arrays.set("walls open costs ways corners diagonal cell_size origin")
local FIND = arrays.set("nearest smooth")
local SIDE, KEPT_MAX, STEPS_AHEAD = 64, 256, 128

-- The descriptions that the kernel has read since the grids last could have changed.
local read, read_at = {}, nil

local function ask(question, of, ...)
  if read_at ~= draft.version then read, read_at = {}, draft.version end
  local answer = draft.ask("paths." .. question, { of = of, given = { ... }, is_again = read[of] })
  read[of] = true
  return answer
end

-- Answers by handle and question, until the next edit or request.
local kept, kept_count, kept_version

local function kept_for(of)
  if kept_version ~= draft.version or kept_count > KEPT_MAX then
    kept, kept_count, kept_version = {}, 0, draft.version
  end
  kept[of] = kept[of] or {}
  return kept[of]
end

local function remembered(question, of, place, ...)
  local own = kept_for(of)
  if not own[place] then own[place], kept_count = ask(question, of, ...), kept_count + 1 end
  return own[place]
end

-- A number for each cell, fetched in squares. Nil outside the grid.
local function scan(question, of, x, y)
  x, y = check.integer(x, "a cell's x"), check.integer(y, "a cell's y")
  if (x | y) >> 16 ~= 0 then return nil end
  local left, top = x - x % SIDE, y - y % SIDE
  local square = remembered(question, of, top << 16 | left, { left, top }, SIDE)
  local width, height, values = square[1], square[2], square[3]
  if x >= width or y >= height then return nil end
  local index = (y - top) * math.min(width - left, SIDE) + x - left
  return (string.unpack("<d", values, 8 * index + 1))
end

local function both(packed)
  return arrays.floats(packed[1]), arrays.floats(packed[2])
end

local paths_of, flow_of

---Paths over a grid, or over rows of values. A grid brings its place, and its solid tiles as walls.
---@param cells Grid|Rows
---@param options? PathOptions
---@return Paths
---@api paths.over(cells, options)
function api.over(cells, given)
  local options = arrays.options(given, OPTIONS, "paths.over")
  if type(cells) ~= "string" then check.table(cells, "the grid") end
  options.grid = grid_name(cells) and { name = grid_name(cells) } or { cells = cells }
  if grid_name(options.walls) then options.walls = { name = grid_name(options.walls) } end
  if grid_name(options.costs) then
    options.cost_grid, options.costs = { name = grid_name(options.costs) }, nil
  end
  options.costs = options.costs and arrays.keyed(options.costs, "the costs")
  return paths_of(msgpack.encode(options))
end

---The cell that a position lies in, which may be outside the grid.
---@param x number
---@param y number
---@return integer x
---@return integer y
---@api Paths:cell(x, y)
function paths.cell(of, x, y)
  local left, top, size = table.unpack(remembered("layout", of, "layout"))
  x, y = table.unpack(point(x, y))
  return math.floor((x - left) / size), math.floor((y - top) / size)
end

---The position of a cell's centre.
---@param x integer
---@param y integer
---@return number x
---@return number y
---@api Paths:center(x, y)
function paths.center(of, x, y)
  local left, top, size = table.unpack(remembered("layout", of, "layout"))
  x, y = table.unpack(cell(x, y))
  return left + (x + 0.5) * size, top + (y + 0.5) * size
end

---Whether a cell is in the grid and is no wall.
---@param x integer
---@param y integer
---@return boolean
---@api Paths:is_open(x, y)
function paths.is_open(of, x, y)
  return (scan("open", of, x, y) or 0) > 0
end

---The cells of a cheapest route, with both its ends, or an empty list. With `nearest`, one that
---cannot reach the goal ends as close as it can. With `smooth`, only its turns are listed.
---@param x integer
---@param y integer
---@param to_x integer
---@param to_y integer
---@param options? {nearest?: boolean, smooth?: boolean}
---@return Cell[]
---@api Paths:find(x, y, to_x, to_y, options)
function paths.find(of, x, y, to_x, to_y, given)
  local options = arrays.options(given, FIND, "Paths:find")
  local nearest, smooth = not not options.nearest, not not options.smooth
  return arrays.cells(ask("find", of, cell(x, y), cell(to_x, to_y), nearest, smooth))
end

---The cells that cost at most `budget` to reach, the cheapest first.
---@param x integer
---@param y integer
---@param budget number
---@return {x: integer, y: integer, cost: number}[]
---@api Paths:reachable(x, y, budget)
function paths.reachable(of, x, y, budget)
  if budget ~= math.huge then check.number(budget, "the budget") end
  local answer = ask("reachable", of, cell(x, y), budget)
  local found = arrays.cells(answer[1])
  for index, cost in ipairs(arrays.floats(answer[2])) do found[index].cost = cost end
  return found
end

---The open cells that join one, row by row: a flood fill.
---@param x integer
---@param y integer
---@return Cell[]
---@api Paths:region(x, y)
function paths.region(of, x, y)
  return arrays.cells(ask("region", of, cell(x, y)))
end

---Every region, in the order of their first cells.
---@return Cell[][]
---@api Paths:regions()
function paths.regions(of)
  local regions = ask("regions", of)
  for index, packed in ipairs(regions) do regions[index] = arrays.cells(packed) end
  return regions
end

---Whether no wall lies between two cells.
---@param x integer
---@param y integer
---@param to_x integer
---@param to_y integer
---@return boolean
---@api Paths:sees(x, y, to_x, to_y)
function paths.sees(of, x, y, to_x, to_y)
  return ask("sees", of, cell(x, y), cell(to_x, to_y))
end

---`sees` for each pair of cells. Either side may be one cell.
---@param cells Points|Cell
---@param others Points|Cell
---@return boolean[]
---@api Paths:sees_many(cells, others)
function paths.sees_many(of, cells, others)
  cells, others = arrays.points(cells, "the cells"), arrays.points(others, "the others")
  local seen = arrays.floats(ask("sees_many", of, cells, others))
  for index = 1, #seen do seen[index] = seen[index] ~= 0 end
  return seen
end

---The field of view, row by row: the open cells that one sees, and the walls in view.
---@param x integer
---@param y integer
---@param radius? number
---@return Cell[]
---@api Paths:visible(x, y, radius)
function paths.visible(of, x, y, radius)
  return arrays.cells(ask("visible", of, cell(x, y), radius))
end

---The cells of a straight line, with both ends.
---@param x integer
---@param y integer
---@param to_x integer
---@param to_y integer
---@return Cell[]
---@api Paths:line(x, y, to_x, to_y)
function paths.line(of, x, y, to_x, to_y)
  return arrays.cells(ask("line", of, cell(x, y), cell(to_x, to_y)))
end

---Where a square that reaches `radius` from a position ends after a move, sliding along walls.
---@param x number
---@param y number
---@param dx number
---@param dy number
---@param radius? number
---@return number x
---@return number y
---@api Paths:slide(x, y, dx, dy, radius)
function paths.slide(of, x, y, dx, dy, radius)
  return table.unpack(ask("slide", of, point(x, y), point(dx, dy), radius))
end

---`slide` for many. The move and the radius are one for all, or one for each.
---@param positions Points
---@param moves Points|{x: number, y: number}
---@param radius? number|number[]
---@return number[] xs
---@return number[] ys
---@api Paths:slide_many(positions, moves, radius)
function paths.slide_many(of, positions, moves, radius)
  positions, moves = arrays.points(positions, "the positions"), arrays.points(moves, "the moves")
  return both(ask("slide_many", of, positions, moves, arrays.amounts(radius or 0, "the radii")))
end

local function toward(of, are_cells, x, y)
  local goals = math.type(x) and { point(x, y) } or x
  return flow_of(msgpack.encode({ of, are_cells, arrays.points(goals, "the goals") }))
end

---The flow toward a cell, or the nearest of many.
---@param x integer
---@param y integer
---@return Flow
---@overload fun(cells: Points|Cell): Flow
---@api Paths:flow(x, y)
function paths.flow(of, x, y) return toward(of, true, x, y) end

---The flow toward a position, or the nearest of many.
---@param x number
---@param y number
---@return Flow
---@overload fun(positions: Points|Entity|Entity[]|{x: number, y: number}): Flow
---@api Paths:flow_to(x, y)
function paths.flow_to(of, x, y) return toward(of, false, x, y) end

---A vector of length 1 along the flow from a position. It is 0, 0 at a goal or with no route.
---@param x number
---@param y number
---@return number dx
---@return number dy
---@api Flow:direction(x, y)
function flow.direction(of, x, y)
  return table.unpack(ask("direction", of, point(x, y)))
end

---`direction` for many.
---@param positions Points
---@return number[] dxs
---@return number[] dys
---@api Flow:directions(positions)
function flow.directions(of, positions)
  return both(ask("directions", of, arrays.points(positions, "the positions")))
end

---The way left to go from a position, in world units. It is `math.huge` with no route.
---@param x number
---@param y number
---@return number
---@api Flow:distance(x, y)
function flow.distance(of, x, y)
  return ask("distance", of, point(x, y))
end

---`distance` for many.
---@param positions Points
---@return number[]
---@api Flow:distances(positions)
function flow.distances(of, positions)
  return arrays.floats(ask("distances", of, arrays.points(positions, "the positions")))
end

---The cost from a cell to a goal. It is `math.huge` with no route.
---@param x integer
---@param y integer
---@return number
---@api Flow:cost(x, y)
function flow.cost(of, x, y)
  return scan("costs", of, x, y) or math.huge
end

---The next cell on the way. It is the same one at a goal or with no route.
---@param x integer
---@param y integer
---@return integer x
---@return integer y
---@api Flow:step(x, y)
function flow.step(of, x, y)
  local own, from = kept_for(of), cell(x, y)
  local place = string.pack("jj", from[1], from[2])
  if not own[place] then
    -- One who asks where the last answer ended is walking the route, and is told more of it.
    local count = place == own.walked_to and STEPS_AHEAD or 1
    own.walked_to, kept_count = place, kept_count + 1
    for _, to in ipairs(arrays.cells(ask("steps", of, from, count))) do
      own[own.walked_to], own.walked_to = to, string.pack("jj", to.x, to.y)
    end
  end
  return own[place].x, own[place].y
end

---Moves all entities with these components one tick along the flow, sliding along walls. The
---kernel does it as the tick runs, so the script sees their new places on the next.
---@param components ComponentName|ComponentName[]
---@param options Steering
---@api Flow:steer(components, options)
function flow.steer(of, components, given)
  steer("Flow:steer", components, given, of)
end

paths_of, flow_of = named.kind("paths", paths), named.kind("flow", flow)

return { globals = { paths = api } }
