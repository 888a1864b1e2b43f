-- Data crosses to and from Python as one msgpack string, which Python reads at C speed.
local faults = require "faults"
local handles = require "handles"
local host = require "host"
local named = require "named"
local tables = require "tables"

local pack, unpack, byte, concat = string.pack, string.unpack, string.byte, table.concat
-- For short results only.
local small = require("buffers").raw.pack
local next, type, rawget, sub = next, type, rawget, string.sub
local math_type, entity_ids = math.type, handles.ids

local msgpack = { NIL = "\xc0" }

local DEPTH_MAX, SHORT = 32, 256
local ENTITY_EXTENSION = 1
-- Processors disagree on the sign of a NaN.
local NAN = "\xcb\x7f\xf8\0\0\0\0\0\0"

function msgpack.bytes(value) return (#value < SHORT and small or pack)(">Bs4", 0xc6, value) end
function msgpack.text(value) return (#value < SHORT and small or pack)(">Bs4", 0xdb, value) end
function msgpack.id(value) return small(">Bi8", 0xcf, value) end

-- The packed form of each name that is used as a key.
local NAMES_MAX = 4096
local names, name_count = {}, 0
setmetatable(names, {
  __index = function(_, name)
    if type(name) ~= "string" or not utf8.len(name) then
      faults.raise("data needs string keys. A table inside it may also be a list with no holes.")
    end
    local packed = msgpack.text(name)
    if name_count < NAMES_MAX and #name < SHORT then
      names[name], name_count = packed, name_count + 1
    end
    return packed
  end,
})
msgpack.names = names

-- `list`, `map` and `struct` take values that are already packed.
function msgpack.list(items)
  return small(">BI4", 0xdd, #items) .. concat(items)
end

-- What comes before a map's entries.
function msgpack.head(count) return small(">BI4", 0xdf, count) end

function msgpack.map(entries)
  local keys = tables.sorted_keys(entries)
  local parts = { msgpack.head(#keys) }
  for at = 1, #keys do
    local key = keys[at]
    parts[2 * at], parts[2 * at + 1] = names[key], entries[key]
  end
  return concat(parts)
end

-- From integers to bytes, or to false for nil.
function msgpack.numbered_bytes(entries)
  local parts = tables.sorted_keys(entries)
  for at = 1, #parts do
    local bytes = entries[parts[at]]
    parts[at] = not bytes and small(">Bi8B", 0xd3, parts[at], 0xc0)
      or (#bytes < SHORT and small or pack)(">Bi8Bs4", 0xd3, parts[at], 0xc6, bytes)
  end
  return msgpack.head(#parts) .. concat(parts)
end

function msgpack.struct(tag, fields)
  local packed, count = names.type .. names[tag], 1
  -- Python reads a struct's fields by name, so their order leaves no trace.
  for name, value in next, fields do packed, count = packed .. names[name] .. value, count + 1 end
  return small(">BI2", 0xde, count) .. packed
end

-- A string is sent as text if it can be, so one that must arrive as bytes goes in a wrapper.
local BINARY = {}
function msgpack.binary(value) return setmetatable({ value }, BINARY) end

local TINY = {}
for value = 0, 127 do TINY[value] = small(">Bi8", 0xd3, value) end

local encode

-- The entries of a table with string keys, each packed.
function msgpack.entries(t, depth)
  local data, entries = tables.contents(t), {}
  for _, key in ipairs(tables.sorted_keys(data)) do
    entries[key] = names[key] and encode(data[key], (depth or 0) + 1)
  end
  return entries
end

-- As `map` of `entries`.
function msgpack.record(data, depth)
  local parts = tables.sorted_keys(data)
  for at = 1, #parts do
    local key = parts[at]
    parts[at] = names[key] .. encode(data[key], (depth or 0) + 1)
  end
  return msgpack.head(#parts) .. concat(parts)
end

local function encode_table(t, depth)
  if depth > DEPTH_MAX then
    faults.raise("this data holds itself, or is nested more than %d deep", DEPTH_MAX)
  end
  if debug.getmetatable(t) == BINARY then return msgpack.bytes(t[1]) end
  if named.keys[t] then
    faults.raise("a %s handle cannot be sent as data. Keep it in `game` or `state`.",
      named.keys[t]:match("^%a+"))
  end
  local data, count, items = tables.contents(t), 0, {}
  for _ in next, data do
    count = count + 1
    if rawget(data, count) == nil then return msgpack.record(data, depth) end
  end
  for index = 1, count do items[index] = encode(data[index], depth + 1) end
  return msgpack.list(items)
end

function encode(value, depth)
  local number = math_type(value)
  if number == "integer" then return TINY[value] or small(">Bi8", 0xd3, value) end
  if number then return value == value and small(">Bd", 0xcb, value) or NAN end
  local kind = type(value)
  if kind == "string" then return (utf8.len(value) and msgpack.text or msgpack.bytes)(value) end
  if kind == "boolean" then return value and "\xc3" or "\xc2" end
  if kind == "nil" then return msgpack.NIL end
  if kind ~= "table" then faults.raise("a %s cannot be sent to the world", kind) end
  if entity_ids[value] then return small(">BBi8", 0xd7, ENTITY_EXTENSION, entity_ids[value]) end
  return encode_table(value, depth or 0)
end

msgpack.encode = encode

local SCALARS = {
  [0xc4] = ">s1", [0xc5] = ">s2", [0xc6] = ">s4", [0xca] = ">f", [0xcb] = ">d", [0xcc] = ">I1",
  [0xcd] = ">I2", [0xce] = ">I4", [0xcf] = ">i8", [0xd0] = ">i1", [0xd1] = ">i2", [0xd2] = ">i4",
  [0xd3] = ">i8", [0xd9] = ">s1", [0xda] = ">s2", [0xdb] = ">s4",
}
local COUNTS = { [0xdc] = ">I2", [0xdd] = ">I4", [0xde] = ">I2", [0xdf] = ">I4" }

local decode

local function decode_table(bytes, is_map, count, at)
  local t = {}
  for index = 1, count do
    local key = index
    if is_map then key, at = decode(bytes, at) end
    t[key], at = decode(bytes, at)
  end
  return t, at
end

function decode(bytes, at)
  local tag = byte(bytes, at)
  if tag < 0x80 then return tag, at + 1 end
  if tag < 0xa0 then return decode_table(bytes, tag < 0x90, tag & 15, at + 1) end
  if tag < 0xc0 then return sub(bytes, at + 1, at + (tag & 31)), at + 1 + (tag & 31) end
  if tag >= 0xe0 then return tag - 256, at + 1 end
  if SCALARS[tag] then return unpack(SCALARS[tag], bytes, at + 1) end
  if COUNTS[tag] then
    return decode_table(bytes, tag >= 0xde, unpack(COUNTS[tag], bytes, at + 1))
  end
  if tag == 0xd7 then return handles.of((unpack(">i8", bytes, at + 2))), at + 10 end
  if tag == 0xc0 then return nil, at + 1 end
  return tag == 0xc3, at + 1
end

function msgpack.decode(bytes)
  return (decode(bytes, 1))
end

-- Calls the method `question` of Python's `Answers`.
function msgpack.ask(question, ...)
  return (decode(host.ask(question, encode({ ... })), 1))
end

return msgpack
