-- A port of messages/maths.py, operation for operation, so that both give the same bits.
-- Arguments are floats. The constants are that module's, and the series are written out for speed.
local raw = require("buffers").raw

local abs, fmod, sqrt, pack, unpack = math.abs, math.fmod, math.sqrt, raw.pack, string.unpack

local portable = {}

local INFINITY <const> = 1e999
local PI <const> = 0x1.921fb54442d18p+1
local NAN = abs(0 / 0)
local ANGLE_MAX <const> = 1e9
-- Adding and removing this rounds to the nearest whole number.
local ROUNDER <const> = 0x1.8p52
local LOG_2_HEAD <const> = 0x1.62e42feep-1
local LOG_2_TAIL <const> = 0x1.a39ef35793c76p-33
local ROOT_HALF, TAN_EIGHTH_TURN = sqrt(0.5), sqrt(2) - 1

local function sine(x, quarter_turns)
  if not (x >= -ANGLE_MAX and x <= ANGLE_MAX) then
    if x - x ~= 0 then return NAN end
    x = fmod(x, 2 * PI)
  end
  local count = x / (PI / 2) + ROUNDER - ROUNDER
  x = x - count * 0x1.921fb4p+0 - count * 0x1.4442dp-24 - count * 0x1.846988p-48
    - count * 0x1.8cc51701b839ap-72
  local quadrant, s = (count + quarter_turns) & 3, x * x
  if quadrant & 1 == 0 then
    x = x + x * s * (((((((1 / 355687428096000 * s - 1 / 1307674368000) * s + 1 / 6227020800) * s
      - 1 / 39916800) * s + 1 / 362880) * s - 1 / 5040) * s + 1 / 120) * s - 1 / 6)
  else
    x = 1.0 + s * (((((((1 / 20922789888000 * s - 1 / 87178291200) * s + 1 / 479001600) * s
      - 1 / 3628800) * s + 1 / 40320) * s - 1 / 720) * s + 1 / 24) * s - 1 / 2)
  end
  return quadrant < 2 and x or -x
end

function portable.sin(x) return sine(x, 0) end
function portable.cos(x) return sine(x, 1) end
function portable.tan(x) return sine(x, 0) / sine(x, 1) end

local powers_of_2 = setmetatable({}, {
  __index = function(known, exponent)
    known[exponent] = unpack("d", pack("i8", exponent + 1023 << 52))
    return known[exponent]
  end,
})

function portable.exp(x)
  if x ~= x then return NAN end
  x = x < -750 and -750.0 or x > 750 and 750.0 or x
  local count = x / LOG_2_HEAD + ROUNDER - ROUNDER
  x = x - count * LOG_2_HEAD - count * LOG_2_TAIL
  local series = ((((((((((1 / 6227020800 * x + 1 / 479001600) * x + 1 / 39916800) * x
    + 1 / 3628800) * x + 1 / 362880) * x + 1 / 40320) * x + 1 / 5040) * x + 1 / 720) * x
    + 1 / 120) * x + 1 / 24) * x + 1 / 6) * x + 1 / 2
  -- In two halves, so that a result out of range overflows in a plain multiplication.
  local whole = count | 0
  local half = whole // 2
  return (1.0 + (x + x * x * series)) * powers_of_2[half] * powers_of_2[whole - half]
end

function portable.log(x)
  if not (x > 0 and x < INFINITY) then return x > 0 and x or x == 0 and -INFINITY or NAN end
  local exponent = 0
  if x < 0x1p-1000 or x > 0x1p1000 then
    exponent = x < 1 and -100 or 100
    x = x * powers_of_2[-exponent]
  end
  local shift = (unpack("i8", pack("d", x)) >> 52) - 1022
  x, exponent = x * powers_of_2[-shift], exponent + shift
  if x < ROOT_HALF then x, exponent = x * 2, exponent - 1 end
  local ratio = (x - 1) / (x + 1)
  local s = ratio * ratio
  local series = (((((((((1 / 23 * s + 1 / 21) * s + 1 / 19) * s + 1 / 17) * s + 1 / 15) * s
    + 1 / 13) * s + 1 / 11) * s + 1 / 9) * s + 1 / 7) * s + 1 / 5) * s + 1 / 3
  return exponent * LOG_2_HEAD + (exponent * LOG_2_TAIL + 2 * (ratio + ratio * s * series))
end

local exp, log = portable.exp, portable.log

-- `base` multiplied by itself `count` times, by repeated squaring.
function portable.repeated(base, count)
  local product = 1.0
  while count > 0 do
    if count & 1 == 1 then product = product * base end
    count, base = count >> 1, base * base
  end
  return product
end

function portable.pow(base, exponent)
  local whole, size = exponent // 1 == exponent, abs(base)
  if whole and exponent >= 0 and exponent < 64 then
    size = portable.repeated(size, exponent | 0)
  elseif size ~= 1 then
    size = exp(exponent * log(size))
  end
  if not (base < 0) then return size end
  return not whole and NAN or exponent % 2 == 1 and -size or size
end

function portable.atan2(y, x)
  if x ~= x or y ~= y then return NAN end
  -- Division tells -0.0 from 0.0.
  local leftward, downward = x < 0 or x == 0 and 1 / x < 0, y < 0 or y == 0 and 1 / y < 0
  local short, long = downward and -y or y, leftward and -x or x
  local steep = short > long
  if steep then short, long = long, short end
  -- Equal sides cover 0/0 and inf/inf.
  local ratio, offset = short ~= long and short / long or long == 0 and 0.0 or 1.0, 0.0
  if ratio > TAN_EIGHTH_TURN then ratio, offset = (ratio - 1) / (ratio + 1), PI / 4 end
  local s = ratio * ratio
  local series = (((((((((((((((((((-1 / 43 * s + 1 / 41) * s - 1 / 39) * s + 1 / 37) * s
    - 1 / 35) * s + 1 / 33) * s - 1 / 31) * s + 1 / 29) * s - 1 / 27) * s + 1 / 25) * s
    - 1 / 23) * s + 1 / 21) * s - 1 / 19) * s + 1 / 17) * s - 1 / 15) * s + 1 / 13) * s
    - 1 / 11) * s + 1 / 9) * s - 1 / 7) * s + 1 / 5) * s - 1 / 3
  local angle = ratio + ratio * s * series + offset
  if steep then angle = PI / 2 - angle end
  if leftward then angle = PI - angle end
  return downward and -angle or angle
end

local atan2 = portable.atan2

function portable.asin(x) return atan2(x, sqrt((1 - x) * (1 + x))) end
function portable.acos(x) return atan2(sqrt((1 - x) * (1 + x)), x) end

return portable
