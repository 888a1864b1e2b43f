-- The arguments of `ui`'s calls, checked and packed as the fields of shapes.
local check = require "check"
local faults = require "faults"
local host = require "host"
local msgpack = require "msgpack"
local tables = require "tables"

local encode, names, drawing = msgpack.encode, msgpack.names, host.game.drawing
local next, math_type, pack, NONE = next, math.type, require("buffers").raw.pack, {}

local packed = {}

function packed.number(value, what)
  if not math_type(value) or value - value ~= 0 then check.number(value, what) end
  return pack(">Bd", 0xcb, value + 0.0)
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

-- For each call and option, the packed entries of the strings, integers and bools that it has had.
local KNOWN_MAX = 4096
local known, known_count = {}, 0

local function entry(call, name, value)
  local pack_one = OPTIONS[call][name] or check.known(OPTIONS[call], name, "option of ui:" .. call)
  local bytes = names[name] .. pack_one(value, name)
  if type(value) ~= "table" and #bytes < 128 and math.type(value) ~= "float" then
    if known_count == KNOWN_MAX then known, known_count = {}, 0 end
    local of_call = known[call] or {}
    known[call], of_call[name], known_count = of_call, of_call[name] or {}, known_count + 1
    of_call[name][value] = bytes
  end
  return bytes
end

-- The options as packed entries, and how many. Python reads them by name, in any order.
function packed.options(call, given)
  if given == nil then return "", 0 end
  local data, of_call = check.table(given, "the options"), known[call] or NONE
  local bytes, count, new = "", 0, nil
  for name, value in next, data do
    local found = (of_call[name] or NONE)[value]
    if found then
      bytes = bytes .. found
    else
      new = new or {}
      new[name] = true
    end
    count = count + 1
  end
  if not new then return bytes, count end
  -- In order, so that the same mistake is the first in every process.
  for _, name in ipairs(tables.sorted_keys(new)) do
    bytes = bytes .. entry(call, name, data[name])
  end
  return bytes, count
end

function packed.text(value)
  value = check.text(math.type(value) and tostring(value) or value, "the text")
  if #value > drawing.TEXT_LENGTH_MAX then
    check.integer(utf8.len(value), "the text's length", 0, drawing.TEXT_LENGTH_MAX)
  end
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

function packed.segment(x, y, to_x, to_y)
  local number = check.number
  return pack("<BBffff", 0xc4, 16, number(x, "a point's x"), number(y, "a point's y"),
    number(to_x, "a point's x"), number(to_y, "a point's y"))
end

-- From {x, y, x, y, ...}, whose numbers come `each` to a point or a segment.
function packed.points(value, each, count_max)
  local data, parts = check.table(value, "the points"), {}
  local count = tables.border(data)
  for at = 1, count, 2 do
    local x, y = check.number(data[at], "a point's x"), check.number(data[at + 1], "a point's y")
    parts[#parts + 1] = pack("<ff", x, y)
  end
  if count % each ~= 0 then faults.raise("a segment takes four numbers: x, y, x, y") end
  check.integer(#parts, "the number of points", 0, count_max)
  return msgpack.bytes(table.concat(parts))
end

return packed
