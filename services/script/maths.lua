-- `math`, with the world's random stream and the portable functions in place of libm's.
local check = require "check"
local faults = require "faults"
local msgpack = require "msgpack"
local portable = require "portable"
local run = require "run"

local BOUND_MAX = 1 << 32

local api = {}
local maths = { api = api, draws_used = 0 }
local key, position

function maths.reset()
  key, maths.draws_used = nil, 0
end

-- A port of messages/draws.py. Lua's integers wrap and its shifts are logical, as uint64's are.
local function draw()
  if not key then key, position = table.unpack(msgpack.ask("stream")) end
  maths.draws_used = maths.draws_used + 1
  local bits = key + (position + maths.draws_used) * 0x9E3779B97F4A7C15
  bits = (bits ~ (bits >> 30)) * 0xBF58476D1CE4E5B9
  bits = (bits ~ (bits >> 27)) * 0x94D049BB133111EB
  return bits ~ (bits >> 31)
end

function api.random(low, high)
  if run.phase == "render" then
    faults.raise("cannot call math.random in %s(), as it would change the world. Draw the number "
      .. "in update() and keep it in `state`, or work one out from world:tick().", faults.callback)
  end
  run.need_tick("call math.random")
  if low == nil and high == nil then return (draw() >> 11) * 0x1p-53 end
  if high == nil then low, high = 1, low end
  low, high = check.integer(low, "math.random's bound"), check.integer(high, "math.random's bound")
  if low > high or not math.ult(high - low, BOUND_MAX) then
    faults.raise("math.random needs from 1 to 2^32 numbers to pick from, not %d to %d", low, high)
  end
  local bits, bound = draw(), high - low + 1
  return low + (((bits >> 32) * bound + (((bits & 0xFFFFFFFF) * bound) >> 32)) >> 32)
end

function api.randomseed()
  faults.raise("math.random follows the run's seed, which a script cannot set. Use --seed.")
end

-- These round exactly, so every machine agrees on them.
for name in ([[abs ceil deg floor fmod huge max maxinteger min mininteger modf pi rad sqrt
  tointeger type ult]]):gmatch("%w+") do
  api[name] = math[name]
end

local math_type, atan2, log, pow = math.type, portable.atan2, portable.log, portable.pow

local function real(value)
  if not math_type(value) then check.refuse(value, "the argument", "a number") end
  return value * 1.0
end

for name in ("acos asin cos exp sin tan"):gmatch("%w+") do
  local compute = portable[name]
  api[name] = function(x) return compute(math_type(x) and x * 1.0 or real(x)) end
end

function api.atan(y, x) return atan2(real(y), x == nil and 1.0 or real(x)) end

---`base` to the power of `exponent`, with the same bits as Python's `tw.math.pow`.
---@param base number
---@param exponent number
---@return number
---@api math.pow(base, exponent)
function api.pow(base, exponent) return pow(real(base), real(exponent)) end

function api.log(x, base)
  local natural = log(real(x))
  if base == nil then return natural end
  local ratio = natural / log(real(base))
  -- So that math.log(1000, 10) is 3 and not just below it.
  local nearest = (ratio + 0.5) // 1
  return pow(real(base), nearest) == x and nearest or ratio
end

return maths
