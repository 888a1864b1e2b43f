-- Splits Lua source, which must have no syntax error, into tokens.
local find, match, sub = string.find, string.match, string.sub

local KEYWORDS, PAIRS = {}, {}
for word in ([[and break do else elseif end false for function goto if in local nil not or repeat
  return then true until while]]):gmatch("%a+") do
  KEYWORDS[word] = true
end
for symbol in (".. :: << >> // == ~= <= >="):gmatch("%S+") do PAIRS[symbol] = true end

-- Each of these gives the position after what begins at `at`.

local function long_bracket(source, at)
  local level = match(source, "^%[(=*)%[", at)
  return level and select(2, find(source, "]" .. level .. "]", at, true)) + 1
end

local function blanks(source, at)
  at = match(source, "^%s*()", at)
  if not find(source, "^%-%-", at) then return at end
  return blanks(source, long_bracket(source, at + 2) or match(source, "^[^\r\n]*()", at))
end

local function quoted(source, at)
  local stop = "[\\" .. sub(source, at, at) .. "]"
  at = find(source, stop, at + 1)
  while sub(source, at, at) == "\\" do at = find(source, stop, at + 2) end
  return at + 1
end

local function numeral(source, at)
  local sign = find(source, "^0[xX]", at) and "^[pP][-+]%w*()" or "^[eE][-+]%w*()"
  at = match(source, "^[%w.]*()", at)
  return match(source, sign, at - 1) or at
end

local function scan(source, at)
  local word = match(source, "^[%a_][%w_]*", at)
  if word then return KEYWORDS[word] and word or "name", at + #word end
  if find(source, "^%.?%d", at) then return "number", numeral(source, at) end
  local after = find(source, "^[\"']", at) and quoted(source, at) or long_bracket(source, at)
  if after then return "string", after end
  local pair = sub(source, at, at + 1)
  local symbol = match(source, "^%.%.%.", at) or PAIRS[pair] and pair or sub(source, at, at)
  return symbol, at + #symbol
end

-- Three lists: each token's kind (a keyword, a symbol, "name", "number", "string", and "" for the
-- end), its text, and the blanks and comments before it.
return function(source)
  local kinds, texts, gaps, at, count = {}, {}, {}, 1, 0
  repeat
    local start = blanks(source, at)
    local kind, after = scan(source, start)
    count = count + 1
    kinds[count], texts[count] = kind, sub(source, start, after - 1)
    gaps[count], at = sub(source, at, start - 1), after
  until kind == ""
  return kinds, texts, gaps
end
