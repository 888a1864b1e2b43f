-- Remedies for common slips, from an error that nothing caught and the line that raised it.
local check = require "check"
local handles = require "handles"
local host = require "host"
local msgpack = require "msgpack"
local tables = require "tables"

-- `sources` maps a file to its text, and `globals` is what scripts are given.
local hints = { sources = {}, globals = {} }

-- Of a message or a line, as patterns may backtrack.
local LENGTH_MAX = 300
local OUTSIDE = "Scripts have no files, clock or network. `scene.time()` gives the seconds of play."
local MISSING_GLOBALS = {
  os = OUTSIDE, io = OUTSIDE,
  unpack = "In Lua 5.4 it is `table.unpack`.",
  love = "This is not LÖVE: draw with `ui` in render(), and read controls from `input`.",
}

local BY_MESSAGE = {
  { "attempt to call a table value %(for iterator",
    "To walk a list, write `for _, item in ipairs(list) do`." },
  { 'the fields of [%w_]+ must be a table, not "',
    "Give `{ field = value }`, or call `set_field(component, field, value)`." },
  { "the name of the field of [%w_]+ must be a string, not %d",
    "Fields go by name, as in `Pos = { x = 1, y = 2 }`, and a column's rows as `pos.x[i]`." },
  { "%u[%w_]*%.[%w_]+.* must be a whole number.*, not %-?%d+%.%d",
    "For a field of your own to hold fractions, give it a default such as `1.0` in game.toml." },
  { "the centre must be a table, not %-?%d", "Give an entity, or `{ x = x, y = y }`." },
  { 'the options must be a table, not "', 'Options go by name, as in `{ color = "red" }`.' },
  { "a timer's name must be a string, not a function",
    "A function cannot be saved. Name the timer, and handle it in the scene's `on_timer`." },
  { "what a button does must be an order.*, not a function",
    "Declare an order under [orders] in game.toml, and handle it in the scene's `on_order`." },
}

local function line_at(place)
  local file, wanted = place:match("^(.*):(%d+)$")
  local number = 0
  for line in (hints.sources[file] or ""):gmatch("([^\n]*)\n?") do
    number = number + 1
    if number == tonumber(wanted) then return line end
  end
  return ""
end

local function functions_of(name)
  local library, found = hints.globals[name], {}
  for key, value in next, type(library) == "table" and tables.contents(library) or {} do
    if type(value) == "function" then found[key] = true end
  end
  return found
end

local function colon_for_dot(message, line)
  if message:find("with a dot", 1, true) then return nil end
  for name, call in (" " .. line):gmatch("[^%w_.:]([%w_]+):([%w_]+)") do
    if functions_of(name)[call] and not check.takes_colon[name] then
      return ("Write `%s.%s` with a dot, not a colon."):format(name, call)
    end
  end
end

local function missing_call(message, line)
  local call = message:match("attempt to call a nil value %([mf]%a+ '([%w_]+)'%)")
  if not call then return nil end
  local owner, mark = line:match("%f[%w_]([%w_]+)([.:])" .. call .. "%f[^%w_]")
  if not owner then return nil end
  local known = functions_of(owner)
  local is_library = next(known) ~= nil
  local names = tables.sorted_keys(is_library and known or handles.methods)
  local remedy = msgpack.ask("suggest", call, names)
  if is_library then return ("`%s` has no `%s`. %s"):format(owner, call, remedy) end
  local meant = mark == ":" and remedy:match("^Did you mean (.*)")
  return meant and "If that is an entity, did you mean " .. meant or nil
end

local function missing_value(message)
  local kind, name = message:match("a nil value %((%a+) '([%w_]+)'%)")
  if kind == "global" then return MISSING_GLOBALS[name] end
  if kind ~= "field" then return nil end
  local call = host.game.components[name] and ('get("%s")'):format(name)
    or (name == "x" or name == "y") and "position()"
  return call and ("If that is an entity, it has no fields: call `e:%s`."):format(call) or nil
end

-- A sentence, or nil.
function hints.about(message, place)
  local line = line_at(place):sub(1, LENGTH_MAX)
  message = message:sub(1, LENGTH_MAX)
  local found = colon_for_dot(message, line) or missing_call(message, line) or missing_value(message)
  if found then return found end
  for _, entry in ipairs(BY_MESSAGE) do
    if message:find(entry[1]) then return entry[2] end
  end
end

return hints
