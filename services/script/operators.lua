-- `^`, `#` and `..` for scripts, the same in every process. rewriting.lua puts in the calls.
local constants = require "constants"
local faults = require "faults"
local portable = require "portable"
local rewrite = require "rewriting"
local tables = require "tables"

local type, abs, sqrt, math_type = type, math.abs, math.sqrt, math.type
local metatable_of, pow, repeated = debug.getmetatable, portable.pow, portable.repeated
local records, any_border, operands = tables.records, tables.any_border, faults.operands

local operators = {}

local function metamethod(value, name)
  local meta = metatable_of(value)
  return meta and rawget(meta, name)
end

local function refuse(action, value, name)
  local kind = metamethod(value, "__name") or type(value)
  faults.raise("attempt to %s a %s value%s", action, kind, name and " (" .. name .. ")" or "")
end

-- Roots and whole powers are worked out directly, so that 9 ^ 0.5, 2 ^ -1 and 2 ^ 64 are exact.
local function real_power(base, exponent)
  if exponent == 0.5 and base > 0 then return sqrt(base) end
  if exponent >= -1024 and exponent <= 1024 and exponent // 1 == exponent then
    if exponent >= 0 then return repeated(base, exponent | 0) end
    local inverse = repeated(base, -exponent | 0)
    if inverse - inverse == 0 then return 1 / inverse end
  end
  return pow(base, exponent)
end

local function power(base, exponent, base_name, exponent_name)
  if math_type(base) and math_type(exponent) then return real_power(base * 1.0, exponent * 1.0) end
  local custom = type(base) == "table" and metamethod(base, "__pow")
    or type(exponent) == "table" and metamethod(exponent, "__pow")
  if custom then return (custom(base, exponent)) end
  if not tonumber(base) then refuse("perform arithmetic on", base, base_name) end
  if not tonumber(exponent) then refuse("perform arithmetic on", exponent, exponent_name) end
  return real_power(base * 1.0, exponent * 1.0)
end

function operators.length(value, name)
  local record = records[value]
  if record then return record.meta and #value or record.length end
  local kind = type(value)
  if kind == "string" then return #value end
  if kind ~= "table" then refuse("get length of", value, name) end
  local meta = metatable_of(value)
  if not meta then return any_border(value) end
  return rawget(meta, "__len") == nil and tables.raw_length(value) or #value
end

-- The sign of a NaN depends on the processor that made it.
local function text(value, name)
  local kind = type(value)
  if kind == "number" then return value == value and value or abs(value) end
  if kind ~= "string" then operands[kind] = name end
  return value
end

for _, helper in ipairs { operators.length, power, text } do constants.trust(helper) end

local PRELUDE = "local __length, __power, __text, _ENV = length, power, text, environment; "

-- As Lua's `load`, for a game's file.
function operators.load(source, file, environment)
  local chunk, problem = load(source, "@" .. file, "t")
  if not chunk then return nil, problem end
  local given = { length = operators.length, power = power, text = text, environment = environment }
  return load(PRELUDE .. rewrite(source), "@" .. file, "t", given)
end

return operators
