-- Keeps the result of each sum that C leaves to the processor, the compiler or the library.
local main = {}

local NUMBERS = {
  0, -1, 3, math.maxinteger, math.mininteger, 0.0, -0.0, 0.1, -2.5, 1 / 3, 5e-324, 2.0 ^ 63, 1e19,
  -1e19, 1e308, math.huge, -math.huge, 0 / 0, -(0 / 0),
}
local OF_ONE = {
  math.abs, math.ceil, math.floor, math.modf, math.tointeger, math.sqrt, math.deg, math.rad,
  math.sin, math.tan, math.acos, math.exp, math.log, tostring,
  function(a) return a | 0 end,
  function(a) return a .. "" end,
  function(a) return string.format("%g %.17g %8.3f %e %a", a, a, a, a, a) end,
  function(a) return string.format("%q", a) end,
  function(a) return string.format("%d %x", a, a) end,
  function(a) return string.pack("<d", a) end,
  function(a) return string.pack("<f", a) end,
  function(a) return tonumber(tostring(a)) end,
}
local OF_TWO = {
  math.min, math.max, math.fmod, math.atan, math.pow,
  function(a, b) return a * b + 0.7 end,
  function(a, b) return a - b end,
  function(a, b) return a / b end,
  function(a, b) return a // b end,
  function(a, b) return a % b end,
  function(a, b) return a ^ b end,
  function(a, b) return a < b end,
  function(a, b) return a << b end,
}

local function keep(compute, ...)
  local is_ok, value = pcall(compute, ...)
  if not is_ok or value == nil then value = "none" end
  game.results[#game.results + 1] = value
end

function main.init()
  game.results = {}
  for _, a in ipairs(NUMBERS) do
    for _, compute in ipairs(OF_ONE) do keep(compute, a) end
    for _, b in ipairs(NUMBERS) do
      for _, compute in ipairs(OF_TWO) do keep(compute, a, b) end
    end
  end
  -- C's `char` is signed on x86, and unsigned on ARM.
  local words = { "\xff", "a", "\x80z", "\x7f", "é", "\0\xfe", "Z" }
  table.sort(words)
  for _, word in ipairs(words) do
    keep(string.byte, word)
    keep(string.upper, word)
    keep(string.find, word, "[\x70-\xf0]")
    keep(string.format, "%q", word)
    keep(string.unpack, "b", word)
  end
end

return main
