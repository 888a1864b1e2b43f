-- `string` and `tostring` for scripts: never an address, and one spelling of NaN.
local faults = require "faults"
local patterns = require "patterns"
local tables = require "tables"

local type, abs, records = type, math.abs, tables.records
local find, format, gmatch, rep = string.find, string.format, string.gmatch, string.rep

local api, methods = {}, {}
local strings = { api = api }

local HAS_ADDRESS = { table = true, ["function"] = true, thread = true }

function strings.to_text(value)
  if not HAS_ADDRESS[type(value)] then return value ~= value and "nan" or tostring(value) end
  local meta = debug.getmetatable(value)
  if meta and rawget(meta, "__tostring") ~= nil then return tostring(value) end
  local record = records[value]
  return record and record.id and "table: " .. record.id or type(value)
end

local function tidy(value)
  return value ~= value and abs(value) or value
end

local function subject(text, name)
  return type(text) == "string" and text or patterns.text_of(text, 1, name)
end

-- As functions these also take a number. As methods they have a string, and are Lua's own.
for name in gmatch("byte len lower reverse sub upper", "%a+") do methods[name] = string[name] end

function api.byte(text, ...) return string.byte(subject(text, "byte"), ...) end
function api.len(text) return #subject(text, "len") end
function api.lower(text) return string.lower(subject(text, "lower")) end
function api.reverse(text) return string.reverse(subject(text, "reverse")) end
function api.sub(text, ...) return string.sub(subject(text, "sub"), ...) end
function api.upper(text) return string.upper(subject(text, "upper")) end

api.char, api.packsize, api.unpack = string.char, string.packsize, string.unpack
api.find, api.match = patterns.find, patterns.match
api.gmatch, api.gsub = patterns.gmatch, patterns.gsub

function api.rep(text, count, separator)
  -- Nothing else stops Lua from repeating nothing for hours.
  if text == "" and (separator or "") == "" and math.type(count) then count = math.min(count, 1) end
  return rep(tidy(text), count, tidy(separator))
end

function api.pack(layout, ...)
  local values = table.pack(...)
  for index = 1, values.n do values[index] = tidy(values[index]) end
  return string.pack(layout, table.unpack(values, 1, values.n))
end

function api.format(pattern, ...)
  if type(pattern) == "string" and find(pattern, "%%[-%d.]*p") then
    for conversion in gmatch(pattern, "%%[-+ #%d.]*(.)") do
      if conversion == "p" then faults.raise("%%p gives an address, which differs in each run") end
    end
  end
  local values = table.pack(...)
  for index = 1, values.n do
    local value = values[index]
    if HAS_ADDRESS[type(value)] then values[index] = strings.to_text(value)
    elseif value ~= value then values[index] = abs(value) end
  end
  return format(tidy(pattern), table.unpack(values, 1, values.n))
end

for name, method in next, api do methods[name] = methods[name] or method end
getmetatable("").__index = methods

return strings
