-- Garbage is collected when the engine says: a step before each request, and all of it after a
-- change of scene. Lua also collects at the memory cap whatever is set here, and nothing here gives
-- a script an answer, so the schedule changes only how long a tick takes.
local host = require "host"

local collectgarbage = collectgarbage

local collector = { BUDGET_KB_MAX = host.memory_kb_max, budget_kb = 64, is_paused = false }

-- With these, each of Lua's steps sweeps some 2,500 objects, which pays for 16 KB of new ones.
local STEP_KB, STEP_MULTIPLIER, STEP_SIZE_LOG_2 = 16, 4, 13
-- A cycle begins when the heap has grown by half, and by at least this.
local GROWTH_KB_MIN = 1024

-- The heap after the last cycle, and after the last scheduled step.
local live_kb, seen_kb = 0, 0
local in_cycle, wants_all = false, true

collectgarbage("incremental", 0, STEP_MULTIPLIER, STEP_SIZE_LOG_2)
collectgarbage("stop")

function collector.collect()
  collectgarbage()
  live_kb, in_cycle = collectgarbage("count"), false
end

function collector.step(kb)
  in_cycle = true
  for _ = 1, kb, STEP_KB do
    if collectgarbage("step", 0) then
      live_kb, in_cycle = collectgarbage("count"), false
      return
    end
  end
end

-- For a change of scene, where a pause is least seen.
function collector.collect_soon()
  wants_all = true
end

function collector.keep_up()
  local heap_kb = collectgarbage("count")
  -- Past halfway to the cap a pause is ignored, as the collection at the cap is a long one.
  local is_pressed = heap_kb > (live_kb + host.memory_kb_max) / 2
  local is_due = in_cycle or heap_kb > live_kb + math.max(live_kb / 2, GROWTH_KB_MIN)
  if wants_all then
    wants_all = false
    collector.collect()
  elseif is_pressed or is_due and not collector.is_paused then
    -- A step never pays for less than was allocated since the last, or the heap would only grow.
    collector.step(math.max(collector.budget_kb, heap_kb - seen_kb))
  end
  seen_kb = collectgarbage("count")
end

return collector
