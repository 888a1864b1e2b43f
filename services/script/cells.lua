-- A request's copy of the cells that its script looks at, fetched in squares.
local check = require "check"
local draft = require "draft"
local faults = require "faults"
local run = require "run"

local unpack, math_type = string.unpack, math.type

local cells = {}

-- A square is 64 cells a side and 16 KB. Past so many, all are dropped.
local BITS, SIDE, MASK, SQUARES_MAX = 6, 64, 63, 512

-- By name: a grid's form, with its `squares`, its `written` codes and its values by `names`.
local views, square_count = {}, 0

function cells.forget()
  if next(views) then views, square_count = {}, 0 end
end

-- After an order that may have changed any of its cells.
function cells.forget_cells(name)
  if views[name] then views[name].squares, views[name].written = {}, {} end
end

local function fetch(name, x, y, side)
  local answer = draft.ask("grids.read", { name = name, at = { x, y }, size = { side, side } })
  if not views[name] then
    views[name], answer.squares, answer.written, answer.names = answer, {}, {}, {}
  end
  return answer.codes
end

function cells.form(name)
  if not views[name] then fetch(name, 0, 0, 0) end
  return views[name]
end

local function square_at(name, x, y)
  local codes = fetch(name, x & ~MASK, y & ~MASK, SIDE)
  square_count = square_count + 1
  if square_count > SQUARES_MAX then
    for _, view in next, views do view.squares = {} end
    square_count = 0
  end
  views[name].squares[y >> BITS << 16 | x >> BITS] = codes
  return codes
end

local function value_of(kind, code)
  if kind == "number" then return code end
  if kind == "bool" then return code ~= 0 end
  return utf8.char(code)
end

local function whole(x, y)
  return check.integer(x, "a cell's x"), check.integer(y, "a cell's y")
end

-- Nil outside the grid.
function cells.get(name, x, y)
  if math_type(x) ~= "integer" or math_type(y) ~= "integer" then x, y = whole(x, y) end
  if not views[name] and (x | y) >> 16 == 0 then square_at(name, x, y) end
  local view = views[name] or cells.form(name)
  local width = view.width
  if x < 0 or y < 0 or x >= width or y >= view.height then return nil end
  local code = view.written[y * width + x]
  if not code then
    local codes = view.squares[y >> BITS << 16 | x >> BITS] or square_at(name, x, y)
    local across = width - (x & ~MASK)
    if across > SIDE then across = SIDE end
    code = unpack("<i4", codes, 4 * ((y & MASK) * across + (x & MASK)) + 1)
  end
  return value_of(view.kind, code)
end

local function code_of(name, view, value)
  if view.kind == "text" then
    if type(value) ~= "string" or utf8.len(value) ~= 1 or value == "\0" then
      check.refuse(value, ("a cell of the grid '%s'"):format(name), "one character")
    end
    return utf8.codepoint(value)
  elseif view.kind == "bool" then
    if type(value) ~= "boolean" then
      check.refuse(value, ("a cell of the grid '%s'"):format(name), "true or false")
    end
    return value and 1 or 0
  elseif view.has_names and type(value) == "string" then
    local names = view.names
    names[value] = names[value] or draft.ask("grids.value", { name = name, value = value })
    return names[value]
  elseif math_type(value) == "integer" and value >= -0x80000000 and value <= 0x7fffffff then
    return value
  end
  return check.integer(value, ("a cell of the grid '%s'"):format(name), -0x80000000, 0x7fffffff)
end

-- The value as the grid would hold it.
function cells.checked(name, value)
  local view = cells.form(name)
  return value_of(view.kind, code_of(name, view, value))
end

function cells.set(name, x, y, value)
  run.need_tick("change a grid")
  if math_type(x) ~= "integer" or math_type(y) ~= "integer" then x, y = whole(x, y) end
  local view = cells.form(name)
  if x < 0 or y < 0 or x >= view.width or y >= view.height then
    faults.raise(
      "(%d, %d) is outside the grid '%s', which is %d by %d and counts from 0",
      x, y, name, view.width, view.height
    )
  end
  local code = code_of(name, view, value)
  view.written[y * view.width + x] = code
  -- So that very many edits are not held twice over.
  if draft.set(name, x, y, code) then cells.forget_cells(name) end
end

-- Tables of the values in a rectangle, from 1.
function cells.rows(name, at, size)
  local answer = draft.ask("grids.read", { name = name, at = at, size = size })
  local across = math.min(at[1] + size[1], answer.width) - math.max(at[1], 0)
  local codes, kind, rows, from = answer.codes, answer.kind, {}, 1
  while from <= #codes do
    local row = {}
    for x = 1, across do row[x], from = value_of(kind, (unpack("<i4", codes, from))), from + 4 end
    rows[#rows + 1] = row
  end
  return rows
end

return cells
