-- What the request in hand may do, and the orders that it has given so far.
local faults = require "faults"
local host = require "host"

local getinfo = debug.getinfo

-- `places` has the file and line that gave each order of the last tick.
local run = { phase = "load", tick = 0, orders = {}, places = {} }

local LEVELS_MAX = 24
local NOT_YET = "while a file loads, as there is no world yet. Do it in init() or update()."

function run.need_world(action)
  if run.phase == "load" then faults.raise("cannot %s %s", action, NOT_YET) end
end

-- The callback in hand outside a tick, for errors.
function run.reader()
  if faults.callback == "render" then return "render(), which only reads and draws" end
  return faults.callback .. "(), which only reads"
end

function run.need_tick(action)
  if run.phase == "tick" then return end
  run.need_world(action)
  faults.raise("cannot %s in %s. Do it in update().", action, run.reader())
end

-- A function's file if it is the game's, and otherwise false.
local files = setmetatable({}, { __mode = "k" })

-- The innermost line of the game's that is running.
function run.place()
  for level = 3, LEVELS_MAX do
    local info = getinfo(level, "fl")
    if not info then break end
    local file = files[info.func]
    if file == nil then
      file = faults.file_of(getinfo(level, "S")) or false
      files[info.func] = file
    end
    if file then return file .. ":" .. info.currentline end
  end
  return faults.file
end

-- `order` is its msgpack, or a function that gives that once the tick's callbacks are over.
function run.give(order)
  local count = #run.orders
  -- The last place is kept for the tables.
  if count + 1 >= host.orders_max then
    faults.raise("a tick can give at most %d orders", host.orders_max - 1)
  end
  run.orders[count + 1], run.places[count + 1] = order, run.place()
end

return run
