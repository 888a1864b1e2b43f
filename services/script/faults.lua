-- Errors that name the game's own line, and those that no script may catch.
local host = require "host"
local locale = require "locale"

local getinfo, sethook, format = debug.getinfo, debug.sethook, string.format
local match, time = string.match, os.time
local create, resume, yield = coroutine.create, coroutine.resume, coroutine.yield

local faults = {}

-- Python is asked the time at every tenth hook, or sooner if the instructions were slow ones.
local HOOK_INSTRUCTIONS, HOOKS_PER_ASKING = 250, 10
local LEVELS_MAX, FRAMES_MAX, RUNAWAY_DEPTH = 1000, 16, 100000
local OUT_OF_MEMORY = "not enough memory"
-- Given up after an error, so that there is memory to describe it.
local RESERVE_BYTES = 256 * 1024

-- The callback in hand, for errors that leave no frame of the game's on the stack.
faults.file, faults.callback = "?", "?"

-- `hint(message, place)` is set by files.lua, as hints.lua needs modules that need this one.
faults.hint = nil

faults.OUT_OF_MEMORY = OUT_OF_MEMORY
-- By type, the name of the last operand of `..` that was no string or number.
faults.operands = {}

local fatal, hooked, clock_started, hooks, second
-- The error that last came out of a coroutine, and the frames that it left there.
local escaped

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
  local frame = frames(thread, 1)[1] or frames(coroutine.running(), 1)[1]
  -- `late_place` is set for a check that is made once the callbacks are over.
  return frame and frame.place or faults.late_place or faults.file
end

local function frames_behind(thread, problem)
  local inner = escaped and rawequal(escaped.problem, problem) and escaped.frames or {}
  local outer = frames(thread, FRAMES_MAX - #inner)
  return table.move(outer, 1, #outer, #inner + 1, inner)
end

-- Keeps the stack of a coroutine that `problem` ended, in case nothing catches it.
function faults.note_escape(thread, problem)
  escaped = { problem = problem, frames = frames_behind(thread, problem) }
end

local function stack(found)
  local lines = { "\nLua stack, innermost first:" }
  for _, frame in ipairs(found) do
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

-- Raises again what the engine caught from Lua's library, now with the script's line.
function faults.pass_on(problem)
  local thread = coroutine.running()
  problem = faults.explain(problem, thread, 0)
  error(fatal or place(thread) .. ": " .. problem, 0)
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

local TOO_DEEP = "stack overflow. Does a function call itself without end?"

-- `problem` as a script should see it. The function that raised it is at `level` of `thread`.
function faults.explain(problem, thread, level)
  if faults.is_fatal(problem) or type(problem) ~= "string" then return problem end
  if problem:sub(-14) == "stack overflow" or problem == "error in error handling" then
    -- The depth at which it comes is not the same with the hook, or with a cold cache.
    local raiser = getinfo(thread, level, "f")
    if not raiser or raiser.func ~= error and raiser.func ~= assert then
      fatal = place(thread) .. ": " .. TOO_DEEP
      return fatal
    end
  end
  local operand = faults.operands[match(problem, "attempt to concatenate a (%a+) value$")]
  if operand then problem = problem .. " (" .. operand .. ")" end
  local rest = match(problem, "^engine/[%w_/]+:%d+: (.*)")
  return rest and place(thread) .. ": " .. rest or problem
end

local function hook()
  hooks = hooks + 1
  if not fatal and (hooks % HOOKS_PER_ASKING == 0 or hooks > 1 and time() ~= second) then
    if host.overdue(clock_started) then
      fatal = place(coroutine.running()) .. ": " .. host.out_of_time
    end
    clock_started = true
  end
  second = time()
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
    return problem ~= problem and "nan" or tostring(problem)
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
  -- Endless recursion may fill the memory before it fills the stack.
  local is_too_deep = problem == OUT_OF_MEMORY and getinfo(thread, RUNAWAY_DEPTH, "l")
  local message = is_too_deep and TOO_DEEP or text_of(problem)
  local found = frames_behind(thread, problem)
  if not match(message, "^[^\n]-%.lua:") then
    message = (found[1] and found[1].place or faults.file) .. ": " .. message
  end
  local hint = found[1] and problem ~= OUT_OF_MEMORY and faults.hint(message, found[1].place)
  return message .. (hint and "\n" .. hint or "") .. stack(found)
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
  if ok then result = "attempt to yield from outside a coroutine" end
  result = faults.explain(result, thread, 0)
  return describe(thread, fatal or result)
end

-- Calls `work`, and returns nil and its results, or else a message or Python's own exception.
function faults.attempt(with_hook, work, ...)
  if not worker then
    collectgarbage()
    worker, faults.reserve = create(work_on), (" "):rep(RESERVE_BYTES)
  elseif hooked then
    sethook(worker)
  end
  fatal, escaped, hooked, clock_started, hooks = nil, nil, with_hook, false, 0
  return locale.leave(locale.enter(), conclude(resume(faults.watch(worker), work, ...)))
end

return faults
