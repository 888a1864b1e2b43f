local check = require "check"
local msgpack = require "msgpack"
local run = require "run"

local globals = {}

---Keeps this tick's picture among the user's files, in live play. By default it is dated.
---@param name? string
---@api photograph(name)
function globals.photograph(name)
  run.need_tick("take a photograph")
  local data = msgpack.encode({ name = check.text(name or "", "a photograph's name") })
  run.give(msgpack.struct("Emit", { name = msgpack.text("tw:photograph"), data = data }))
end

return { globals = globals }
