-- A component's fields, held to the game's declarations.
local check = require "check"
local faults = require "faults"
local handles = require "handles"
local host = require "host"
local msgpack = require "msgpack"
local tables = require "tables"

local encode, names = msgpack.encode, msgpack.names

-- `spellings` maps a component to a function that turns its short forms into plain fields.
local fields = { spellings = {} }

-- Veltkamp's splitting rounds to float32 as a cast does, for a number whose square is in range.
local SPLITTER <const> = 536870913.0
local SQUARE_MIN <const> = 1e-75
local SQUARE_MAX <const> = 1e76
local NAN = string.unpack(">d", "\x7f\xf8\0\0\0\0\0\0")
local math_type = math.type

fields.same = tables.same

local function double(value)
  if math_type(value) then return value == value and value * 1.0 or NAN end
end

local function single(value)
  if not math_type(value) then return nil end
  local big, square = value * SPLITTER, value * 1.0 * value
  if square < SQUARE_MAX and (square > SQUARE_MIN or value == 0) then return big - (big - value) end
  return value == value and string.unpack("f", string.pack("f", value)) or NAN
end

local function truth(value)
  if value == true or value == false then return value end
end

local function whole_number(low, high)
  return function(value)
    value = math_type(value) and math.tointeger(value)
    if value and value >= low and value <= high then return value end
  end
end

-- A field that holds one number or bool is raw. Its `accept` gives a value as the world will hold
-- it, or nil for one that takes more thought.
for _, declared in next, host.game.components do
  for _, field in next, declared do
    local kind = field.length == 0 and field.kind
    field.accept = kind == "float" and (field.single and single or double)
      or kind == "bool" and truth
      or kind == "int" and whole_number(field.low, field.high)
      or kind == "color" and whole_number(0, 0xFFFFFFFF)
      or nil
  end
end

-- For each kind: the value as the world will hold it, and the value packed for the order.
local KINDS = {}

function KINDS.float(value, what, field)
  if not math.type(value) then check.refuse(value, what, "a number") end
  return (field.single and single or double)(value), encode(value * 1.0)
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

fields.convert = convert

function fields.declared(component)
  return check.known(host.game.components, component, "component")
end

local sorted_names = {}

-- As `msgpack.map`, with no sort.
function fields.pack(component, packed)
  local order = sorted_names[component] or tables.sorted_keys(host.game.components[component])
  local bytes, count = "", 0
  for at = 1, #order do
    local value = packed[order[at]]
    if value then bytes, count = bytes .. names[order[at]] .. value, count + 1 end
  end
  sorted_names[component] = order
  return msgpack.head(count) .. bytes
end

-- The raw contents of `given`, with no short forms. They must only be read.
function fields.spelt(component, given)
  local data, spell = check.table(given, "the fields of " .. component), fields.spellings[component]
  return spell and spell(data) or data
end

-- Checks some of a component's fields, and returns them as values and packed.
function fields.some(component, given, is_spelt)
  local declared, values, packed = fields.declared(component), {}, {}
  local data = is_spelt and given or fields.spelt(component, given)
  for _, name in ipairs(tables.sorted_keys(data)) do
    local field = declared[name] or check.known(declared, name, "field of " .. component)
    values[name], packed[name] = convert(data[name], field)
  end
  return values, packed
end

-- The same for a new component: its values include the defaults, but for those in `apart`.
function fields.whole(component, given, apart)
  local values, packed = fields.some(component, given)
  local missing
  for name, field in next, fields.declared(component) do
    if not (packed[name] or apart and apart[name]) then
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
