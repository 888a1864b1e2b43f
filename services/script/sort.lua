-- A stable table.sort. Lua's own picks pivots by the clock, so ties land differently each run.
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

-- Gives the first `count` of `from` in order, and spoils `from`.
return function(from, count, less)
  local to, width = {}, 1
  while width < count do
    for low = 1, count, 2 * width do
      local middle, high = math.min(low + width - 1, count), math.min(low + 2 * width - 1, count)
      merge(from, to, low, middle, high, less or ascending)
    end
    from, to, width = to, from, 2 * width
  end
  return from
end
