-- The arguments of `ui`'s calls, checked and packed as the fields of shapes.
local check = require "check"
local faults = require "faults"
local host = require "host"
local msgpack = require "msgpack"
local tables = require "tables"

local encode, drawing = msgpack.encode, host.game.drawing

local packed = {}

function packed.number(value, what)
  return encode(check.number(value, what))
end

local function length(value, what)
  if check.number(value, what) < 0 then check.refuse(value, what, "0 or more") end
  return encode(value + 0.0)
end

local function up_to(limit)
  return function(value, what)
    return encode(check.between(check.positive(value, what), what, 0, limit))
  end
end

local function one_of(known, kind)
  return function(value)
    check.known(known, value, kind)
    return encode(value)
  end
end

local function flag(value, what)
  if type(value) ~= "boolean" then check.refuse(value, what, "true or false") end
  return encode(value)
end

local function text(value, what)
  return msgpack.text(check.text(value, what))
end

local function list(value, what, pack_one, low, high)
  local data, items = check.table(value, what), {}
  local count = check.integer(tables.border(data), "the length of " .. what, low, high)
  for index = 1, count do items[index] = pack_one(data[index], what) end
  return msgpack.list(items)
end

local function color(value, what)
  return encode(check.color(value, what))
end

local function fonts(value, what)
  return list(type(value) == "string" and { value } or value, what, text, 0, drawing.FONTS_MAX)
end

local function borders(value, what)
  return list(math.type(value) and { value, value, value, value } or value, what, length, 4, 4)
end

local function stretch(value, what)
  return list(value, what, packed.number, 2, 2)
end

local function positive(value, what)
  return encode(check.positive(value, what))
end

local anchor = one_of(drawing.anchors, "anchor")
packed.blend = one_of(drawing.blends, "blend mode")

-- For each call, its options and what packs each.
local size, spacing = up_to(drawing.TEXT_SIZE_MAX), up_to(drawing.TEXT_SPACING_MAX)
local OPTIONS = {
  text = {
    size = size, color = color, anchor = anchor, font = fonts, width = length,
    align = one_of(drawing.alignments, "alignment"), spacing = spacing,
  },
  rect = {
    color = color, anchor = anchor, radius = length, outline = length, angle = packed.number,
  },
  circle = { color = color, outline = length },
  line = { color = color, width = length },
  polyline = { color = color, width = length, closed = flag },
  polygon = { color = color },
  image = {
    scale = packed.number, color = color, anchor = anchor, size = stretch, angle = packed.number,
    flip_x = flag, flip_y = flag,
  },
  panel = { color = color, anchor = anchor, borders = borders, scale = length, slice = text },
  look_at = {
    zoom = positive,
    fit = function(value, what) return list(value, what, positive, 2, 2) end,
    bounds = function(value, what) return list(value, what, packed.number, 4, 4) end,
  },
}
OPTIONS.measure, OPTIONS.segments = OPTIONS.text, OPTIONS.line

function packed.options(call, given)
  local fields = {}
  if given == nil then return fields end
  local data, known = check.table(given, "the options"), OPTIONS[call]
  for _, name in ipairs(tables.sorted_keys(data)) do
    local pack_one = known[name] or check.known(known, name, "option of ui:" .. call)
    fields[name] = pack_one(data[name], name)
  end
  return fields
end

function packed.text(value)
  value = check.text(math.type(value) and tostring(value) or value, "the text")
  check.integer(utf8.len(value), "the text's length", 0, drawing.TEXT_LENGTH_MAX)
  return msgpack.text(value)
end

-- A sheet's frames are not known until the renderer reads it.
function packed.image_name(name)
  local sheet = check.text(name, "the image's name"):match("^(.-)#")
  if sheet and not host.game.images[name] then
    check.known(host.game.sheets, sheet, "sheet")
  else
    check.known(host.game.images, name, "image")
  end
  return msgpack.text(name)
end

-- From {x, y, x, y, ...}, whose numbers come `each` to a point or a segment.
function packed.points(value, each, count_max)
  local data, parts = check.table(value, "the points"), {}
  local count = tables.border(data)
  for at = 1, count, 2 do
    local x, y = check.number(data[at], "a point's x"), check.number(data[at + 1], "a point's y")
    parts[#parts + 1] = string.pack("<ff", x, y)
  end
  if count % each ~= 0 then faults.raise("a segment takes four numbers: x, y, x, y") end
  check.integer(#parts, "the number of points", 0, count_max)
  return msgpack.bytes(table.concat(parts))
end

return packed
