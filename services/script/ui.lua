-- `ui`: the shapes that render() draws over the world.
local bindings = require "bindings"
local check = require "check"
local declared = require "declared"
local faults = require "faults"
local handles = require "handles"
local host = require "host"
local msgpack = require "msgpack"
local packed = require "ui_options"
local tables = require "tables"

local encode, drawing = msgpack.encode, host.game.drawing
local TRUE = encode(true)

local ui, shapes, paused, measure = {}, nil, nil, nil
-- The packed fields of the `Setting` that shapes now get, its clips as numbers, and itself packed.
local setting

local function need_render() declared.need_render("ui") end

local function fields_at(call, x, y, given)
  need_render()
  local fields = packed.options(call, given)
  fields.x, fields.y = packed.number(x, "x"), packed.number(y, "y")
  return fields
end

local function sized(fields, width, height)
  fields.width = packed.number(width, "the width")
  fields.height = packed.number(height, "the height")
  return fields
end

local function draw(tag, fields)
  if #shapes == drawing.SHAPES_MAX then
    faults.raise("render() can draw at most %d shapes", #shapes)
  end
  fields.setting = setting.packed
  shapes[#shapes + 1] = msgpack.struct(tag, fields)
end

function ui.text(text, x, y, given)
  local fields = fields_at("text", x, y, given)
  fields.text = packed.text(text)
  draw("Text", fields)
end

function ui.measure(text, given)
  local fields = fields_at("measure", 0, 0, given)
  fields.text = packed.text(text)
  return table.unpack(msgpack.decode(measure(msgpack.struct("Text", fields))))
end

function ui.rect(x, y, width, height, given)
  draw("Rect", sized(fields_at("rect", x, y, given), width, height))
end

function ui.circle(x, y, radius, given)
  local fields = fields_at("circle", x, y, given)
  fields.radius = packed.number(radius, "the radius")
  draw("Circle", fields)
end

local function lines(call, points, given, in_pairs)
  local fields = fields_at(call, 0, 0, given)
  fields.points = packed.points(points, in_pairs and 4 or 2, drawing.LINE_POINTS_MAX)
  fields.path = encode(in_pairs and "pairs" or fields.closed == TRUE and "closed" or "open")
  fields.closed = nil
  draw("Lines", fields)
end

function ui.line(x, y, to_x, to_y, given)
  lines("line", { x or false, y or false, to_x or false, to_y or false }, given, true)
end

function ui.polyline(points, given) lines("polyline", points, given, false) end
function ui.segments(ends, given) lines("segments", ends, given, true) end

function ui.polygon(points, given)
  local fields = fields_at("polygon", 0, 0, given)
  fields.points = packed.points(points, 2, drawing.POLYGON_POINTS_MAX)
  draw("Polygon", fields)
end

function ui.image(name, x, y, given)
  local fields = fields_at("image", x, y, given)
  fields.name = packed.image_name(name)
  draw("Image", fields)
end

function ui.panel(name, x, y, width, height, given)
  local fields = sized(fields_at("panel", x, y, given), width, height)
  fields.name = packed.image_name(name)
  draw("Panel", fields)
end

---The shapes drawn from here on lie over the menus, as a cursor or a fade should.
---@api ui:over_menus()
function ui.over_menus()
  need_render()
  declared.view("over_menus", #shapes)
end

-- Calls `body` with `changes` made to the setting, and puts it back even if the script catches an
-- error from it.
local function within(changes, clips, body)
  if type(body) ~= "function" then check.refuse(body, "what to draw", "a function") end
  local outer = setting
  for name, value in next, outer.fields do changes[name] = changes[name] or value end
  local _ <close> = setmetatable({}, { __close = function() setting = outer end })
  setmetatable(clips, { __index = outer.clips })
  setting = { fields = changes, clips = clips, packed = msgpack.map(changes) }
  body()
end

function ui.clip(x, y, width, height, body)
  need_render()
  local left, top = check.number(x, "x"), check.number(y, "y")
  local right = left + check.number(width, "the width")
  local bottom = top + check.number(height, "the height")
  local field = setting.fields.world and "world_clip" or "clip"
  local outer = setting.clips[field] or { left, top, right, bottom }
  local edges = {
    math.max(left, outer[1]), math.max(top, outer[2]),
    math.min(right, outer[3]), math.min(bottom, outer[4]),
  }
  within({ [field] = encode(edges) }, { [field] = edges }, body)
end

function ui.blend(mode, body)
  need_render()
  within({ blend = packed.blend(mode) }, {}, body)
end

function ui.in_world(...)
  need_render()
  if setting.clips.world_clip then
    faults.raise("ui:in_world cannot go inside a clip in the world. Swap the two.")
  end
  if select("#", ...) < 2 then return within({ world = TRUE, entity = msgpack.NIL }, {}, ...) end
  local entity, body = ...
  local id = handles.ids[entity] or check.refuse(entity, "what to pin to", "an entity")
  within({ world = TRUE, entity = msgpack.id(id) }, {}, body)
end

-- Adds the list of packed shapes that `make` gives for the packed setting, and for whether that is
-- in the world.
local function extend(make)
  need_render()
  local more = make(setting.packed, setting.fields.world ~= nil)
  if #shapes + #more > drawing.SHAPES_MAX then
    faults.raise("render() can draw at most %d shapes", drawing.SHAPES_MAX)
  end
  table.move(more, 1, #more, #shapes + 1, shapes)
end

local api = check.methods("ui", ui)

-- A pause is no part of the world, so a tick must not learn of it.
setmetatable(api, {
  __index = function(_, key)
    if key ~= "paused" and key ~= "player" then return nil end
    need_render()
    if key == "paused" then return paused end
    return declared.view("player")
  end,
})

local function resize(width, height)
  local fields = tables.contents(api)
  fields.width, fields.height = math.tointeger(width) or width, math.tointeger(height) or height
end

-- Nor may a tick learn the viewer's size, so this follows every `record`. It returns its arguments.
local function finish(...)
  resize(table.unpack(host.game.size))
  return ...
end

-- The packed list of what `render` draws.
local function record(render, is_paused, ruler, width, height)
  shapes, paused, measure, setting = {}, is_paused, ruler, { fields = {}, clips = {} }
  if width then resize(width, height) end
  render()
  bindings.finish()
  return msgpack.list(shapes)
end

finish()
return { api = api, extend = extend, count = function() return #shapes end, record = record, finish = finish }
