-- Errors that name the game's own line, and those that no script may catch.
local host = require "host"

local getinfo, sethook, format = debug.getinfo, debug.sethook, string.format

local faults = {}

local HOOK_INSTRUCTIONS = 2000
local LEVELS_MAX, FRAMES_MAX = 200, 16
local OUT_OF_MEMORY = "not enough memory"

-- The callback in hand, for errors that leave no frame of the game's on the stack.
faults.file, faults.callback = "?", "?"

local fatal, hooked, clock_started

-- The file of a game's function. The engine's own chunks are named with "=" instead.
function faults.file_of(info)
  return info.source:match("^@(.*)")
end

local function frames(count)
  local found = {}
  for level = 2, LEVELS_MAX do
    local info = getinfo(level, "Sln")
    if not info or #found == count then break end
    local file = faults.file_of(info)
    if file then
      found[#found + 1] = { place = file .. ":" .. info.currentline, info = info }
    end
  end
  return found
end

local function place()
  local frame = frames(1)[1]
  return frame and frame.place or faults.file
end

local function stack()
  local lines = { "\nLua stack, innermost first:" }
  for _, frame in ipairs(frames(FRAMES_MAX)) do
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
  error(place() .. ": " .. format(message, ...), 0)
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

-- The message handler of every request.
function faults.describe(problem)
  if faults.is_fatal(problem) then return fatal end
  if type(problem) ~= "string" and type(problem) ~= "number" then
    local meta = debug.getmetatable(problem)
    problem = meta and rawget(meta, "__tostring") and tostring(problem)
      or format("error() was called with a %s value", type(problem))
  end
  local message = tostring(problem):gsub("^engine/%w+:%d+: ", "")
  if not message:find("^[^\n]-%.lua:") then message = place() .. ": " .. message end
  return message .. stack()
end

-- What Python should raise for a request that ended with `problem`.
function faults.outcome(problem)
  problem = fatal or problem
  if problem ~= OUT_OF_MEMORY then return problem end
  collectgarbage()
  return format("%s: %s: %s", faults.file, faults.callback, host.out_of_memory)
end

local function hook()
  if not fatal and host.overdue(clock_started) then
    fatal = format("%s: %s%s", place(), host.out_of_time, stack())
  end
  clock_started = true
  if fatal then error(fatal, 0) end
end

function faults.begin(with_hook)
  fatal, hooked, clock_started = nil, with_hook, false
  if with_hook then sethook(hook, "", HOOK_INSTRUCTIONS) end
end

function faults.finish()
  if hooked then sethook() end
  hooked = false
end

-- A hook belongs to one coroutine, so each new one needs its own.
function faults.watch(thread)
  if hooked then sethook(thread, hook, "", HOOK_INSTRUCTIONS) end
  return thread
end

return faults
