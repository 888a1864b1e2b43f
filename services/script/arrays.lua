-- The arguments and answers of questions about grids, paths and neighbours.
local check = require "check"
local faults = require "faults"
local fields = require "fields"
local handles = require "handles"
local tables = require "tables"

local pack, unpack, math_type = string.pack, string.unpack, math.type

local arrays = {}

---A cell of a grid. The top left one is 0, 0.
---@class Cell
---@field x integer
---@field y integer

---Many positions or cells: a list of tables with `x` and `y`, or one table of two arrays.
---@alias Points {x: number, y: number}[] | {x: number[], y: number[]}

-- What is sent starts with a byte that is not UTF-8, so that it never crosses as text.
arrays.MARK = "\xff"
local RUN = 128
local RUN_FORMAT = "<" .. ("d"):rep(RUN)

function arrays.pack(given, what)
  local data, parts = check.table(given, what), { arrays.MARK }
  local count = tables.border(data)
  for index = 1, count do
    if not math_type(data[index]) then check.refuse(data[index], "each of " .. what, "a number") end
  end
  for from = 1, count, RUN do
    local last = math.min(from + RUN - 1, count)
    parts[#parts + 1] = pack(RUN_FORMAT:sub(1, last - from + 2), table.unpack(data, from, last))
  end
  return table.concat(parts)
end

-- One number for all, or a packed array.
function arrays.amounts(given, what)
  return math_type(given) and given or arrays.pack(given, what)
end

-- The xs and the ys of `Points`, or of one table with `x` and `y`.
function arrays.axes(given, what)
  local data = handles.ids[given] and given:get("Pos") or check.table(given, what)
  if math_type(data.x) then return { data.x }, { data.y } end
  if data.x ~= nil then return data.x, data.y end
  local xs, ys = {}, {}
  for index = 1, tables.border(data) do
    local point = data[index]
    if handles.ids[point] then point = point:get("Pos") end
    if type(point) ~= "table" then check.refuse(point, "each of " .. what, "an {x, y}") end
    xs[index], ys[index] = point.x or point[1] or false, point.y or point[2] or false
  end
  return xs, ys
end

function arrays.points(given, what)
  local xs, ys = arrays.axes(given, what)
  xs, ys = arrays.pack(xs, "the x of " .. what), arrays.pack(ys, "the y of " .. what)
  if #xs ~= #ys then faults.raise("%s must have as many of x as of y", what) end
  return { xs, ys }
end

function arrays.floats(bytes)
  local values = {}
  for index = 1, #bytes // 8 do values[index] = unpack("<d", bytes, 8 * index - 7) end
  return values
end

function arrays.integers(bytes)
  local values = arrays.floats(bytes)
  for index = 1, #values do values[index] = math.tointeger(values[index]) end
  return values
end

function arrays.cells(bytes)
  local cells = {}
  for index = 1, #bytes // 8 do
    local x, y = unpack("<i4i4", bytes, 8 * index - 7)
    cells[index] = { x = x, y = y }
  end
  return cells
end

function arrays.cell(x, y)
  return { check.integer(x, "a cell's x"), check.integer(y, "a cell's y") }
end

function arrays.point(x, y)
  return { check.number(x, "x"), check.number(y, "y") }
end

-- A copy of some options, all of which `known` lists.
function arrays.options(given, known, what)
  local data, options = given == nil and {} or check.table(given, "the options"), {}
  for _, name in ipairs(tables.sorted_keys(data)) do
    check.known(known, name, "option of " .. what)
    options[name] = data[name]
  end
  return options
end

function arrays.set(words)
  local set = {}
  for word in words:gmatch("%S+") do set[word] = true end
  return set
end

-- A table whose keys are cells' values, with each spelt as a string, which data needs.
function arrays.keyed(given, what)
  local data, keyed = check.table(given, what), {}
  for _, key in ipairs(tables.sorted_keys(data)) do
    if type(key) ~= "string" and type(key) ~= "boolean" then
      check.integer(key, "a key of " .. what)
    end
    keyed[tostring(key)] = data[key]
  end
  return keyed
end

-- A list of the names of components, from one or a list.
function arrays.components(given, what)
  local data = type(given) == "string" and { given } or check.table(given or {}, what)
  local names = table.move(data, 1, tables.border(data), 1, {})
  for _, name in ipairs(names) do fields.declared(name) end
  return names
end

return arrays
