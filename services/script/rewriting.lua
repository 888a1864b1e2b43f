-- Turns the operators that can differ between machines into calls of operators.lua. Nothing moves
-- to another line, and each operand comes with the name that Lua's own message would give it:
--
--   a ^ b     (__power(a, b, "local 'a'", "global 'b'"))
--   #t.list   (__length(t.list, "field 'list'"))
--   "" .. n   "" .. __text(n, "upvalue 'n'")
--
-- It also keeps the frame of `return api(...)`, which a tail call would drop from an error's stack.
local tokens = require "tokens"

local function set_of(words)
  local set = {}
  for word in words:gmatch("%S+") do set[word] = true end
  return set
end

local ENDS_BLOCK, UNARY = set_of "else elseif end until", set_of "not - ~ #"
local SUFFIX, LITERAL = set_of ". : [ ( { string", set_of "number string"
ENDS_BLOCK[""] = true

local PRIORITY, UNARY_PRIORITY = { ["^"] = 12 }, 11
for priority, operators in ipairs {
  "or", "and", "< > <= >= ~= ==", "|", "~", "&", "<< >>", "..", "+ -", "* / // %",
} do
  for operator in next, set_of(operators) do PRIORITY[operator] = priority end
end

-- The file in hand. A scope maps a local's name to the depth of the function that declares it.
local kinds, texts, at, scope, depth
local block, expression

local function skip(count)
  at = at + count
end

local function accept(kind)
  if kinds[at] ~= kind then return false end
  skip(1)
  return true
end

local function surround(first, last, before, after)
  texts[first] = before .. texts[first]
  texts[last] = texts[last] .. after
end

local function quote(name)
  return name and ("%q"):format(name) or "nil"
end

local function open_scope(names)
  local outer = scope
  scope = setmetatable({}, { __index = outer })
  for _, name in ipairs(names or {}) do scope[name] = depth end
  return outer
end

local function name_list()
  local names = {}
  repeat
    if kinds[at] == ")" then break end
    names[#names + 1] = texts[at]
    skip(kinds[at + 1] == "<" and 4 or 1)
  until not accept(",")
  return names
end

local function expression_list()
  local last = expression()
  while accept(",") do
    expression()
    last = {}
  end
  return last
end

local function function_body(is_method)
  depth = depth + 1
  skip(1)
  local outer = open_scope(name_list())
  if is_method then scope.self = depth end
  skip(1)
  block()
  skip(1)
  scope, depth = outer, depth - 1
end

-- Goes past a bracket, all that it holds, and its partner. Gives the last expression in it.
local function bracketed()
  local closer, last = ({ ["("] = ")", ["["] = "]", ["{"] = "}" })[kinds[at]], nil
  skip(1)
  while not accept(closer) do
    if kinds[at] == "[" then bracketed()
    elseif not (accept(",") or accept(";") or accept("=")) then last = expression() end
  end
  return last
end

local function variable(name)
  local declared = scope[name]
  local sort = not declared and "global" or declared == depth and "local" or "upvalue"
  return { name = sort .. " '" .. name .. "'" }
end

local function subscript()
  local key = kinds[at + 2] == "]" and texts[at + 1] or ""
  bracketed()
  return key:match("^[\"']([%w_ ]*)[\"']$") or key:find("^%d+$") and "integer index" or "?"
end

-- An expression is described by `name`, `is_text` if it cannot be a NaN, and `calls_api`.
local function suffixed()
  local root, value = texts[at], nil
  -- Scripts cannot set globals, so a global is the engine's. So may be any method but one's own.
  local is_api = kinds[at] == "name" and not scope[root]
  if accept("name") then value = variable(root) else value = { name = bracketed().name } end
  while SUFFIX[kinds[at]] do
    if accept(".") then
      value = { name = "field '" .. texts[at] .. "'" }
      skip(1)
    elseif kinds[at] == "[" then
      value = { name = "field '" .. subscript() .. "'" }
    elseif accept(":") then
      is_api = is_api or root ~= "self" or texts[at - 2] ~= "self"
      skip(1)
    else
      if not accept("string") then bracketed() end
      value = { calls_api = is_api }
    end
  end
  return value
end

local function simple()
  local kind = kinds[at]
  if kind == "name" or kind == "(" then return suffixed() end
  if kind == "{" then bracketed() else skip(1) end
  if kind == "function" then function_body() end
  return { is_text = LITERAL[kind] }
end

local function unary()
  local first = at
  skip(1)
  local operand = expression(UNARY_PRIORITY)
  if kinds[first] == "#" then
    texts[first] = "(__length("
    surround(first, at - 1, "", ", " .. quote(operand.name) .. "))")
  end
  return {}
end

local function spell(value, first, last)
  if not value.is_text then surround(first, last, " __text(", ", " .. quote(value.name) .. ")") end
end

function expression(limit)
  local first = at
  local left = UNARY[kinds[at]] and unary() or simple()
  while (PRIORITY[kinds[at]] or 0) > (limit or 0) do
    local middle, operator = at, kinds[at]
    skip(1)
    local rightward = operator == "^" or operator == ".."
    local right = expression(PRIORITY[operator] - (rightward and 1 or 0))
    if operator == ".." then
      spell(left, first, middle - 1)
      spell(right, middle + 1, at - 1)
    -- Lua itself makes a square by multiplying.
    elseif operator == "^" and not (at == middle + 2 and texts[at - 1] == "2") then
      texts[middle] = ","
      local names = quote(left.name) .. ", " .. quote(right.name)
      surround(first, at - 1, "(__power(", ", " .. names .. "))")
    end
    left = { is_text = operator == ".." }
  end
  return left
end

local function scoped_block(names)
  local outer = open_scope(names)
  block()
  scope = outer
end

-- Each is called just past its keyword.
local STATEMENTS = { [";"] = function() end, ["break"] = function() end }

STATEMENTS["::"] = function() skip(2) end
STATEMENTS["goto"] = function() skip(1) end
STATEMENTS["while"] = function() expression() end

STATEMENTS["do"] = function(names)
  scoped_block(names)
  skip(1)
end

STATEMENTS["if"] = function()
  repeat
    expression()
    skip(1)
    scoped_block()
  until not accept("elseif")
  if accept("else") then scoped_block() end
  skip(1)
end

STATEMENTS["for"] = function()
  local names = name_list()
  skip(1)
  expression_list()
  skip(1)
  STATEMENTS["do"](names)
end

STATEMENTS["repeat"] = function()
  local outer = open_scope()
  block()
  skip(1)
  expression()
  scope = outer
end

STATEMENTS["function"] = function()
  while kinds[at] ~= "(" do skip(1) end
  function_body(kinds[at - 2] == ":")
end

STATEMENTS["local"] = function()
  local is_function = accept("function")
  local names = name_list()
  if not is_function and accept("=") then expression_list() end
  for _, name in ipairs(names) do scope[name] = depth end
  if is_function then function_body() end
end

STATEMENTS["return"] = function()
  local keyword = at - 1
  if not ENDS_BLOCK[kinds[at]] and kinds[at] ~= ";" and expression_list().calls_api then
    texts[keyword] = "local __frame <close> = nil return"
  end
end

function block()
  while not ENDS_BLOCK[kinds[at]] do
    local first, statement = at, STATEMENTS[kinds[at]]
    if statement then
      skip(1)
      statement()
    else
      expression_list()
      if accept("=") then expression_list() end
      -- The statement before may now end in a bracket, and this must not become a call of that.
      if kinds[first] == "(" then texts[first] = ";" .. texts[first] end
    end
  end
end

-- `source` must have no syntax error.
return function(source)
  local gaps
  kinds, texts, gaps = tokens(source)
  at, scope, depth = 1, {}, 1
  block()
  for index, text in ipairs(texts) do gaps[index] = gaps[index] .. text end
  kinds, texts = nil, nil
  return table.concat(gaps)
end
