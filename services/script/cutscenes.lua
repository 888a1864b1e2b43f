-- Playing cutscenes. Their steps are constants, and only the progress is in the store.
--
-- A scene's `cutscenes` lists those that play, each a track with `name` and `data`. A track is
-- {at, ticks, began, heard, branches}: its step, the ticks waited there, the tick that the step
-- began on, whether its event has come, and a track for each list of a `parallel`.
local faults = require "faults"
local host = require "host"
local input = require "input"
local run = require "run"
local tables = require "tables"
local visits = require "visits"

local RATE = host.game.ticks_per_second

-- `defined` maps a name to its checked steps.
local cutscenes = { defined = {} }
local NONE = {}

local function steps_of(playing)
  return cutscenes.defined[playing.name] or NONE
end

local function invoke(playing, fn, ...)
  faults.callback = "the cutscene " .. playing.name
  return fn(...)
end

local function start_tween(playing, step, seconds)
  local target, path, to, _, ease = table.unpack(step.tween, 1, 5)
  local entity = playing.data[target]
  if type(target) == "function" then entity = invoke(playing, target, playing.data) end
  if type(entity) ~= "table" then
    faults.raise("%s: the cutscene's data has no entity for this tween", step.place)
  end
  if not entity:alive() then return end
  entity:tween(path, to, seconds, ease)
  -- Even a tween of no time lands only as the tick ends, and the next step may look before then.
  local component, field = path:match("^([%w_]+)%.([%w_]+)$")
  if playing.skipped and field and math.type(entity:get(component)[field]) == "float" then
    entity:set(component, { [field] = to })
  end
end

local proceed

local function begin_step(playing, track, step)
  track.ticks, track.began, track.heard, track.branches = 0, run.tick, nil, nil
  if step.run then invoke(playing, step.run, playing.data) end
  if playing.over then return end
  if step.tween then start_tween(playing, step, playing.skipped and 0 or step.tween[4]) end
  if step.parallel then
    track.branches = {}
    for index, steps in ipairs(step.parallel) do
      track.branches[index] = { at = 0 }
      proceed(playing, track.branches[index], steps)
    end
  end
end

-- Calls `visit(track, steps)` for each branch. A save may be from before the steps were edited.
local function each_branch(track, step, visit)
  for index, steps in ipairs(step.parallel or NONE) do
    local branch = track.branches and track.branches[index]
    if branch then visit(branch, steps) end
  end
end

local function is_done(playing, track, step)
  if playing.skipped or not step.waits then return true end
  if step.parallel then
    local all = true
    each_branch(track, step, function(branch, steps) all = all and branch.at > #steps end)
    return all
  end
  -- Or the press that ended one line would end the next.
  if track.began == run.tick then return false end
  return track.heard or step.ticks and track.ticks >= step.ticks
    or step.key and input.api:is_pressed(step.key, step.player)
    or step.wait_until and invoke(playing, step.wait_until, playing.data)
end

-- Goes on until a step has to wait.
function proceed(playing, track, steps)
  while not playing.over and track.at <= #steps do
    local step = steps[track.at]
    if step then
      each_branch(track, step, function(branch, inner) proceed(playing, branch, inner) end)
      if playing.over or not is_done(playing, track, step) then return end
      local is_moving = step.tween and track.ticks < step.ticks and not track.hurried
      if playing.skipped and is_moving then start_tween(playing, step, 0) end
    end
    track.at = track.at + 1
    if steps[track.at] then
      begin_step(playing, track, steps[track.at])
      track.hurried = playing.skipped
    end
  end
end

-- Calls `visit(track, step)` for each step that is being waited on, outermost first.
local function each_waiting(track, steps, visit)
  local step = steps[track.at]
  if not step then return end
  visit(track, step)
  each_branch(track, step, function(branch, inner) each_waiting(branch, inner, visit) end)
end

-- Those of the calling scene, or the one of that name, as a list that stays as it is.
function cutscenes.find(name)
  local found = {}
  for _, playing in tables.pairs(visits.current.kept.cutscenes or NONE) do
    if name == nil or playing.name == name then found[#found + 1] = playing end
  end
  return found
end

function cutscenes.stop(playing)
  local kept, others = visits.current.kept, {}
  playing.over = true
  for _, other in ipairs(cutscenes.find()) do
    if not other.over then others[#others + 1] = other end
  end
  kept.cutscenes = others[1] and others or nil
end

-- A step's own function may skip its cutscene, which then goes on from the loop that called it.
function cutscenes.resume(playing)
  if playing.busy or playing.over then return end
  local steps, outer = steps_of(playing), faults.callback
  playing.busy = true
  local _ <close> = setmetatable({}, { __close = function() playing.busy = nil end })
  proceed(playing, playing, steps)
  if playing.skipped then proceed(playing, playing, steps) end
  faults.callback = outer
  if playing.at > #steps then cutscenes.stop(playing) end
end

function cutscenes.play(name, data)
  for _, playing in ipairs(cutscenes.find(name)) do cutscenes.stop(playing) end
  local kept = visits.current.kept
  kept.cutscenes = kept.cutscenes or {}
  local list = kept.cutscenes
  list[#list + 1] = { name = name, data = data, at = 0 }
  cutscenes.resume(list[#list])
end

function cutscenes.hear(name, data)
  if not visits.current.kept.cutscenes then return end
  for _, playing in ipairs(cutscenes.find()) do
    each_waiting(playing, steps_of(playing), function(track, step)
      if step.event == name and track.began ~= run.tick and not track.heard then
        track.heard = (not step.where or invoke(playing, step.where, data, playing.data)) and true
          or nil
      end
    end)
  end
end

function cutscenes.advance()
  for _, playing in ipairs(cutscenes.find()) do
    each_waiting(playing, steps_of(playing), function(track)
      if track.began ~= run.tick then track.ticks = track.ticks + 1 end
    end)
    cutscenes.resume(playing)
  end
end

-- The `show` of the innermost waiting step that has one, and the seconds that it has waited.
function cutscenes.showing(name)
  local shown, seconds
  for _, playing in ipairs(cutscenes.find(name)) do
    each_waiting(playing, steps_of(playing), function(track, step)
      if step.show ~= nil then shown, seconds = step.show, track.ticks / RATE end
    end)
  end
  return shown, seconds
end

return cutscenes
