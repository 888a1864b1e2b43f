-- A stable table.sort. Lua's own picks pivots by the clock, so ties land differently each run.
local check = require "check"

local function ascending(a, b) return a < b end

local function merge(from, to, low, middle, high, less)
  local left, right = low, middle + 1
  for at = low, high do
    if right <= high and (left > middle or less(from[right], from[left])) then
      to[at], right = from[right], right + 1
    else
      to[at], left = from[left], left + 1
    end
  end
end

return function(list, less)
  check.table(list, "what table.sort sorts")
  if less ~= nil and type(less) ~= "function" then
    check.refuse(less, "table.sort's comparison", "a function")
  end
  local count, width = #list, 1
  local from, to = table.move(list, 1, count, 1, {}), {}
  while width < count do
    for low = 1, count, 2 * width do
      local middle, high = math.min(low + width - 1, count), math.min(low + 2 * width - 1, count)
      merge(from, to, low, middle, high, less or ascending)
    end
    from, to, width = to, from, 2 * width
  end
  table.move(from, 1, count, 1, list)
end
