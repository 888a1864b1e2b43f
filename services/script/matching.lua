-- Lua's pattern matching, in Lua. The hook cannot interrupt the C matcher, so a search that could
-- take it long comes here instead. The results are the same.
local faults = require "faults"

local byte, char, find, match, sub = string.byte, string.char, string.find, string.match, string.sub

local matching = {}

local CAPTURES_MAX = 32
-- About a tenth of a second of the C matcher's steps, if the text is the worst for the pattern.
local STEPS_MAX = 3e7

local function class_end(pattern, at)
  local first = sub(pattern, at, at)
  if first == "%" then return at < #pattern and at + 2 end
  if first ~= "[" then return at + 1 end
  at = at + (sub(pattern, at + 1, at + 1) == "^" and 2 or 1)
  repeat
    if at > #pattern then return false end
    at = at + (sub(pattern, at, at) == "%" and 2 or 1)
  until sub(pattern, at, at) == "]"
  return at + 1
end

-- The item at `at`, and the position after it.
local function read_item(pattern, at)
  local head = sub(pattern, at, at + 1)
  if head == "()" then return { kind = "position" }, at + 2 end
  if find(head, "^[()]") then return { kind = sub(head, 1, 1) }, at + 1 end
  if head == "$" then return { kind = "$" }, at + 1 end
  if find(head, "^%%%d") then return { kind = "again", capture = byte(head, 2) - 48 }, at + 2 end
  if head == "%b" then
    local opener, closer = byte(pattern, at + 2, at + 3)
    return { kind = closer and "balance" or "malformed", opener = opener, closer = closer }, at + 4
  end
  local is_frontier = head == "%f"
  if is_frontier then at = at + 2 end
  local after = (not is_frontier or sub(pattern, at, at) == "[") and class_end(pattern, at)
  if not after then return { kind = "malformed" }, #pattern + 1 end
  local class = sub(pattern, at, after - 1)
  if find(class, "^[^%w.]$") then class = "%" .. class end
  local repeats = not is_frontier and match(pattern, "^[-+*?]", after)
  local kind = is_frontier and "frontier" or repeats or "one"
  local item = { kind = kind, one = "^" .. class, run = "^" .. class .. "*()" }
  return item, repeats and after + 1 or after
end

local function number_captures(items)
  local open, count = {}, 0
  for _, item in ipairs(items) do
    if item.kind == "(" or item.kind == "position" then
      count = count + 1
      item.capture = count
      if item.kind == "(" then open[#open + 1] = count end
    elseif item.kind == ")" then
      item.capture = table.remove(open)
    end
    if item.kind == "again" then
      for _, unfinished in ipairs(open) do
        if item.capture == unfinished then return nil end
      end
      if item.capture < 1 or item.capture > count then return nil end
    end
    if item.kind == "malformed" or item.kind == ")" and not item.capture then return nil end
  end
  return not open[1] and count <= CAPTURES_MAX and count or nil
end

local SCANS = { ["*"] = true, ["+"] = true, ["-"] = true, balance = true, again = true }

-- The longest text on which the C matcher is sure to be quick. Its steps are at most the ways to
-- share the text among the items that scan it, and the start of the search is one more of those.
local function quick_length(items, pattern, is_anchored)
  local scans, steps, last = is_anchored and 0 or 1, STEPS_MAX / (#pattern + 1), #items
  while last > 0 and items[last].kind == ")" do last = last - 1 end
  for index, item in ipairs(items) do
    -- Nothing can fail after the last item, so a repeat there is never tried twice.
    if SCANS[item.kind] and not (index == last and item.run) then scans = scans + 1 end
    if item.kind == "?" then steps = steps / 2 end
  end
  local length = 1 << 26
  while length >= 0 do
    local ways = 1.0
    for scan = 1, scans do ways = ways * (length + scan) / scan end
    if ways <= steps then break end
    length = length * 3 // 4 - 1
  end
  return length
end

-- `captures` is nil for a malformed pattern.
function matching.parse(pattern)
  local items, is_anchored = {}, sub(pattern, 1, 1) == "^"
  local at = is_anchored and 2 or 1
  while at <= #pattern do items[#items + 1], at = read_item(pattern, at) end
  return {
    text = pattern, items = items, is_anchored = is_anchored, captures = number_captures(items),
    quick_length = quick_length(items, pattern, is_anchored),
  }
end

-- Each of these gives the position after a match of the items from `index` on, or nil.
local MATCHERS = {}

local function continue(search, index, at)
  local item = search.items[index]
  if not item then return at end
  return MATCHERS[item.kind](search, index + 1, at, item)
end

local function longest(search, rest, least, item)
  local start = least - (item.kind == "+" and 1 or 0)
  for at = match(search.text, item.run, start), least, -1 do
    local after = continue(search, rest, at)
    if after then return after end
  end
end

MATCHERS["*"] = longest
MATCHERS["+"] = function(search, rest, at, item) return longest(search, rest, at + 1, item) end

function MATCHERS.one(search, rest, at, item)
  if find(search.text, item.one, at) then return continue(search, rest, at + 1) end
end

MATCHERS["?"] = function(search, rest, at, item)
  return MATCHERS.one(search, rest, at, item) or continue(search, rest, at)
end

MATCHERS["-"] = function(search, rest, at, item)
  repeat
    local after = continue(search, rest, at)
    if after then return after end
    at = at + 1
  until not find(search.text, item.one, at - 1)
end

MATCHERS["$"] = function(search, _, at) return at > #search.text and at or nil end

MATCHERS["("] = function(search, rest, at, item)
  search.starts[item.capture] = at
  return continue(search, rest, at)
end

MATCHERS.position = MATCHERS["("]

MATCHERS[")"] = function(search, rest, at, item)
  search.ends[item.capture] = at - 1
  return continue(search, rest, at)
end

local function captured(search, capture)
  local first, last = search.starts[capture], search.ends[capture]
  return last and sub(search.text, first, last) or first
end

function MATCHERS.again(search, rest, at, item)
  local wanted = captured(search, item.capture)
  if type(wanted) == "string" and sub(search.text, at, at + #wanted - 1) == wanted then
    return continue(search, rest, at + #wanted)
  end
end

function MATCHERS.balance(search, rest, at, item)
  if byte(search.text, at) ~= item.opener then return nil end
  local depth = 1
  for after = at + 2, #search.text + 1 do
    local code = byte(search.text, after - 1)
    depth = depth + (code == item.closer and -1 or code == item.opener and 1 or 0)
    if depth == 0 then return continue(search, rest, after) end
  end
end

function MATCHERS.frontier(search, rest, at, item)
  local before, here = at > 1 and byte(search.text, at - 1) or 0, byte(search.text, at) or 0
  if not find(char(before), item.one) and find(char(here), item.one) then
    return continue(search, rest, at)
  end
end

-- As string.find, for a parsed pattern and a start from 1 up.
function matching.find(text, pattern, start)
  if not pattern.captures then faults.raise("malformed pattern '%s'", pattern.text) end
  local search = { text = text, items = pattern.items, starts = {}, ends = {} }
  for at = start, #text + 1 do
    local after = continue(search, 1, at)
    if after then
      local captures = {}
      for capture = 1, pattern.captures do captures[capture] = captured(search, capture) end
      return at, after - 1, table.unpack(captures)
    end
    if pattern.is_anchored then break end
  end
  return nil
end

-- As string.find with `plain`, which compares many bytes in a step.
function matching.find_plain(text, wanted, start)
  if (#text - #wanted) * #wanted <= STEPS_MAX * 32 then return find(text, wanted, start, true) end
  local head = sub(wanted, 1, 16)
  while true do
    start = find(text, head, start, true)
    if not start then return nil end
    if sub(text, start, start + #wanted - 1) == wanted then return start, start + #wanted - 1 end
    start = start + 1
  end
end

return matching
