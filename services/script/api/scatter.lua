-- `scatter`: things strewn over a region by a recipe, which can be harvested and regrow.
local built_in = require "built_in"
local check = require "check"
local entities = require "entities"
local handles = require "handles"
local kernel = require "kernel"
local run = require "run"
local tables = require "tables"

---One look of a layer: a box, an image stretched to it, or a model.
---@class ScatterVariant
---@field half_x? number In metres, at a scale of 1000. A model's is its trunk's radius by default
---@field half_y? number
---@field color? Color
---@field exclusion_radius? integer In lattice units
---@field weight? number
---@field image? string
---@field model? string It stands on the ground in 3D, where the scatter's y is the world's z
---@field trunk_radius? number Of the cylinder that walkers cannot enter
---@field trunk_height? number
---@field sway? number How far the wind bends it. 1 suits a tree
---@field lean? number From 0, upright, to 1, square to the slope
---@field sink? number
---@field floats? boolean
---@field casts_shadow? boolean
---@field seen_within? number In metres. By default it goes by its size

---Where a layer grows on the terrain.
---@class ScatterHabitat
---@field low? number The ground's height
---@field high? number
---@field fade? number It thins out within this of `low` and `high`
---@field slope_min? number In radians from level
---@field slope_max? number
---@field shore_min? number The ground's height above the water. By default 0
---@field shore_max? number
---@field avoids_paint? boolean By default true
---@field cover? string It grows only where landforms paint this
---@field coverage? number The share of the land that is in patches
---@field patch? number About how wide they are
---@field pattern? integer Layers with the same `pattern` and `patch` have the same patches
---@field clearings? boolean It grows between the patches instead
---@field edge? number How much of a patch is thinning edge
---@field stunt? number How much smaller the outermost are

---@class ScatterLayer
---@field id integer From 0 to 255. Never give a retired one to another layer
---@field cell_size integer In lattice units
---@field variants ScatterVariant[]
---@field candidates? integer In each cell
---@field min_scale? integer In thousandths
---@field max_scale? integer
---@field harvestable? boolean
---@field regrow_seconds? number By default 5. 0 is for never
---@field max_angle? number In radians, to either side
---@field shade? number The most that the cosmetic tint darkens one
---@field draw_layer? integer Added to the scatter's layer
---@field habitat? ScatterHabitat

---@class ScatterRecipe
---@field region number[] min_x, min_y, max_x and max_y, in metres
---@field layers ScatterLayer[]
---@field units_per_metre? integer
---@field keep_out_margin? number

---One thing of a scatter, in the units of `Pos`. Its room and its id name it for good.
---@class Placement
---@field room string
---@field layer integer
---@field id integer
---@field variant integer Counted from 0, as in events
---@field x number
---@field y number
---@field scale number
---@field angle number
---@field half_x number
---@field half_y number
---@field ordinal integer How often it has regrown

---@alias PlacementFilter {layer?: integer, harvestable?: boolean}

local scatter = {}

local FILTER = { layer = false, harvestable = false }
local PLACING =
  { keep_outs = false, area = false, at = false, scale = 1, flip_y = false, layer = -1 }

-- By room, the ids harvested in this request, of which the kernel does not know yet.
local taken = {}

local function untaken(found)
  if not next(taken) then return found end
  local left = {}
  for _, each in ipairs(found) do
    if not (taken[each.room] and taken[each.room][each.id]) then left[#left + 1] = each end
  end
  return left
end

local function find(question, fields, filter)
  filter = check.options(filter, FILTER, "option of a search")
  fields.layer = filter.layer and check.integer(filter.layer, "`layer`") or nil
  fields.harvestable, fields.floor = not not filter.harvestable, run.floor
  return untaken(kernel.inquire(question, fields))
end

local function edge(value, what)
  return (value == math.huge or value == -math.huge) and value or check.number(value, what)
end

---Generates a scatter from the world's seed. It lasts as long as the entity, and searches find it
---from the next tick. `scale` is a metre in the units of `Pos`.
---@param recipe ScatterRecipe
---@param room string
---@param options? {keep_outs?: number[][], area?: number[], at?: number[], scale?: number, flip_y?: boolean, layer?: integer}
---@return Entity
---@api scatter.spawn(recipe, room, options)
function scatter.spawn(recipe, room, options)
  run.need_tick("spawn a scatter")
  built_in.need("Scattered")
  check.table(recipe, "the recipe")
  options = check.options(options, PLACING, "option of a scatter")
  local keep_outs = built_in.list(options.keep_outs or {}, "`keep_outs`")
  local fields = {
    recipe = recipe, room = check.name(room, "the room"), keep_outs = keep_outs[1] and keep_outs,
    area = options.area or nil, at = options.at and built_in.point(options.at, "`at`") or nil,
    scale = options.scale, flip_y = not not options.flip_y, layer = options.layer,
  }
  kernel.inquire("scatter.trial", { fields = fields })
  local entity = entities.spawn({ Scattered = {} })
  kernel.call("", "tw:place_scatter", { entity = handles.ids[entity], fields = fields })
  return entity
end

---The standing placements whose drawn boxes touch this one.
---@param left number
---@param top number
---@param right number
---@param bottom number
---@param filter? PlacementFilter
---@return Placement[]
---@api scatter.in_box(left, top, right, bottom, filter)
function scatter.in_box(left, top, right, bottom, filter)
  return find("scatter.in_box", {
    left = edge(left, "left"), top = edge(top, "top"),
    right = edge(right, "right"), bottom = edge(bottom, "bottom"),
  }, filter)
end

---The same for a circle, with the nearest centre first.
---@param x number
---@param y number
---@param radius number
---@param filter? PlacementFilter
---@return Placement[]
---@api scatter.in_circle(x, y, radius, filter)
function scatter.in_circle(x, y, radius, filter)
  local center = { check.number(x, "x"), check.number(y, "y") }
  return find("scatter.in_circle", { center = center, radius = edge(radius, "the radius") }, filter)
end

---Takes those that are harvestable and still standing, and gives them.
---@param placements Placement|Placement[]
---@return Placement[]
---@api scatter.harvest(placements)
function scatter.harvest(placements)
  run.need_tick("harvest")
  local is_one = check.table(placements, "what is harvested").id ~= nil
  local by_room, harvested = {}, {}
  for _, given in ipairs(is_one and { placements } or built_in.list(placements, "the list")) do
    local each = check.table(given, "a placement")
    local ids = by_room[check.name(each.room, "a placement's room")] or {}
    by_room[each.room], ids[#ids + 1] = ids, check.integer(each.id, "a placement's id")
  end
  for _, room in ipairs(tables.sorted_keys(by_room)) do
    local asked = { room = room, ids = by_room[room], floor = run.floor }
    local ids = {}
    for index, each in ipairs(untaken(kernel.inquire("scatter.harvestable", asked))) do
      taken[room] = taken[room] or {}
      ids[index], harvested[#harvested + 1], taken[room][each.id] = each.id, each, true
    end
    if ids[1] then kernel.call("", "tw:harvest", { room = room, ids = ids, floor = run.floor }) end
  end
  return harvested
end

---A rim around its model, until the entity is destroyed or the placement is harvested.
---@param placement Placement
---@param color? Color
---@param width? number In metres. By default 0.02
---@return Entity
---@api scatter.outline(placement, color, width)
function scatter.outline(placement, color, width)
  run.need_tick("outline a placement")
  built_in.need("PlacementOutline")
  check.table(placement, "the placement")
  return entities.spawn({ PlacementOutline = {
    room = check.name(placement.room, "a placement's room"),
    placement = check.integer(placement.id, "a placement's id"),
    ordinal = placement.ordinal, color = color, width = width,
  } })
end

---Makes a room, or every room, as if nothing had been harvested. Searches show it from the next tick.
---@param room? string
---@api scatter.forget(room)
function scatter.forget(room)
  local fields = { room = room ~= nil and check.name(room, "the room") or nil }
  kernel.call("forget a harvest", "tw:forget_harvest", fields)
end

---How many of a room's placements stay harvested for good, having used their last ordinal.
---@param room string
---@return integer
---@api scatter.exhaustions(room)
function scatter.exhaustions(room)
  return kernel.inquire("scatter.exhaustions", { room = check.name(room, "the room") })
end

local function reset()
  if next(taken) then taken = {} end
end

return { globals = { scatter = scatter }, reset = reset }
