-- `cutscene`: lists of steps, checked as their file loads.
local check = require "check"
local constants = require "constants"
local cutscenes = require "cutscenes"
local faults = require "faults"
local files = require "files"
local host = require "host"
local run = require "run"
local tables = require "tables"
local timers = require "timers"

local NESTING_MAX = 16

---A step does `run`, then waits for the first of the things that it names. A function alone is a
---step with only `run`. The functions are given the cutscene's data.
---@class CutsceneStep
---@field run? fun(data: table)
---@field wait? number Seconds
---@field wait_until? fun(data: table): any
---@field event? EventName
---@field where? fun(event: table, data: table): any Which of those events
---@field key? ControlName A press of this button
---@field player? integer Whose `key`
---@field tween? table An entity, by its key in the data or a function, then the path, value, seconds and easing
---@field parallel? (CutsceneStep|function)[][] Lists of steps, which must all end
---@field show? any What `cutscene.showing` gives meanwhile
local KINDS = {
  run = "function", wait = "number", wait_until = "function", event = "string",
  where = "function", key = "string", player = "number", tween = "table", parallel = "table",
  show = "any",
}

local function list_of(given, what)
  local data, count = check.table(given, what), 0
  for _ in next, data do count = count + 1 end
  if count ~= tables.border(data) then faults.raise("%s must be a list with no holes", what) end
  return data
end

local checked_steps

local function checked_step(given, place, depth)
  if type(given) == "function" then return { run = given, place = place } end
  local step = { place = place }
  for key, value in tables.pairs(check.table(given, place)) do
    local kind = check.known(KINDS, key, "part of " .. place)
    if kind ~= "any" and type(value) ~= kind then
      check.refuse(value, ("%s: `%s`"):format(place, key), "a " .. kind)
    end
    step[key] = value
  end
  if step.key then check.known(host.game.controls, step.key, "control") end
  if step.where and not step.event then faults.raise("%s: `where` needs an `event`", place) end
  if step.wait then step.ticks = timers.ticks(step.wait, place .. ": `wait`") end
  if step.tween then
    local ticks = timers.ticks(step.tween[4], place .. ": the tween's seconds")
    step.ticks = math.min(step.ticks or ticks, ticks)
  end
  step.waits = step.ticks or step.wait_until or step.event or step.key
  if step.parallel then
    if step.waits then faults.raise("%s: `parallel` waits only for its own lists", place) end
    step.parallel, step.waits = {}, true
    for index, steps in ipairs(list_of(given.parallel, place .. ": `parallel`")) do
      step.parallel[index] = checked_steps(steps, ("%s, list %d"):format(place, index), depth + 1)
    end
  end
  if step.show ~= nil and not step.waits then
    faults.raise("%s would never be shown. Give it something to wait for.", place)
  end
  return step
end

function checked_steps(given, place, depth)
  if depth > NESTING_MAX then faults.raise("`parallel` nests %d deep at most", NESTING_MAX) end
  local steps = {}
  for index, step in ipairs(list_of(given, place)) do
    steps[index] = checked_step(step, ("%s, step %d"):format(place, index), depth)
  end
  return steps
end

local cutscene = {}

---Names a list of steps. Call it at the top level of a file. It returns the name.
---@param name string
---@param steps (CutsceneStep|fun(data: table))[]
---@return string
---@api cutscene.define(name, steps)
function cutscene.define(name, steps)
  if run.phase ~= "load" then
    faults.raise("define a cutscene at the top level of a file, so that a save can find it again")
  end
  if cutscenes.defined[check.name(name, "a cutscene's name")] then
    faults.raise("two cutscenes are named '%s'. Rename one.", name)
  end
  cutscenes.defined[name] = checked_steps(steps, ("the cutscene '%s'"):format(name), 1)
  files.listens = true
  constants.hold(steps, name)
  return name
end

local function named(name)
  if name ~= nil then check.known(cutscenes.defined, name, "cutscene") end
  return name
end

---Starts a cutscene in this scene, or starts it again. It runs at once up to its first wait.
---@param name string
---@param data? table Kept in the world, as `state` is
---@api cutscene.play(name, data)
function cutscene.play(name, data)
  run.need_tick("play a cutscene")
  if data ~= nil then check.table(data, "a cutscene's data") end
  cutscenes.play(named(check.name(name, "a cutscene's name")), data or {})
end

---Runs the rest of that cutscene, or of all this scene's, now: every function, and no wait.
---@param name? string
---@api cutscene.skip(name)
function cutscene.skip(name)
  run.need_tick("skip a cutscene")
  for _, playing in ipairs(cutscenes.find(named(name))) do
    playing.skipped = true
    cutscenes.resume(playing)
  end
end

---Ends that cutscene, or all this scene's, and runs nothing more of it.
---@param name? string
---@api cutscene.stop(name)
function cutscene.stop(name)
  run.need_tick("stop a cutscene")
  for _, playing in ipairs(cutscenes.find(named(name))) do cutscenes.stop(playing) end
end

---Whether that cutscene, or any, is playing in this scene.
---@param name? string
---@return boolean
---@api cutscene.playing(name)
function cutscene.playing(name)
  run.need_world("ask about cutscenes")
  return cutscenes.find(named(name))[1] ~= nil
end

---The `show` of the step that is waiting, and for how long it has. It is for `render`.
---@param name? string
---@return any shown
---@return number? seconds
---@api cutscene.showing(name)
function cutscene.showing(name)
  run.need_world("ask about cutscenes")
  return cutscenes.showing(named(name))
end

return { globals = { cutscene = cutscene } }
