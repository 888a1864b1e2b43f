-- A component's fields, held to the game's declarations.
local check = require "check"
local faults = require "faults"
local handles = require "handles"
local host = require "host"
local msgpack = require "msgpack"
local tables = require "tables"

local encode = msgpack.encode

-- `spellings` maps a component to a function that turns its short forms into plain fields.
local fields = { spellings = {} }

-- For each kind: the value as the world will hold it, and the value packed for the order.
local KINDS = {}

function KINDS.float(value, what, field)
  if not math.type(value) then check.refuse(value, what, "a number") end
  value = value * 1.0
  return field.single and string.unpack("f", string.pack("f", value)) or value, encode(value)
end

function KINDS.int(value, what, field)
  value = check.integer(value, what, field.low, field.high)
  return value, encode(value)
end

function KINDS.bool(value, what)
  if type(value) ~= "boolean" then check.refuse(value, what, "true or false") end
  return value, encode(value)
end

-- A table cannot hold nil, so false stands for no entity.
function KINDS.entity(value, what)
  if value == false then return nil, msgpack.NIL end
  if not handles.ids[value] then check.refuse(value, what, "an entity, or false for none") end
  return value, encode(value)
end

function KINDS.str(value, what)
  return check.text(value, what), msgpack.text(value)
end

KINDS.name = KINDS.str

function KINDS.enum(value, what, field)
  check.known(field.choices, value, "choice for " .. what)
  return value, msgpack.text(value)
end

function KINDS.color(value, what)
  value = check.color(value, what)
  return value, encode(value)
end

function KINDS.bytes(value, what)
  if type(value) ~= "string" then check.refuse(value, what, "a string") end
  return value, msgpack.bytes(value)
end

local function convert(value, field)
  local kind, what = KINDS[field.kind], field.label
  if field.length == 0 then return kind(value, what, field) end
  local data, values, packed = check.table(value, what), {}, {}
  local length = tables.border(data)
  if #tables.sorted_keys(data) ~= length then
    faults.raise("%s must be a list with no holes", what)
  elseif field.length > 0 and length ~= field.length then
    faults.raise("%s must be a list of %d values, not %d", what, field.length, length)
  end
  for index = 1, length do
    values[index], packed[index] = kind(data[index], ("%s[%d]"):format(what, index), field)
  end
  return values, msgpack.list(packed)
end

function fields.declared(component)
  return check.known(host.game.components, component, "component")
end

-- The raw contents of `given`, with no short forms. They must only be read.
function fields.spelt(component, given)
  local data, spell = check.table(given, "the fields of " .. component), fields.spellings[component]
  return spell and spell(data) or data
end

-- Checks some of a component's fields, and returns them as values and packed.
function fields.some(component, given)
  local declared, values, packed = fields.declared(component), {}, {}
  local data = fields.spelt(component, given)
  for _, name in ipairs(tables.sorted_keys(data)) do
    local field = declared[name] or check.known(declared, name, "field of " .. component)
    values[name], packed[name] = convert(data[name], field)
  end
  return values, packed
end

-- The same for a new component: its values include the defaults.
function fields.whole(component, given)
  local values, packed = fields.some(component, given)
  local missing
  for name, field in next, fields.declared(component) do
    if not packed[name] then
      values[name] = field.default
      if field.required and (not missing or name < missing) then missing = name end
    end
  end
  if missing then faults.raise("%s needs a value for its field '%s'", component, missing) end
  return values, packed
end

-- A deep copy of data that came from the world.
function fields.copy(value)
  if type(value) ~= "table" or handles.ids[value] then return value end
  local copy = {}
  for key, inner in next, value do copy[key] = fields.copy(inner) end
  return copy
end

return fields
