-- The queries of `physics`. They see the last tick's world, less what this tick has destroyed.
local built_in = require "built_in"
local check = require "check"
local kernel = require "kernel"
local tables = require "tables"

local FILTER = { mask = false, ignore = false, sensors = false }

local queries = {}

---What a query found. `entity` is the body, which is also the `collider` unless that names another.
---@class Hit
---@field entity Entity
---@field collider Entity
---@field x number On the surface that was hit
---@field y number
---@field normal_x number Out of that surface
---@field normal_y number
---@field fraction number Of the way from the start to the end

---Which colliders a query finds.
---@class QueryFilter
---@field mask? integer Only those whose category has one of these bits. `~2` is all but one
---@field ignore? Entity A body with all its colliders, or one collider
---@field sensors? boolean Sensors too

---A collider as in a prefab's file: a `box` or `capsule` of `{width, height}`, a `circle` of a radius, or a `polygon`.
---@class QueryShape
---@field box? number[]
---@field capsule? number[]
---@field circle? number
---@field polygon? number[][]
---@field radius? number
---@field angle? number
---@field x? number
---@field y? number

-- `mask` may also be a whole filter.
local function question(shape, mask, ignore)
  built_in.need_physics()
  local given = type(mask) == "table" and mask or { mask = mask }
  local filter = check.options(given, FILTER, "option of a query")
  ignore = ignore or filter.ignore
  return {
    shape = shape,
    mask = filter.mask and check.integer(filter.mask, "the mask") or nil,
    ignore = ignore and built_in.entity(ignore, "what to ignore") or nil,
    sensors = filter.sensors and true or nil,
  }
end

local function shape_of(given)
  local shape = built_in.copy(check.table(given, "the shape"))
  if not next(shape) then check.refuse(given, "the shape", "as in {circle = 8}") end
  shape.body = nil
  return shape
end

local function point(x, y)
  return { check.number(x, "x"), check.number(y, "y") }
end

-- Nil if this tick has destroyed it.
local function hit_of(row)
  return row[2]:alive() and row[3]:alive() and {
    entity = row[2], collider = row[3], x = row[4], y = row[5],
    normal_x = row[6], normal_y = row[7], fraction = row[8],
  } or nil
end

local function hits_of(rows)
  local hits = {}
  for _, row in ipairs(rows) do hits[#hits + 1] = hit_of(row) end
  return hits
end

local function cast(asked, every, x1, y1, x2, y2)
  asked.start, asked["end"], asked.every = point(x1, y1), point(x2, y2), every
  return kernel.inquire("physics.cast", asked)
end

local function nearest(asked, ...)
  local row = cast(asked, false, ...)[1]
  return row and (hit_of(row) or hits_of(cast(asked, true, ...))[1])
end

local function rows_of(given, what, length)
  local rows = built_in.list(given, "the " .. what .. "s")
  for index, row in ipairs(rows) do
    local data, numbers = check.table(row, "each " .. what), {}
    if tables.border(data) ~= length then
      check.refuse(row, "each " .. what, ("a list of %d numbers"):format(length))
    end
    for at = 1, length do numbers[at] = check.number(data[at], "each number of a " .. what) end
    rows[index] = numbers
  end
  return rows
end

local function many(asked, given)
  local lines, hits = rows_of(given, "line", 4), {}
  for index = 1, #lines do hits[index] = false end
  asked.lines = lines
  local rows = kernel.inquire("physics.casts", asked)
  asked.lines = nil
  for _, row in ipairs(rows) do
    hits[row[1]] = hit_of(row) or nearest(asked, table.unpack(lines[row[1]])) or false
  end
  return hits
end

local function overlaps(asked, points)
  asked.points = points
  return kernel.inquire("physics.overlaps", asked)
end

---The first collider that the line goes into, or nil.
---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@param mask? integer|QueryFilter
---@param ignore? Entity
---@return Hit?
---@api physics:raycast(x1, y1, x2, y2, mask, ignore)
function queries.raycast(x1, y1, x2, y2, mask, ignore)
  return nearest(question(false, mask, ignore), x1, y1, x2, y2)
end

---Where the line first goes into each collider, the nearest first.
---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@param mask? integer|QueryFilter
---@param ignore? Entity
---@return Hit[]
---@api physics:raycast_all(x1, y1, x2, y2, mask, ignore)
function queries.raycast_all(x1, y1, x2, y2, mask, ignore)
  return hits_of(cast(question(false, mask, ignore), true, x1, y1, x2, y2))
end

---For each `{x1, y1, x2, y2}`, its first hit or false. It is much quicker than a loop.
---@param lines number[][]
---@param mask? integer|QueryFilter
---@param ignore? Entity
---@return (Hit|false)[]
---@api physics:raycast_many(lines, mask, ignore)
function queries.raycast_many(lines, mask, ignore)
  return many(question(false, mask, ignore), lines)
end

---The first collider that would stop the shape, or nil.
---@param shape QueryShape
---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@param mask? integer|QueryFilter
---@param ignore? Entity
---@return Hit?
---@api physics:shape_cast(shape, x1, y1, x2, y2, mask, ignore)
function queries.shape_cast(shape, x1, y1, x2, y2, mask, ignore)
  return nearest(question(shape_of(shape), mask, ignore), x1, y1, x2, y2)
end

---Each collider in the shape's way, the nearest first.
---@param shape QueryShape
---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@param mask? integer|QueryFilter
---@param ignore? Entity
---@return Hit[]
---@api physics:shape_cast_all(shape, x1, y1, x2, y2, mask, ignore)
function queries.shape_cast_all(shape, x1, y1, x2, y2, mask, ignore)
  return hits_of(cast(question(shape_of(shape), mask, ignore), true, x1, y1, x2, y2))
end

---For each `{x1, y1, x2, y2}`, what would first stop the shape, or false.
---@param shape QueryShape
---@param lines number[][]
---@param mask? integer|QueryFilter
---@param ignore? Entity
---@return (Hit|false)[]
---@api physics:shape_cast_many(shape, lines, mask, ignore)
function queries.shape_cast_many(shape, lines, mask, ignore)
  return many(question(shape_of(shape), mask, ignore), lines)
end

---The colliders that the point is in.
---@param x number
---@param y number
---@param mask? integer|QueryFilter
---@param ignore? Entity
---@return Hit[]
---@api physics:overlap_point(x, y, mask, ignore)
function queries.overlap_point(x, y, mask, ignore)
  return hits_of(overlaps(question(false, mask, ignore), { point(x, y) }))
end

---The colliders that overlap the box between two opposite corners.
---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@param mask? integer|QueryFilter
---@param ignore? Entity
---@return Hit[]
---@api physics:overlap_box(x1, y1, x2, y2, mask, ignore)
function queries.overlap_box(x1, y1, x2, y2, mask, ignore)
  local asked = question(nil, mask, ignore)
  asked.corner, asked.opposite = point(x1, y1), point(x2, y2)
  return hits_of(kernel.inquire("physics.overlap_box", asked))
end

---The colliders that the shape would overlap there.
---@param shape QueryShape
---@param x number
---@param y number
---@param mask? integer|QueryFilter
---@param ignore? Entity
---@return Hit[]
---@api physics:overlap(shape, x, y, mask, ignore)
function queries.overlap(shape, x, y, mask, ignore)
  return hits_of(overlaps(question(shape_of(shape), mask, ignore), { point(x, y) }))
end

---For each `{x, y}`, a list of what the shape overlaps there. With no shape, of what the point is in.
---@param shape QueryShape?
---@param points number[][]
---@param mask? integer|QueryFilter
---@param ignore? Entity
---@return Hit[][]
---@api physics:overlap_many(shape, points, mask, ignore)
function queries.overlap_many(shape, given, mask, ignore)
  local points, lists = rows_of(given, "point", 2), {}
  for index = 1, #points do lists[index] = {} end
  for _, row in ipairs(overlaps(question(shape and shape_of(shape) or false, mask, ignore), points)) do
    local hits = lists[row[1]]
    hits[#hits + 1] = hit_of(row)
  end
  return lists
end

return queries
