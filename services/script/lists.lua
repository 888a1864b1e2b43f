-- `table` for scripts. Lengths are those that their `#` gives, and no call outlasts the hook.
local check = require "check"
local faults = require "faults"
local operators = require "operators"
local sort = require "sort"
local store = require "store"

local type, select, abs, length = type, select, math.abs, operators.length
local concat, move, unpack = table.concat, table.move, table.unpack

local lists = { pack = table.pack }

-- The most that one call of Lua's own `move` is given.
local MOVED_MAX = 1 << 16

local function length_of(list, name)
  if type(list) ~= "table" then
    faults.raise("bad argument #1 to '%s' (table expected, got %s)", name, type(list))
  end
  return length(list)
end

local function whole(value, what)
  return check.integer(tonumber(value) or value, what)
end

function lists.move(from, first, last, to, into)
  local count = tonumber(first) and tonumber(last) and last + 1.0 - first
  if not count or count <= MOVED_MAX then return move(from, first, last, to, into) end
  first, last, to = whole(first, "the start"), whole(last, "the end"), whole(to, "the destination")
  if into == nil then into = from end
  local backward = to > first and to <= last and into == from
  for step = 0, last - first do
    local offset = backward and last - first - step or step
    into[to + offset] = from[first + offset]
  end
  return into
end

local function position(value, last, name)
  local at = whole(value, "the position")
  if at < 1 or at > last then
    faults.raise("bad argument #2 to '%s' (position out of bounds)", name)
  end
  return at
end

function lists.insert(list, ...)
  local last, count = length_of(list, "insert") + 1, select("#", ...)
  if count == 1 then
    list[last] = ...
    return
  end
  if count ~= 2 then faults.raise("wrong number of arguments to 'insert'") end
  local at, value = ...
  at = position(at, last, "insert")
  if at < last then list[last] = list[last - 1] end
  if not store.shift(list, at, last - 2, 1) then lists.move(list, at, last - 2, at + 1) end
  list[at] = value
end

function lists.remove(list, at)
  local last = length_of(list, "remove")
  at = (at == nil or at == last) and last or position(at, last + 1, "remove")
  local value = list[at]
  if at < last then
    if not store.shift(list, at + 1, last, -1) then lists.move(list, at + 1, last, at) end
    at = last
  end
  list[at] = nil
  return value
end

function lists.unpack(list, first, last)
  return unpack(list, first, last or length_of(list, "unpack"))
end

function lists.concat(list, separator, first, last)
  local count = length_of(list, "concat")
  first, last = whole(first or 1, "the start"), whole(last or count, "the end")
  local parts = {}
  for index = first, last do
    local part = list[index]
    local kind = type(part)
    if kind == "number" then
      if part ~= part then part = abs(part) end
    elseif kind ~= "string" then
      faults.raise("invalid value (%s) at index %d in table for 'concat'", kind, index)
    end
    parts[index - first + 1] = part
  end
  return concat(parts, separator ~= separator and "nan" or separator)
end

function lists.sort(list, less)
  check.table(list, "what table.sort sorts")
  if less ~= nil and type(less) ~= "function" then
    check.refuse(less, "table.sort's comparison", "a function")
  end
  local count = length(list)
  lists.move(sort(lists.move(list, 1, count, 1, {}), count, less), 1, count, 1, list)
end

return lists
