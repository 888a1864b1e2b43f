-- The part of Lua's standard library that scripts get, made the same in every process.
local animation = require "animation"
local check = require "check"
local constants = require "constants"
local faults = require "faults"
local handles = require "handles"
local host = require "host"
local maths = require "maths"
local tables = require "tables"

local records, screen, format = tables.records, faults.screen, string.format

local function pick(from, names)
  local picked = {}
  for name in names:gmatch("%S+") do picked[name] = from[name] end
  return picked
end

local globals = pick(_G, "_VERSION assert error ipairs rawequal select tonumber type")
globals.pairs, globals.next, globals.math = tables.pairs, tables.next, maths.api
globals.utf8 = pick(utf8, "char charpattern codepoint codes len offset")
globals.table = pick(table, "concat insert move pack remove unpack")
globals.table.sort = require "sort"
globals.animation = animation

local HAS_ADDRESS = { table = true, ["function"] = true, thread = true }

-- Never an address.
local function to_text(value)
  if not HAS_ADDRESS[type(value)] then return value ~= value and "nan" or tostring(value) end
  local meta = debug.getmetatable(value)
  if meta and rawget(meta, "__tostring") ~= nil then return tostring(value) end
  local record = records[value]
  return record and record.id and "table: " .. record.id or type(value)
end

globals.tostring = to_text

function globals.print(...)
  local parts = table.pack(...)
  for index = 1, parts.n do parts[index] = to_text(parts[index]) end
  host.print(table.concat(parts, "\t"))
end

globals.string = pick(string, [[byte char find gmatch gsub len lower match pack packsize rep reverse
  sub unpack upper]])

function globals.string.format(pattern, ...)
  if type(pattern) == "string" and pattern:find("%%[-%d.]*p") then
    for conversion in pattern:gmatch("%%[-+ #%d.]*(.)") do
      if conversion == "p" then faults.raise("%%p gives an address, which differs in each run") end
    end
  end
  local values = table.pack(...)
  for index = 1, values.n do
    local value = values[index]
    if HAS_ADDRESS[type(value)] then values[index] = to_text(value)
    elseif value ~= value then values[index] = math.abs(value) end
  end
  return format(pattern, table.unpack(values, 1, values.n))
end

-- Methods of strings must come from the same list.
local string_methods = {}
for name, method in next, globals.string do string_methods[name] = method end
getmetatable("").__index = string_methods

function globals.pcall(...)
  return screen(pcall(...))
end

function globals.xpcall(fn, handler, ...)
  if type(handler) ~= "function" then check.refuse(handler, "xpcall's handler", "a function") end
  -- After the hook's own error a handler would run with no hook.
  return screen(xpcall(fn, function(problem)
    if faults.is_fatal(problem) then return problem end
    return handler(problem)
  end, ...))
end

local threads = pick(coroutine, "isyieldable running status yield")
globals.coroutine = threads

function threads.create(fn) return faults.watch(coroutine.create(fn)) end
function threads.resume(...) return screen(coroutine.resume(...)) end
function threads.close(thread) return screen(coroutine.close(thread)) end

local function unwrap(ok, ...)
  if not ok then error((...), 0) end
  return ...
end

function threads.wrap(fn)
  local thread = threads.create(fn)
  return function(...) return unwrap(screen(coroutine.resume(thread, ...))) end
end

function globals.rawget(t, key)
  return rawget(tables.contents(t), key)
end

function globals.rawlen(t)
  return records[t] and records[t].length or rawlen(t)
end

function globals.rawset(t, key, value)
  if not records[t] and not handles.ids[t] then return rawset(t, key, value) end
  t[key] = value
  return t
end

function globals.getmetatable(value)
  if type(value) ~= "table" or handles.ids[value] then return nil end
  local record = records[value]
  if record then return record.__metatable or record.meta end
  local meta = getmetatable(value)
  return constants.owners[meta] or meta
end

local COLLECTOR = "a metatable cannot have __mode or __gc, as the collector's timing differs in "
  .. "each process"

-- Those in use that could still gain a __mode.
local open_metatables

local function note_metatable(meta)
  local record = records[meta]
  if record and record.id or handles.ids[meta] then
    faults.raise("a metatable cannot be an entity, or a table in `game` or `state`")
  end
  local data = tables.contents(meta)
  if rawget(data, "__mode") ~= nil or rawget(data, "__gc") ~= nil then faults.raise(COLLECTOR) end
  if not record then
    open_metatables = open_metatables or {}
    open_metatables[meta] = true
  end
  return data
end

function globals.setmetatable(t, meta)
  check.table(t, "what gets a metatable")
  if records[t] then
    faults.raise(records[t].id and "a table in `game` or `state` cannot have a metatable"
      or "cannot change the metatable of a library or a file-level table")
  end
  return setmetatable(t, type(meta) == "table" and note_metatable(meta) or meta)
end

-- The error for a metatable that was made weak after it was set, if there is one.
local function audit_metatables()
  local used = open_metatables
  if not used then return nil end
  open_metatables = nil
  for meta in next, used do
    local data = tables.contents(meta)
    if rawget(data, "__mode") ~= nil or rawget(data, "__gc") ~= nil then
      return faults.file .. ": " .. COLLECTOR
    end
  end
end

return { globals = globals, audit_metatables = audit_metatables }
