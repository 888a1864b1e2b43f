-- The part of Lua's standard library that scripts get, made the same in every process.
local check = require "check"
local constants = require "constants"
local faults = require "faults"
local handles = require "handles"
local host = require "host"
local lists = require "lists"
local maths = require "maths"
local store = require "store"
local strings = require "strings"
local named = require "named"
local tables = require "tables"

local records, screen = tables.records, faults.screen

local function pick(from, names)
  local picked = {}
  for name in names:gmatch("%S+") do picked[name] = from[name] end
  return picked
end

local globals = pick(_G, "_VERSION assert error ipairs rawequal select tonumber type")
globals.pairs, globals.next, globals.math = tables.pairs, tables.next, maths.api
globals.utf8 = pick(utf8, "char charpattern codepoint codes len offset")
globals.string = strings.api
globals.table = pick(lists, "concat insert move pack remove sort unpack")

local to_text = strings.to_text

globals.tostring = to_text

function globals.print(...)
  local parts = table.pack(...)
  for index = 1, parts.n do parts[index] = to_text(parts[index]) end
  host.print(table.concat(parts, "\t"))
end

local function explain(problem)
  return (faults.explain(problem, coroutine.running(), 3))
end

function globals.pcall(fn, ...)
  return screen(xpcall(fn, explain, ...))
end

function globals.xpcall(fn, handler, ...)
  if type(handler) ~= "function" then check.refuse(handler, "xpcall's handler", "a function") end
  return screen(xpcall(fn, function(problem)
    problem = faults.explain(problem, coroutine.running(), 3)
    -- After the hook's own error a handler would run with no hook.
    if faults.is_fatal(problem) then return problem end
    return handler(problem)
  end, ...))
end

local threads = pick(coroutine, "isyieldable running status yield")
globals.coroutine = threads

local function explained(thread, ok, ...)
  if ok then return screen(ok, ...) end
  return screen(ok, (faults.explain(..., thread, 0)))
end

function threads.create(fn) return faults.watch(coroutine.create(fn)) end
function threads.resume(thread, ...) return explained(thread, coroutine.resume(thread, ...)) end
function threads.close(thread) return explained(thread, coroutine.close(thread)) end

local function unwrap(thread, ok, ...)
  if ok then return ... end
  faults.note_escape(thread, ...)
  if coroutine.status(thread) == "dead" then screen(coroutine.close(thread)) end
  error(..., 0)
end

function threads.wrap(fn)
  local thread = threads.create(fn)
  return function(...) return unwrap(thread, threads.resume(thread, ...)) end
end

function globals.rawget(t, key)
  return rawget(tables.contents(t), key)
end

function globals.rawlen(t)
  return type(t) == "table" and tables.raw_length(t) or rawlen(t)
end

function globals.rawset(t, key, value)
  if not (records[t] or handles.ids[t] or named.keys[t]) then return rawset(t, key, value) end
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
    if records[t].id then return store.set_class(t, meta) end
    faults.raise("cannot change the metatable of a library or a file-level table")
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
