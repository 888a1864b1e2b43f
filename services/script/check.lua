-- Checks on the API's arguments, made at the call so that an error has the script's line.
local faults = require "faults"
local handles = require "handles"
local msgpack = require "msgpack"
local tables = require "tables"

-- `takes_colon` has the names of the objects that `check.methods` made.
local check = { takes_colon = {} }

local function show(value)
  if handles.ids[value] then return "an entity" end
  if type(value) == "string" then return ("%q"):format(value:sub(1, 40)) end
  if value == nil or type(value) == "boolean" or type(value) == "number" then
    return value ~= value and "nan" or tostring(value)
  end
  return "a " .. type(value)
end

function check.refuse(value, what, wanted)
  faults.raise("%s must be %s, not %s", what, wanted, show(value))
end

function check.number(value, what)
  if not math.type(value) or value - value ~= 0 then
    check.refuse(value, what, "a finite number")
  end
  return value + 0.0
end

function check.between(value, what, low, high)
  if check.number(value, what) < low or value > high then
    check.refuse(value, what, ("from %s to %s"):format(low, high))
  end
  return value + 0.0
end

function check.positive(value, what)
  if check.number(value, what) <= 0 then check.refuse(value, what, "above 0") end
  return value + 0.0
end

function check.integer(value, what, low, high)
  local whole = math.type(value) and math.tointeger(value)
  if not whole then check.refuse(value, what, "a whole number") end
  if low and (whole < low or whole > high) then
    check.refuse(value, what, ("from %d to %d"):format(low, high))
  end
  return whole
end

function check.text(value, what)
  if type(value) ~= "string" then check.refuse(value, what, "a string") end
  if not utf8.len(value) then faults.raise("%s must be UTF-8 text", what) end
  return value
end

function check.name(value, what)
  if check.text(value, what) == "" then faults.raise("%s cannot be empty", what) end
  return value
end

-- The raw contents of a table, which must only be read.
function check.table(value, what)
  if type(value) ~= "table" or handles.ids[value] then check.refuse(value, what, "a table") end
  return tables.contents(value)
end

-- `known[name]`, where `what` says what sort of thing `known` holds.
function check.known(known, name, what)
  local found = known[name]
  if found ~= nil then return found end
  if type(name) ~= "string" then check.refuse(name, "the name of the " .. what, "a string") end
  local remedy = msgpack.ask("suggest", name, tables.sorted_keys(known))
  faults.raise("there is no %s named '%s'. %s", what, name, remedy)
end

-- `given` over `defaults`, which has every option that exists.
function check.options(given, defaults, what)
  if given == nil then return defaults end
  local data = check.table(given, "the options")
  local options = setmetatable({}, { __index = defaults })
  for _, name in ipairs(tables.sorted_keys(data)) do
    check.known(defaults, name, what)
    options[name] = data[name]
  end
  return options
end

local SHIFTS, colors = { 24, 16, 8, 0 }, setmetatable({}, { __mode = "v" })

-- Of three or four channels, or nil for any other table.
local function from_channels(data)
  local color, count = 0, 0
  for at, channel in next, data do
    if math.type(channel) ~= "integer" or channel >> 8 ~= 0 or not SHIFTS[at] then return nil end
    color, count = color | channel << SHIFTS[at], count + 1
  end
  return count == 4 and color or count == 3 and rawget(data, 4) == nil and color | 0xFF or nil
end

-- 0xRRGGBBAA.
function check.color(value, what)
  if math.type(value) then return check.integer(value, what, 0, 0xFFFFFFFF) end
  local color = type(value) ~= "string" and from_channels(check.table(value, what))
  if color then return color end
  local answer = colors[value] or msgpack.ask("color", value)
  if answer.problem then faults.raise("%s: %s", what, answer.problem) end
  if type(value) == "string" then colors[value] = answer end
  return answer.color
end

-- Gives `object`, or a new one, methods that explain a call made with a dot.
function check.methods(name, methods, object)
  object, check.takes_colon[name] = object or {}, true
  for key, method in next, methods do
    object[key] = function(self, ...)
      if not rawequal(self, object) then
        faults.raise("call it with a colon: %s:%s(...)", name, key)
      end
      return method(...)
    end
  end
  return object
end

return check
