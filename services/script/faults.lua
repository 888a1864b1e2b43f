-- Errors that name the game's own line, and those that no script may catch.
local host = require "host"

local getinfo, sethook, format = debug.getinfo, debug.sethook, string.format
local create, resume, yield = coroutine.create, coroutine.resume, coroutine.yield

local faults = {}

local HOOK_INSTRUCTIONS = 2000
local LEVELS_MAX, FRAMES_MAX = 200, 16
local OUT_OF_MEMORY = "not enough memory"
-- Given up after an error, so that there is memory to describe it.
local RESERVE_BYTES = 256 * 1024

-- The callback in hand, for errors that leave no frame of the game's on the stack.
faults.file, faults.callback = "?", "?"

local fatal, hooked, clock_started

-- The file of a game's function. The engine's own chunks are named with "=" instead.
function faults.file_of(info)
  return info.source:match("^@(.*)")
end

local function frames(thread, count)
  local found = {}
  for level = 0, LEVELS_MAX do
    local info = getinfo(thread, level, "Sln")
    if not info or #found == count then break end
    local file = faults.file_of(info)
    if file then
      found[#found + 1] = { place = file .. ":" .. info.currentline, info = info }
    end
  end
  return found
end

local function place(thread)
  local frame = frames(thread, 1)[1]
  return frame and frame.place or faults.file
end

local function stack(thread)
  local lines = { "\nLua stack, innermost first:" }
  for _, frame in ipairs(frames(thread, FRAMES_MAX)) do
    local info = frame.info
    local name = info.what == "main" and "the file's body"
      or info.name and format("function '%s'", info.name)
      or format("the function at line %d", info.linedefined)
    lines[#lines + 1] = format("  %s: in %s", frame.place, name)
  end
  lines[#lines + 1] = format("  called as %s of %s", faults.callback, faults.file)
  return table.concat(lines, "\n")
end

function faults.raise(message, ...)
  error(place(coroutine.running()) .. ": " .. format(message, ...), 0)
end

-- Whether `problem` must end the request: a spent budget, or an exception of Python's.
function faults.is_fatal(problem)
  if not fatal and (problem == OUT_OF_MEMORY or type(problem) == "userdata") then
    fatal = problem
  end
  return fatal ~= nil
end

-- Passes on the results of a protected call, unless what it caught is fatal.
function faults.screen(ok, ...)
  if fatal or not ok and faults.is_fatal((...)) then error(fatal, 0) end
  return ok, ...
end

local function hook()
  if not fatal and host.overdue(clock_started) then
    fatal = place(coroutine.running()) .. ": " .. host.out_of_time
  end
  clock_started = true
  if fatal then error(fatal, 0) end
end

-- A hook belongs to one coroutine, so each new one needs its own.
function faults.watch(thread)
  if hooked then sethook(thread, hook, "", HOOK_INSTRUCTIONS) end
  return thread
end

function faults.unwatch()
  if hooked then sethook() end
  hooked = false
end

local function text_of(problem)
  if problem == OUT_OF_MEMORY then return host.out_of_memory end
  if type(problem) == "string" or type(problem) == "number" then
    return (tostring(problem):gsub("^engine/[%w_/]+:%d+: ", ""))
  end
  local meta = debug.getmetatable(problem)
  if meta and rawget(meta, "__tostring") then
    local ok, text = resume(faults.watch(create(tostring)), problem)
    if ok then return text end
  end
  return format("error() was called with a %s value", type(problem))
end

local function describe(thread, problem)
  if type(problem) == "userdata" then return problem end
  local message = text_of(problem)
  if not message:find("^[^\n]-%.lua:") then message = place(thread) .. ": " .. message end
  return message .. stack(thread)
end

-- All work runs in one coroutine, which keeps its stack after any error. A memory error would
-- skip the handler of an xpcall.
local worker
local DONE = {}

local function work_on(work, ...)
  return work_on(yield(DONE, work(...)))
end

local function conclude(ok, result, ...)
  if result == DONE then return nil, ... end
  local thread = worker
  worker, faults.reserve = nil, nil
  collectgarbage()
  return describe(thread, fatal or ok and "attempt to yield from outside a coroutine" or result)
end

-- Calls `work`, and returns nil and its results, or else a message or Python's own exception.
function faults.attempt(with_hook, work, ...)
  if not worker then
    collectgarbage()
    worker, faults.reserve = create(work_on), (" "):rep(RESERVE_BYTES)
  elseif hooked then
    sethook(worker)
  end
  fatal, hooked, clock_started = nil, with_hook, false
  return conclude(resume(faults.watch(worker), work, ...))
end

return faults
