-- A script's say in when garbage is collected. None of these gives anything back.
local check = require "check"
local collector = require "collector"

local globals = {}

---Does one more step of garbage collection now, of the budget's size.
---@api gc_step()
function globals.gc_step()
  collector.step(collector.budget_kb)
end

---Sets the least allocation, in KB, that each tick's step of collection pays for. It is 64 at
---first. A tick that allocated more gets a larger step.
---@param kb number
---@api gc_budget(kb)
function globals.gc_budget(kb)
  collector.budget_kb = check.between(kb, "the budget in KB", 1, collector.BUDGET_KB_MAX)
end

---Stops the steps of collection until `gc_resume()`, or until memory is half used up.
---@api gc_pause()
function globals.gc_pause()
  collector.is_paused = true
end

---Ends `gc_pause()`.
---@api gc_resume()
function globals.gc_resume()
  collector.is_paused = false
end

---Collects all garbage now. A change of scene does so by itself.
---@api gc_collect()
function globals.gc_collect()
  collector.collect()
end

return { globals = globals, reset = collector.keep_up }
