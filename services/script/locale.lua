-- Lua compares strings, tells letters and spells fractions by the C library's locale, which an
-- inline game's Python may set. Scripts always run in the plain one.
local setlocale, find, upper = os.setlocale, string.find, string.upper

local locale = {}

local HIGH_BYTES = ""
for byte = 128, 255 do HIGH_BYTES = HIGH_BYTES .. string.char(byte) end

-- Python always takes the letters from the environment, which seldom makes a difference to bytes.
local is_plain = setmetatable({}, {
  __index = function(known, name)
    known[name] = setlocale(nil, "collate") == "C" and setlocale(nil, "numeric") == "C"
      and not find(HIGH_BYTES, "[%a%c%g%s]") and upper("i") == "I"
    return known[name]
  end,
})

-- Gives the locale to go back to, if it had to be changed.
function locale.enter()
  local outer = setlocale()
  if is_plain[outer] then return nil end
  setlocale("C")
  return outer
end

function locale.leave(outer, ...)
  if outer then setlocale(outer) end
  return ...
end

return locale
