-- Garbage is collected when the engine says: a step before each request, and all of it after a
-- change of scene. Lua also collects at the memory cap whatever is set here, and nothing here gives
-- a script an answer, so the schedule changes only how long a tick takes.
local host = require "host"

local collectgarbage, clock = collectgarbage, os.clock

local collector = { BUDGET_KB_MAX = host.memory_kb_max, budget_kb = 64, is_paused = false }

-- With these, each of Lua's steps visits some 600 objects, which pays for 4 KB of new ones.
local STEP_KB, STEP_MULTIPLIER, STEP_SIZE_LOG_2 = 4, 4, 11
-- Freeing an object takes ten times as long as marking one, so a step is also cut short by time.
local SECONDS_PER_KB = 3e-6
-- A cycle begins when the heap has grown by half, and by at least this.
local GROWTH_KB_MIN = 1024

-- What the last cycle found alive, the heap after the last request's step, and what the cycle in
-- hand has seen allocated, which is mostly garbage for the next.
local live_kb, seen_kb, young_kb = 0, 0, 0
local in_cycle, wants_all = false, true

collectgarbage("incremental", 0, STEP_MULTIPLIER, STEP_SIZE_LOG_2)
collectgarbage("stop")

function collector.collect()
  collectgarbage()
  live_kb, young_kb, in_cycle = collectgarbage("count"), 0, false
end

function collector.step(kb, seconds)
  local deadline = clock() + (seconds or kb * SECONDS_PER_KB)
  -- Lua begins its sweep by freeing, in one go, all that is newer than the newest live object.
  in_cycle, collector.newest = true, {}
  for _ = 1, kb, STEP_KB do
    if collectgarbage("step", 0) then
      live_kb, young_kb, in_cycle = math.max(0, collectgarbage("count") - young_kb), 0, false
      return
    end
    if clock() > deadline then return end
  end
end

-- For a change of scene, where a pause is least seen.
function collector.collect_soon()
  wants_all = true
end

function collector.keep_up()
  local heap_kb = collectgarbage("count")
  local new_kb = math.max(0, heap_kb - seen_kb)
  if in_cycle then young_kb = young_kb + new_kb end
  -- Past halfway to the cap a pause is ignored, as the collection at the cap is a long one.
  local is_pressed = heap_kb > (live_kb + host.memory_kb_max) / 2
  local growth = heap_kb / (live_kb + math.max(live_kb / 2, GROWTH_KB_MIN))
  if wants_all then
    wants_all = false
    collector.collect()
  elseif is_pressed or (in_cycle or growth > 1) and not collector.is_paused then
    -- A step is sized by what was allocated since the last, and gets longer if it falls behind.
    local kb = math.max(collector.budget_kb, new_kb)
    collector.step(kb, kb * SECONDS_PER_KB * (is_pressed and 8 or math.max(1, growth * growth)))
  end
  seen_kb = collectgarbage("count")
end

return collector
