-- `near`: which entities or points are near which.
local arrays = require "arrays"
local check = require "check"
local crowd = require "crowds"
local handles = require "handles"
local kernel = require "kernel"
local shelves = require "shelves"
local steer = require "steering"

---The components that entities have: one, or a list, which may also have a list `without`.
---@alias Kind ComponentName|ComponentName[]|{without: ComponentName|ComponentName[]}

local floats, integers, points = arrays.floats, arrays.integers, arrays.points

local near = {}

local function listed(bytes)
  local found = {}
  for index = 1, #bytes // 8 do
    found[index] = handles.of((string.unpack("<i8", bytes, 8 * index - 7)))
  end
  shelves.expect(found)
  return table.move(found, 1, #found, 1, {})
end

local function paired(bytes)
  local flat, found = listed(bytes), {}
  for index = 1, #flat // 2 do found[index] = { flat[2 * index - 1], flat[2 * index] } end
  return found
end

local function reach(radius)
  return radius == math.huge and radius or check.between(radius, "the radius", 0, math.huge)
end

-- The two calls take the radius and the kind in different orders, so each accepts both.
local function around(center, radius, kind, count)
  if math.type(kind) and not math.type(radius) then radius, kind = kind, radius end
  radius = radius or count and math.huge
  local id = handles.ids[center]
  center = id and center:get("Pos") or check.table(center, "the centre")
  return listed(kernel.inquire("near.around", {
    center = arrays.point(center.x or center[1], center.y or center[2]),
    kind = crowd(kind), radius = reach(radius), but = id, count = count,
  }))
end

---The entities within `radius`, the nearest first. An entity given as `center` is left out.
---@param center Entity|{x: number, y: number}
---@param radius number
---@param kind? Kind
---@return Entity[]
---@overload fun(center: Entity|{x: number, y: number}, kind: Kind, radius: number): Entity[]
---@api near.entities(center, radius, kind)
function near.entities(center, radius, kind)
  return around(center, radius, kind)
end

---The first that `near.entities` would give. Both take `kind` and `radius` in either order.
---@param center Entity|{x: number, y: number}
---@param kind? Kind
---@param radius? number
---@return Entity?
---@overload fun(center: Entity|{x: number, y: number}, radius: number, kind?: Kind): Entity?
---@api near.closest(center, kind, radius)
function near.closest(center, kind, radius)
  return around(center, radius, kind, 1)[1]
end

---Each `{a, b}` of these two kinds that are near. If the kinds are the same, a pair comes once.
---@param kind Kind
---@param other Kind
---@param radius number
---@return Entity[][]
---@api near.entity_pairs(kind, other, radius)
function near.entity_pairs(kind, other, radius)
  local fields = { kind = crowd(kind), other = crowd(other), radius = reach(radius) }
  return paired(kernel.inquire("near.entity_pairs", fields))
end

---`{a, b}` for each of one kind that has any of the other in range, with its closest.
---@param kind Kind
---@param other Kind
---@param radius? number
---@return Entity[][]
---@api near.closest_pairs(kind, other, radius)
function near.closest_pairs(kind, other, radius)
  local fields = { kind = crowd(kind), other = crowd(other), radius = reach(radius or math.huge) }
  return paired(kernel.inquire("near.closest_pairs", fields))
end

---Pushes all entities with these components that are within `radius` of each other apart, for one
---tick. The kernel does it as the tick runs.
---@param components ComponentName|ComponentName[]
---@param radius number
---@param options Steering
---@api near.separate(components, radius, options)
function near.separate(components, radius, options)
  steer("near.separate", components, options, nil, check.positive(radius, "the radius"))
end

local function ask(question, own, others, fields)
  fields.points, fields.others = points(own, "the points"), others and points(others, "the others")
  return kernel.inquire("near." .. question, fields)
end

---The indices of each two points that are near, as two arrays. Without `others`, i < j.
---@param points Points
---@param radius number
---@param others? Points
---@return integer[] i
---@return integer[] j
---@api near.pairs(points, radius, others)
function near.pairs(own, radius, others)
  local answer = ask("pairs", own, others, { radius = reach(radius) })
  return integers(answer[1]), integers(answer[2])
end

---The same for circles that overlap or touch. Radii are one for all, or one for each.
---@param points Points
---@param radii number|number[]
---@param others? Points
---@param other_radii? number|number[]
---@return integer[] i
---@return integer[] j
---@api near.overlaps(points, radii, others, other_radii)
function near.overlaps(own, radii, others, other_radii)
  local answer = ask("overlaps", own, others, {
    radii = arrays.amounts(radii, "the radii"),
    other_radii = arrays.amounts(other_radii or 0, "the other radii"),
  })
  return integers(answer[1]), integers(answer[2])
end

---How many are near each point.
---@param points Points
---@param radius number
---@param others? Points
---@return integer[]
---@api near.counts(points, radius, others)
function near.counts(own, radius, others)
  return integers(ask("counts", own, others, { radius = reach(radius) })[1])
end

local function nearest(own, k, others, radius)
  local answer = ask("nearest_k", own, others, { k = k, radius = reach(radius or math.huge) })
  return integers(answer[1]), floats(answer[2])
end

---For each point the index of its nearest and the distance, or 0 and `math.huge`.
---@param points Points
---@param others? Points
---@param radius? number
---@return integer[] indices
---@return number[] distances
---@api near.nearest(points, others, radius)
function near.nearest(own, others, radius)
  return nearest(own, 1, others, radius)
end

local function rows_of(flat, length)
  local rows = {}
  for row = 1, #flat // length do
    rows[row] = table.move(flat, (row - 1) * length + 1, row * length, 1, {})
  end
  return rows
end

---As `near.nearest`, with a list of `k` for each point, the nearest first.
---@param points Points
---@param k integer
---@param others? Points
---@param radius? number
---@return integer[][] indices
---@return number[][] distances
---@api near.nearest_k(points, k, others, radius)
function near.nearest_k(own, k, others, radius)
  k = check.integer(k, "k")
  local indices, distances = nearest(own, k, others, radius)
  return rows_of(indices, k), rows_of(distances, k)
end

---For each point a push away from its neighbours, no longer than `limit`, which is by default 1.
---@param points Points
---@param radius number
---@param limit? number
---@return number[] dxs
---@return number[] dys
---@api near.separation(points, radius, limit)
function near.separation(own, radius, limit)
  local answer = ask("separation", own, nil, { radius = reach(radius), limit = limit })
  return floats(answer[1]), floats(answer[2])
end

---For each point its count of neighbours, the offset of their centre and their mean velocity.
---@param points Points
---@param velocities Points
---@param radius number
---@return {neighbors: integer[], to_center_x: number[], to_center_y: number[], vx: number[], vy: number[]}
---@api near.flock(points, velocities, radius)
function near.flock(own, velocities, radius)
  local fields = { velocities = points(velocities, "the velocities"), radius = reach(radius) }
  local counts, xs, ys, vxs, vys = table.unpack(ask("flock", own, nil, fields))
  return {
    neighbors = integers(counts), to_center_x = floats(xs), to_center_y = floats(ys),
    vx = floats(vxs), vy = floats(vys),
  }
end

return { globals = { near = near } }
