-- What Python calls. Each entry returns a problem (nil if all went well), then its results.
local host = require "host"
local msgpack = require "msgpack"

host.game = msgpack.decode(host.packed_game)

local bindings = require "bindings"
local constants = require "constants"
local entities = require "entities"
local faults = require "faults"
local files = require "files"
local input = require "input"
local library = require "library"
local maths = require "maths"
local memory = require "memory"
local run = require "run"
local scenes = require "scenes"
local spawning = require "spawning"
local store = require "store"
local ui = require "ui"
local visits = require "visits"
local world = require "world"

local globals = library.globals
globals.world, globals.input, globals.ui = world.api, input.api, ui.api
globals.scene, globals.timer = scenes.api, require("timers").api
bindings.install(globals)
scenes.globals = files.furnish(globals)

local main = {}

local function conclude(problem, ...)
  local changed_local, weak_table = constants.restore(), library.audit_metatables()
  return problem or changed_local or weak_table, ...
end

local function serve(phase, tick, hooked, work, ...)
  run.phase, run.tick = phase, tick
  if run.orders[1] then run.orders = {} end
  world.reset()
  input.reset()
  maths.reset()
  bindings.reset()
  return conclude(faults.attempt(hooked, work, ...))
end

local function pack_orders()
  local orders = run.orders
  if not orders[1] then return nil end
  for index, order in ipairs(orders) do
    if type(order) == "function" then orders[index] = order() end
  end
  return msgpack.list(orders)
end

local function pack_tables()
  local written = store.flush()
  if not written then return nil end
  return msgpack.numbered_bytes(written)
end

local function tick(events)
  scenes.tick(events and msgpack.decode(events))
  bindings.finish()
  -- The script has had its turn, and the hook would only slow the packing.
  faults.unwatch()
  entities.finish()
  return pack_orders(), pack_tables(), spawning.ids_used, maths.draws_used
end

function main.tick(number, hooked, events)
  return serve("tick", number, hooked, tick, events)
end

local function render()
  scenes.render()
  entities.finish()
end

-- Nobody asks for a drawing twice, so a runaway here has to be caught the first time.
function main.draw(number, ...)
  return ui.finish(serve("render", number, true, ui.record, render, ...))
end

local function check()
  scenes.check()
  entities.finish()
end

function main.check(number, ...)
  return ui.finish(serve("render", number, true, ui.record, check, ...))
end

local function pilot()
  scenes.pilot()
  entities.finish()
end

function main.pilot(number, ...)
  return ui.finish(serve("render", number, true, ui.record, pilot, ...))
end

function main.attach(call)
  return nil, memory.attach(call)
end

function main.trace(now, note)
  visits.time_with(now, note)
end

function main.place(index)
  return nil, run.places[index]
end

function main.compile(file, source)
  return nil, files.compile(file, source)
end

local function load_files()
  files.execute_all()
  return files.find_scenes(), scenes.wanted(), files.checks, files.pilots
end

-- Gives what is wrong with a scene, the names of the events that are wanted, and whether there are
-- invariants and an autopilot.
function main.load()
  return serve("load", 0, true, load_files)
end

local function patch(keyframe, packed, last)
  if keyframe then store.clear() end
  for _, entry in ipairs(msgpack.decode(packed)) do store.patch(entry[1], entry[2]) end
  if last then
    store.settle()
    scenes.follow_store()
  end
end

-- Takes one batch of {id, bytes}. Only the first of a keyframe's batches has `keyframe` set.
function main.patch(keyframe, packed, last)
  faults.file, faults.callback = "game and state", "the reading"
  return faults.attempt(false, patch, keyframe, packed, last)
end

function main.follow_stack(packed)
  return nil, scenes.follow_stack(packed)
end

-- Before `draw`: whether the world is a client's, which has none of the store.
function main.withhold(is_withheld)
  scenes.is_withheld = is_withheld
end

-- After `draw`.
function main.drawn()
  return nil, scenes.drawn()
end

return main
