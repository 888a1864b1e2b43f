-- The order of the scenes' callbacks within a tick, and within a drawing.
local bindings = require "bindings"
local cutscenes = require "cutscenes"
local faults = require "faults"
local files = require "files"
local host = require "host"
local kernel = require "kernel"
local msgpack = require "msgpack"
local order_handling = require "order_handling"
local piloting = require "piloting"
local run = require "run"
local saves = require "saves"
local stack = require "stack"
local store = require "store"
local tables = require "tables"
local timers = require "timers"
local ui = require "ui"
local visits = require "visits"

local DT = 1 / host.game.ticks_per_second
local TRANSITIONS_MAX = 64
local call, enter = visits.call, visits.enter

-- api/scene.lua fills `api`. `globals` is where scripts find `game` and `state`.
local scenes = { order_for = stack.order_for, api = {}, globals = nil }
-- Whether the stack or the store has been replaced since the last tick, and since it was listed.
local is_unsettled, is_unlisted = true, true
-- The visits that run, from the bottom, and how many shapes were drawn by the end of each shown.
local running, drawn = {}, {}

function scenes.follow_store()
  is_unsettled, is_unlisted = true, true
end

function scenes.follow_stack(packed)
  if stack.exists then stack.follow(msgpack.decode(packed)) end
  scenes.follow_store()
end

local function list()
  if is_unlisted then visits.find(scenes.globals) end
  is_unlisted = false
  return visits.list
end

---The scene begins: set up `state`. It runs once for each visit, and never again for a load of a
---save, a rewind or a restart of a process.
---@param args table
---@api Scene.init(args)

---Follows `init` on the same tick: build the scene's part of the world. `unload` is its opposite.
---@param args table
---@api Scene.load(args)
local function begin(visit)
  enter(visit)
  visit.began_on = run.tick
  call("init", stack.copy(visit.entry.args or {}))
  call("load", stack.copy(visit.entry.args or {}))
end

---The scene ends with this tick. Its entities are still there.
---@api Scene.unload()
local function unload(visit)
  enter(visit)
  call("unload")
  if visit.level == 0 then timers.cancel() end
end

local function leave_level_0()
  local root, first = store.root, stack.entries[2]
  if root.scene and first and not first.pushed and (root.leaving or first.language == "lua") then
    unload(list()[1])
    root.scene, root.state, root.timers, root.timer_data = nil, nil, nil, nil
    root.leaving, root.cutscenes, is_unlisted = nil, nil, true
    store.collect_soon()
  end
end

local function forget_ended()
  local kept, on_stack = store.root.visits, {}
  for _, visit in ipairs(list()) do on_stack[visit.entry.number or 0] = true end
  for number in tables.pairs(kept or {}) do
    if not on_stack[number] then
      kept[number] = nil
      store.collect_soon()
    end
  end
end

-- The kernel keeps a scene from ending until its `unload` has run.
local function hold_end(visit)
  local holds = visit.callbacks.unload ~= nil and not visit.kept.unloaded
  if holds ~= visit.entry.holds_end then
    kernel.call("", "tw:hold_scene_end", { number = visit.entry.number, holds = holds })
  end
end

---Another scene has been pushed on this one.
---@api Scene.cover()

---This scene is on top again. `args` are those of `scene.pop`.
---@param args table
---@api Scene.uncover(args)
local function settle_visit(visit)
  if not visit.kept then
    visit.kept = store.add_visit(visit.entry.number, visit.name)
    begin(visit)
  end
  hold_end(visit)
  for _, told in ipairs(visit.entry.calls) do
    if told[1] == run.tick - 1 and not visit.kept.unloaded then
      enter(visit)
      call(told[2], told[2] == "uncover" and stack.copy(told[3]) or nil)
    end
  end
end

-- Brings the store into line with the stack. A second time, as after a restart, it does nothing.
local function settle()
  if not store.root then
    store.create(not stack.exists and host.game.scene or nil)
    is_unlisted = true
    if not stack.exists then begin(list()[1]) end
  end
  leave_level_0()
  forget_ended()
  running = {}
  for _, visit in ipairs(list()) do
    if visit.level > 0 then settle_visit(visit) end
    if visit.level >= stack.running and not visit.kept.unloaded then
      running[#running + 1] = visit
    end
  end
  is_unsettled = false
end

---For each event of the last tick except sounds. Those that a frozen scene had not read wait for
---it, and it never has those of the ticks between.
---@param name EventName
---@param data table
---@api Scene.on_event(name, data)
local function deliver(name, data)
  if saves.owns(name) then return end
  if timers.owns(name, data) then return timers.fire(data) end
  cutscenes.hear(name, data)
  if not bindings.deliver(call, name, data) then call("on_event", name, data) end
end

local function hear(visit, events)
  local entry, last = visit.entry, run.tick - 1
  if entry.began_at == last or entry.thawed_at == last then
    events = files.listens and kernel.inquire("scenes.heard", { level = visit.level }) or nil
  elseif events and running[2] then
    events = stack.copy(events)
  end
  enter(visit)
  saves.deliver(call)
  for index = 1, events and #events or 0 do deliver(events[index][1], events[index][2]) end
end

-- Calls the highest running scene that has the callback. Returns whether one had, and its results.
function scenes.offer(name, ...)
  for index = #running, 1, -1 do
    if running[index].callbacks[name] then
      enter(running[index])
      return true, call(name, ...)
    end
  end
  return false
end

local function unload_next()
  local waiting = {}
  for _, visit in ipairs(visits.list) do
    if visit.level > 0 and visit.callbacks.unload and not visit.kept.unloaded then
      waiting[visit.entry.number] = visit
    end
  end
  for _, number in ipairs(next(waiting) and stack.ending() or {}) do
    if waiting[number] then
      unload(waiting[number])
      waiting[number].kept.unloaded, is_unsettled = true, true
      kernel.call("", "tw:hold_scene_end", { number = number, holds = false })
      return true
    end
  end
end

-- With no stack, one scene takes another's place within the tick, and the entities stay.
local function change_in_place()
  for _ = 1, TRANSITIONS_MAX do
    local name, root = scenes.destination, store.root
    if not name then return end
    scenes.destination = nil
    unload(list()[1])
    root.scene, root.state = name, {}
    store.collect_soon()
    scenes.follow_store()
    begin(list()[1])
  end
  faults.raise("scenes passed the game on %d times in one tick", TRANSITIONS_MAX)
end

---Every tick while the scene runs, after its events. `dt` is 1/60.
---@param dt number
---@api Scene.update(dt)
function scenes.tick(events)
  scenes.destination = nil
  stack.begin_tick()
  saves.begin_tick(events)
  if is_unsettled then settle() end
  for index = 1, #running do hear(running[index], events) end
  order_handling.run(scenes.offer)
  for index = 1, #running do
    local visit = running[index]
    if visit ~= visits.current then enter(visit) end
    if visit.began_on ~= run.tick then bindings.before_update(call) end
    if visit.kept.cutscenes then cutscenes.advance() end
    call("update", DT)
    if visit.kept.cutscenes and host.game.takes_turns then timers.keep_ticking() end
  end
  if scenes.destination then change_in_place() end
  while stack.may_change() and unload_next() do end
end

-- Where a server shares no field of `game` or `state`, each pass on its client has an empty one.
local function stand_in(visit)
  local empty = { kept = { state = {} } }
  for key, value in next, visit do empty[key] = value end
  scenes.globals.game, is_unlisted = scenes.globals.game or {}, true
  return empty
end

---For each drawing, also while the scene is frozen or the run is paused. It may only read and draw.
---@api Scene.render()
function scenes.render()
  drawn = {}
  for _, visit in ipairs(list()) do
    if scenes.is_withheld then visit = stand_in(visit) end
    if visit.kept and visit.level >= stack.shown then
      enter(visit)
      run.frozen = visit.level < stack.running
      call("render")
      if visit.level > 0 then drawn[#drawn + 1] = { visit.name, ui.count() } end
    end
  end
end

---After each tick of a playtest, `synctest` or `soak`, while the scene runs. It may only read, and
---fails by `assert`, `error` or returning false.
---@api Scene.invariant()
function scenes.check()
  for _, visit in ipairs(list()) do
    if visit.kept and not visit.kept.unloaded and visit.level >= stack.running then
      enter(visit)
      if call("invariant") == false then error(visit.file .. ": `invariant` returned false", 0) end
    end
  end
end

-- Asks the highest running scene that has an autopilot.
function scenes.pilot()
  for index = #list(), 1, -1 do
    local visit = scenes.is_withheld and stand_in(visits.list[index]) or visits.list[index]
    local runs = visit.kept and not visit.kept.unloaded and visit.level >= stack.running
    if runs and visit.callbacks.autopilot then return piloting.ask(visit) end
  end
end

-- Packed: where each scene's shapes end, and whether a scene has yet to run its `init`.
function scenes.drawn()
  local is_arriving = false
  for _, visit in ipairs(list()) do is_arriving = is_arriving or not visit.kept end
  return msgpack.encode({ drawn, is_arriving and not scenes.is_withheld })
end

-- The names of the events that the scripts need, with spaces between.
function scenes.wanted()
  return (files.listens and "* " or "") .. saves.wanted()
end

return scenes
