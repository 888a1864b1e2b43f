-- Each Lua scene on the stack, with what the store keeps for this visit to it.
--
-- A visit is {scene, state, timers}, under its entry's number in the root's `visits`. In a world
-- from before the stack, the root is itself a visit, at level 0, until that scene is left.
local faults = require "faults"
local files = require "files"
local run = require "run"
local stack = require "stack"
local store = require "store"

-- `list` has {name, level, entry, file, callbacks, kept} for each, from the bottom. `kept` is the
-- visit in the store, or nil before `init`. `globals` is where scripts find `game` and `state`.
local visits = { list = {}, current = nil, globals = nil }

local function listed(name, level, entry, kept)
  local scene = files.scenes[name]
  if not scene then
    error(("the world is in the scene '%s', which the game does not have"):format(name), 0)
  end
  return {
    name = name, level = level, entry = entry, kept = kept, file = scene.file,
    callbacks = scene.callbacks, floor = stack.floor_of(level),
  }
end

function visits.find(globals)
  local root, list = store.root, {}
  if root and root.scene then list[1] = listed(root.scene, 0, stack.entries[1], root) end
  for index, entry in ipairs(stack.entries) do
    if entry.language == "lua" then
      local kept = root and root.visits and root.visits[entry.number]
      list[#list + 1] = listed(entry.name, index - 1, entry, kept)
    end
  end
  visits.list, visits.current, visits.globals = list, nil, globals
  globals.game, globals.state = root and root.game, nil
end

---What lasts the whole run. It is part of the world, so it is saved, rewound and replayed.
---@type table
---@api game

---As `game`, but the scene's own: it is new and empty at each visit.
---@type table
---@api state

-- The calls that follow are this scene's: its `state`, its view of the world, and its orders.
function visits.enter(visit)
  visits.current, visits.globals.state, faults.file = visit, visit.kept.state, visit.file
  run.scene = visit.name
  if run.phase == "tick" then
    run.floor = visit.floor
    stack.act_as(visit.level)
  else
    run.floor = stack.shown
  end
end

-- For a trace: from now on, `note` is told when each callback began, as it ends.
function visits.time_with(now, note)
  local function invoke(callback, ...) return callback(...) end
  local function ended(began, file, name, ...)
    note(began, file, name)
    return ...
  end
  function visits.timed(name, callback, ...)
    return ended(now(), faults.file, name, invoke(callback, ...))
  end
end

function visits.call(name, ...)
  local callback = visits.current.callbacks[name]
  if callback then
    faults.callback = name
    if visits.timed then return visits.timed(name, callback, ...) end
    -- A tail call, so that the stack does not name the function after this local.
    return callback(...)
  end
end

return visits
