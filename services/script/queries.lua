-- The queries of `physics`. They see the last tick's world, less what this tick has destroyed.
local built_in = require "built_in"
local check = require "check"
local entities = require "entities"
local handles = require "handles"
local kernel = require "kernel"

local FILTER = { mask = false, ignore = false, sensors = false }
-- Hits come packed, as `_HIT` in physics/answers.py.
local HIT = "<i8i8i8ddddd"
local HIT_BYTES = string.packsize(HIT)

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

---A collider as in a prefab's file: a `box` or `capsule` of `{width, height}`, a `circle` of a
---radius, or a `polygon`.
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

-- The hit at a place in an answer, or nil if this tick has destroyed it, and its query's number.
local function hit_at(answer, at)
  local query, body, collider, x, y, normal_x, normal_y, fraction = string.unpack(HIT, answer, at)
  if entities.was_destroyed(body) or entities.was_destroyed(collider) then return nil, query + 1 end
  return {
    entity = handles.of(body), collider = handles.of(collider), x = x, y = y,
    normal_x = normal_x, normal_y = normal_y, fraction = fraction,
  }, query + 1
end

local function hits_of(answer)
  local hits = {}
  for at = 1, #answer, HIT_BYTES do hits[#hits + 1] = hit_at(answer, at) end
  return hits
end

local function cast(asked, every, x1, y1, x2, y2)
  asked.start, asked["end"], asked.every = point(x1, y1), point(x2, y2), every
  return kernel.inquire("physics.cast", asked)
end

local function nearest(asked, ...)
  local answer = cast(asked, false, ...)
  if answer == "" then return nil end
  return hit_at(answer, 1) or hits_of(cast(asked, true, ...))[1]
end

-- A list of rows of `length` numbers, each packed.
local function rows_of(given, what, length)
  local rows, label, format = built_in.list(given, "the batch"), "each " .. what, ("<d"):rep(length)
  for index, row in ipairs(rows) do
    local data = check.table(row, label)
    for at = 1, length do
      if not math.type(data[at]) or data[length + 1] then
        check.refuse(row, label, ("a list of %d numbers"):format(length))
      end
    end
    rows[index] = string.pack(format, table.unpack(data, 1, length))
  end
  return rows
end

local function many(asked, given)
  local lines, hits = rows_of(given, "line", 4), {}
  for index = 1, #lines do hits[index] = false end
  asked.lines = table.concat(lines)
  local answer = kernel.inquire("physics.casts", asked)
  asked.lines = nil
  for at = 1, #answer, HIT_BYTES do
    local hit, index = hit_at(answer, at)
    hits[index] = hit or nearest(asked, string.unpack("<dddd", lines[index])) or false
  end
  return hits
end

local function overlaps(asked, points)
  asked.points = table.concat(points)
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
  return hits_of(overlaps(question(false, mask, ignore), rows_of({ point(x, y) }, "point", 2)))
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
  return hits_of(overlaps(question(shape_of(shape), mask, ignore), rows_of({ point(x, y) }, "point", 2)))
end

---For each `{x, y}`, a list of what the shape overlaps there. With no shape, of what the point is
---in.
---@param shape QueryShape?
---@param points number[][]
---@param mask? integer|QueryFilter
---@param ignore? Entity
---@return Hit[][]
---@api physics:overlap_many(shape, points, mask, ignore)
function queries.overlap_many(shape, given, mask, ignore)
  local points, lists = rows_of(given, "point", 2), {}
  for index = 1, #points do lists[index] = {} end
  local asked = question(shape and shape_of(shape) or false, mask, ignore)
  local answer = overlaps(asked, points)
  for at = 1, #answer, HIT_BYTES do
    local hit, index = hit_at(answer, at)
    lists[index][#lists[index] + 1] = hit
  end
  return lists
end

return queries
