-- The current scene, and the order of its callbacks within a tick.
local bindings = require "bindings"
local check = require "check"
local faults = require "faults"
local files = require "files"
local host = require "host"
local run = require "run"
local store = require "store"
local timers = require "timers"

local DT = 1 / host.game.ticks_per_second
local TRANSITIONS_MAX = 64

-- `globals` is where scripts find `game` and `state`.
local scenes = { api = {}, globals = nil }
local current, destination

function scenes.api.transition(name)
  run.need_tick("change scene")
  check.known(files.scenes, name, "scene")
  destination = name
end

-- Takes up the scene and the tables that the store names.
function scenes.follow_store()
  local root, globals = store.root, scenes.globals
  current = root and files.scenes[root.scene]
  if root and not current then
    error(("the world is in the scene '%s', which the game does not have"):format(root.scene), 0)
  end
  globals.game, globals.state = root and root.game, root and root.state
  if current then faults.file = current.file end
end

local function call(name, ...)
  local callback = current.callbacks[name]
  if callback then
    faults.callback = name
    -- A tail call, so that the stack does not name the function after this local.
    return callback(...)
  end
end

local function begin()
  store.create({ scene = host.game.scene, game = {}, state = {}, timers = {}, next_timer = 1 })
  scenes.follow_store()
  call("init")
end

local function deliver(name, data)
  if bindings.deliver(call, name, data) then return end
  if not timers.owns(name, data) then return call("on_event", name, data) end
  local timer = timers.fire(data)
  if timer then call("on_timer", timer) end
end

local function change_scene()
  local name = destination
  destination = nil
  call("unload")
  timers.cancel()
  store.root.scene, store.root.state = name, {}
  store.collect_soon()
  scenes.follow_store()
  call("init")
end

-- `events` is a list of {name, data}, or nil.
function scenes.tick(events)
  destination = nil
  if not current then begin() end
  if events then
    for _, event in ipairs(events) do deliver(event[1], event[2]) end
  end
  call("update", DT)
  for _ = 1, TRANSITIONS_MAX do
    if not destination then return end
    change_scene()
  end
  faults.raise("scenes passed the game on %d times in one tick", TRANSITIONS_MAX)
end

function scenes.render()
  if current then call("render") end
end

return scenes
