-- string.find, match, gmatch and gsub. Each is Lua's own when that is sure to end soon.
local faults = require "faults"
local matching = require "matching"

local type, concat = type, table.concat
local find, gmatch, gsub, match = string.find, string.gmatch, string.gsub, string.match
local sub = string.sub

local patterns = {}

local PARSED_MAX = 512
local parsed, parsed_count = {}, 0

local function text_of(value, argument, name)
  local kind = type(value)
  if kind == "string" then return value end
  if kind == "number" then return value ~= value and "nan" or tostring(value) end
  faults.raise("bad argument #%d to '%s' (string expected, got %s)", argument, name, kind)
end

patterns.text_of = text_of

local function parse(pattern, name)
  pattern = text_of(pattern, 2, name)
  if parsed_count == PARSED_MAX then parsed, parsed_count = {}, 0 end
  parsed[pattern], parsed_count = matching.parse(pattern), parsed_count + 1
  return parsed[pattern]
end

local function whole(value, argument, name)
  return math.tointeger(tonumber(value))
    or faults.raise("bad argument #%d to '%s' (whole number expected)", argument, name)
end

local function position(text, start, name)
  start = start == nil and 1 or whole(start, 3, name)
  return math.max(1, start < 0 and #text + start + 1 or start)
end

local function search(text, pattern, start)
  if #text <= pattern.quick_length and pattern.captures then
    return find(text, pattern.text, start)
  end
  return matching.find(text, pattern, start)
end

function patterns.find(text, pattern, start, plain)
  if type(text) ~= "string" then text = text_of(text, 1, "find") end
  local known = not plain and (parsed[pattern] or parse(pattern, "find"))
  if known and #text <= known.quick_length then return find(text, known.text, start) end
  pattern, start = text_of(pattern, 2, "find"), position(text, start, "find")
  if known and find(pattern, "[%^$*+?.([%%-]") then return matching.find(text, known, start) end
  return matching.find_plain(text, pattern, start)
end

local function captures(text, first, last, ...)
  if not first then return nil end
  if ... then return ... end
  return sub(text, first, last)
end

function patterns.match(text, pattern, start)
  if type(text) ~= "string" then text = text_of(text, 1, "match") end
  pattern = parsed[pattern] or parse(pattern, "match")
  if #text <= pattern.quick_length then return match(text, pattern.text, start) end
  return captures(text, matching.find(text, pattern, position(text, start, "match")))
end

-- Gives each match as string.find does. An empty one just after another does not count.
local function each_match(text, pattern, start)
  local last_end
  local function advance(first, last, ...)
    if not first then
      start = #text + 2
      return nil
    end
    if last == last_end then return advance(search(text, pattern, first + 1)) end
    start, last_end = pattern.is_anchored and #text + 2 or last + 1, last
    return first, last, ...
  end
  return function() return advance(search(text, pattern, start)) end
end

function patterns.gmatch(text, pattern, start)
  text, pattern = text_of(text, 1, "gmatch"), text_of(pattern, 2, "gmatch")
  -- Here it is no anchor.
  if sub(pattern, 1, 1) == "^" then pattern = "%" .. pattern end
  pattern = parsed[pattern] or parse(pattern, "gmatch")
  if #text <= pattern.quick_length then return gmatch(text, pattern.text, start) end
  local next_match = each_match(text, pattern, position(text, start, "gmatch"))
  return function() return captures(text, next_match()) end
end

local function expand(template, matched, ...)
  local values = { [0] = matched, ... }
  return (patterns.gsub(template, "%%(.?)", function(key)
    if key == "%" then return key end
    if not tonumber(key) then faults.raise("invalid use of '%%' in replacement string") end
    return values[tonumber(key)]
      or faults.raise("invalid capture index %%%s in replacement string", key)
  end))
end

local function replace(replacement, matched, ...)
  local kind, value = type(replacement), nil
  if kind == "string" then return expand(replacement, matched, ...) end
  if kind == "table" then value = replacement[...] else value = replacement(...) end
  kind = type(value)
  if value and kind ~= "string" and kind ~= "number" then
    faults.raise("invalid replacement value (a %s) in 'gsub'", kind)
  end
  return value ~= value and "nan" or value or matched
end

local function substitute(text, pattern, replacement, limit)
  local next_match, parts, count, copied = each_match(text, pattern, 1), {}, 0, 0
  local function take(first, last, ...)
    if not first then return false end
    local new = replace(replacement, sub(text, first, last), captures(text, first, last, ...))
    count = count + 1
    parts[count], copied = sub(text, copied + 1, first - 1) .. new, last
    return true
  end
  while count < limit and take(next_match()) do end
  parts[count + 1] = sub(text, copied + 1)
  return concat(parts), count
end

function patterns.gsub(text, pattern, replacement, limit)
  text, pattern = text_of(text, 1, "gsub"), parsed[pattern] or parse(pattern, "gsub")
  limit = limit == nil and #text + 1 or whole(limit, 4, "gsub")
  local kind = type(replacement)
  if kind ~= "function" and kind ~= "table" then
    replacement = text_of(replacement, 3, "gsub")
    -- The longest template times the most matches bounds the work of replacing.
    if #text <= pattern.quick_length and #text * #replacement < 1 << 26 then
      local ok, result, count = pcall(gsub, text, pattern.text, replacement, limit)
      if ok then return result, count end
      -- If garbage was in its way, what follows collects that. It also raises any mistake again.
    end
  end
  return substitute(text, pattern, replacement, limit)
end

return patterns
