-- `ui`: the shapes that render() draws over the world.
local bindings = require "bindings"
local check = require "check"
local declared = require "declared"
local faults = require "faults"
local handles = require "handles"
local host = require "host"
local msgpack = require "msgpack"
local packed = require "ui_options"
local run = require "run"
local tables = require "tables"

local encode, drawing = msgpack.encode, host.game.drawing
local TRUE, names, number = encode(true), msgpack.names, packed.number
local X, Y, WIDTH, HEIGHT = names.x, names.y, names.width, names.height

local ui, shapes, paused, measure = {}, nil, nil, nil
-- The packed fields of the `Setting` that shapes now get, its clips as numbers, and itself packed.
local setting

local function need_render() declared.need_render("ui") end

local HEADS = {}
for count = 0, 31 do HEADS[count] = string.pack(">BI2", 0xde, count + 3) .. names.type end

-- A shape is built as the entries of a map, joined, with a count of those after its place.
local function fields_at(call, x, y, given)
  if run.phase ~= "render" then need_render() end
  local options, count = packed.options(call, given)
  return options .. X .. number(x, "x") .. Y .. number(y, "y"), count
end

local function sized(width, height)
  return WIDTH .. number(width, "the width") .. HEIGHT .. number(height, "the height")
end

local function draw(tag, fields, count)
  if #shapes == drawing.SHAPES_MAX then
    faults.raise("render() can draw at most %d shapes", #shapes)
  end
  if setting.packed then fields, count = fields .. names.setting .. setting.packed, count + 1 end
  shapes[#shapes + 1] = HEADS[count] .. names[tag] .. fields
end

---@alias Anchor "top_left"|"top"|"top_right"|"left"|"center"|"right"|"bottom_left"|"bottom"|"bottom_right"

---@class TextOptions
---@field size? number
---@field color? Color
---@field anchor? Anchor
---@field font? FontName|FontName[] A name under fonts/, or several to try in turn
---@field width? number Where lines wrap
---@field align? "left"|"center"|"right"
---@field spacing? number Between lines, in times the font's own

---Draws text. `anchor` is the point of it that lies at x, y, by default its top left.
---@param text string|number
---@param x number
---@param y number
---@param options? TextOptions
---@api ui:text(text, x, y, options)
function ui.text(text, x, y, given)
  local fields, count = fields_at("text", x, y, given)
  draw("Text", fields .. names.text .. packed.text(text), count + 1)
end

---The width of the widest line that `ui:text` would draw, and the height of them all.
---@param text string|number
---@param options? TextOptions
---@return number width
---@return number height
---@api ui:measure(text, options)
function ui.measure(text, given)
  local fields, count = fields_at("measure", 0, 0, given)
  local shape = HEADS[count + 1] .. names.Text .. fields .. names.text .. packed.text(text)
  return table.unpack(msgpack.decode(measure(shape)))
end

---Draws a rectangle. `radius` rounds its corners, and with `outline` only a rim that thick is drawn.
---@param x number
---@param y number
---@param width number
---@param height number
---@param options? {color?: Color, anchor?: Anchor, radius?: number, outline?: number, angle?: number}
---@api ui:rect(x, y, width, height, options)
function ui.rect(x, y, width, height, given)
  local fields, count = fields_at("rect", x, y, given)
  draw("Rect", fields .. sized(width, height), count + 2)
end

---Draws a disc or, with `outline`, a ring that thick.
---@param x number
---@param y number
---@param radius number
---@param options? {color?: Color, outline?: number}
---@api ui:circle(x, y, radius, options)
function ui.circle(x, y, radius, given)
  local fields, count = fields_at("circle", x, y, given)
  draw("Circle", fields .. names.radius .. number(radius, "the radius"), count + 1)
end

local function lines(fields, count, points, path)
  draw("Lines", fields .. names.points .. points .. names.path .. names[path], count + 2)
end

---Draws a line. A `width` of 0 is one pixel at any zoom.
---@param x number
---@param y number
---@param to_x number
---@param to_y number
---@param options? {color?: Color, width?: number}
---@api ui:line(x, y, to_x, to_y, options)
function ui.line(x, y, to_x, to_y, given)
  local fields, count = fields_at("line", 0, 0, given)
  lines(fields, count, packed.segment(x, y, to_x, to_y), "pairs")
end

---Draws a line through the points {x, y, x, y, ...}.
---@param points number[]
---@param options? {color?: Color, width?: number, closed?: boolean}
---@api ui:polyline(points, options)
function ui.polyline(points, given)
  -- `closed` is checked as an option, but is no field of the shape.
  fields_at("polyline", 0, 0, given)
  local options = tables.contents(given or {})
  local kept = { color = rawget(options, "color"), width = rawget(options, "width") }
  local fields, count = fields_at("line", 0, 0, kept)
  points = packed.points(points, 2, drawing.LINE_POINTS_MAX)
  lines(fields, count, points, rawget(options, "closed") and "closed" or "open")
end

---Draws separate lines as one shape, from four numbers each: x, y, x, y.
---@param ends number[]
---@param options? {color?: Color, width?: number}
---@api ui:segments(ends, options)
function ui.segments(ends, given)
  local fields, count = fields_at("segments", 0, 0, given)
  lines(fields, count, packed.points(ends, 4, drawing.LINE_POINTS_MAX), "pairs")
end

---Fills the shape whose corners are {x, y, x, y, ...}.
---@param points number[]
---@param options? {color?: Color}
---@api ui:polygon(points, options)
function ui.polygon(points, given)
  local fields, count = fields_at("polygon", 0, 0, given)
  points = packed.points(points, 2, drawing.POLYGON_POINTS_MAX)
  draw("Polygon", fields .. names.points .. points, count + 1)
end

---Draws an image or a sheet's frame. It is stretched to `size`, and turned clockwise about x, y by
---`angle` radians.
---@param name ImageName
---@param x number
---@param y number
---@param options? {scale?: number, color?: Color, anchor?: Anchor, size?: number[], angle?: number, flip_x?: boolean, flip_y?: boolean}
---@api ui:image(name, x, y, options)
function ui.image(name, x, y, given)
  local fields, count = fields_at("image", x, y, given)
  draw("Image", fields .. names.name .. packed.image_name(name), count + 1)
end

---Draws an image cut in nine by `borders`, or as a sheet's `slice` is, stretched to a size.
---@param name ImageName
---@param x number
---@param y number
---@param width number
---@param height number
---@param options? {color?: Color, anchor?: Anchor, borders?: number|number[], scale?: number, slice?: string}
---@api ui:panel(name, x, y, width, height, options)
function ui.panel(name, x, y, width, height, given)
  local fields, count = fields_at("panel", x, y, given)
  draw("Panel", fields .. sized(width, height) .. names.name .. packed.image_name(name), count + 3)
end

---How `ui:look_at` frames the world.
---@class LookOptions
---@field zoom? number
---@field fit? number[] A width and a height of the world that stay in sight, in a window of any shape
---@field bounds? number[] The left, top, right and bottom that the picture stays within

---Centres this viewer's picture on a point, or on a drawn entity, in place of the world's camera.
---@param x number
---@param y number
---@param options? LookOptions
---@overload fun(entity: Entity, options?: LookOptions)
---@api ui:look_at(x, y, options)
function ui.look_at(x, y, given)
  local id = handles.ids[x]
  if not id then return draw("Look", fields_at("look_at", x, y, given)) end
  local fields, count = fields_at("look_at", 0, 0, y)
  draw("Look", fields .. names.entity .. msgpack.id(id), count + 1)
end

---Sets this viewer's 3D quality, for as long as each `render` asks for it.
---@param level? "auto"|"low"|"medium"|"high"|"ultra"
---@param changes? table<string, number|boolean> Such as `{ scale = 0.75, bloom = false }`
---@api ui:quality(level, changes)
function ui.quality(level, changes)
  local fields, count = fields_at("quality", 0, 0)
  level, changes = level or "auto", check.table(changes or {}, "the changes")
  fields = fields .. names.level .. encode(level) .. names.changes .. msgpack.record(changes)
  local problem = msgpack.ask("quality_problem", level, changes)
  if problem ~= "" then faults.raise("%s", problem) end
  draw("Graphics", fields, count + 2)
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

---Calls `draw`, and shows only what it draws within the rectangle.
---@param x number
---@param y number
---@param width number
---@param height number
---@param draw fun()
---@api ui:clip(x, y, width, height, draw)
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

---Calls `draw`, whose shapes blend in this mode.
---@param mode "alpha"|"add"|"multiply"|"screen"
---@param draw fun()
---@api ui:blend(mode, draw)
function ui.blend(mode, body)
  need_render()
  within({ blend = packed.blend(mode) }, {}, body)
end

local function measured_from(call, id, point, body)
  need_render()
  if setting.clips.world_clip then
    faults.raise("ui:%s cannot go inside a clip in the world. Swap the two.", call)
  end
  local entity = id and msgpack.id(id) or msgpack.NIL
  within({ world = TRUE, entity = entity, point = point and encode(point) or msgpack.NIL }, {}, body)
end

---Calls `draw`, whose shapes are measured from where a model, or a 3D point, is seen.
---@param entity Entity
---@param height number In metres above it
---@param draw fun()
---@overload fun(x: number, y: number, z: number, draw: fun())
---@api ui:pinned(entity, height, draw)
function ui.pinned(x, y, z, body)
  local id = handles.ids[x]
  if id then return measured_from("pinned", id, { 0, check.number(y, "the height"), 0 }, z) end
  local point = { check.number(x, "x"), check.number(y, "y"), check.number(z, "z") }
  measured_from("pinned", nil, point, body)
end

---Calls `draw`, whose shapes are in the world's units: from `entity`, if one is given.
---@param entity Entity
---@param draw fun()
---@overload fun(draw: fun())
---@api ui:in_world(entity, draw)
function ui.in_world(...)
  if select("#", ...) < 2 then return measured_from("in_world", nil, nil, ...) end
  local entity, body = ...
  local id = handles.ids[entity] or check.refuse(entity, "what to pin to", "an entity")
  measured_from("in_world", id, nil, body)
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

---The seconds since that tick, up to `at_most`. They go on while a turn-based game waits.
---@param tick integer
---@param at_most? number
---@return number
---@api ui:since(tick, at_most)
function ui.since(tick, at_most)
  need_render()
  tick = check.integer(tick, "a tick")
  return declared.ask("viewers_seconds", tick, at_most and check.number(at_most, "at_most") + 0.0)
end

local api = check.methods("ui", ui)

---Seconds that go on while a turn-based game waits. Only for `render`.
---@type number
---@api ui.time

---Whether the run is paused. Only for `render`.
---@type boolean
---@api ui.paused

---Whose picture this is. Only for `render`.
---@type integer
---@api ui.player

---This viewer's room and link. Only for `render`.
---@type NetStatus
---@api ui.net

-- A pause is no part of the world, so a tick must not learn of it.
setmetatable(api, {
  __index = function(_, key)
    if key ~= "paused" and key ~= "player" and key ~= "time" and key ~= "net" then return nil end
    need_render()
    if key == "time" then return declared.ask("viewers_seconds") end
    if key == "paused" then return paused end
    return declared.view(key)
  end,
})

---The picture's width. In `render` it is the viewer's, if the game's scaling is "expand".
---@type number
---@api ui.width

---The picture's height.
---@type number
---@api ui.height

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
