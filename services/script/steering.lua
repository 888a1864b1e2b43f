-- The order that moves a whole crowd in the kernel.
local arrays = require "arrays"
local check = require "check"
local draft = require "draft"
local kernel = require "kernel"
local run = require "run"

---How a crowd moves. `speed`, in units a second, and `radius` are numbers, or fields such as
---"Creep.speed". Those within `separation` push apart, by at most `push` times their speed.
---`distance` names a field that is given the way left to go. With `velocity`, a component such as
---"Body" has its `vx` and `vy` set, and `Pos` is left alone.
---@class Steering
---@field speed number|string
---@field radius? number|string
---@field separation? number
---@field push? number
---@field distance? string
---@field velocity? ComponentName
---@field without? ComponentName|ComponentName[]

local OPTIONS = arrays.set("speed radius separation push distance velocity without")

local function amount(value, what)
  if type(value) ~= "string" then check.between(value, what, 0, math.huge) end
end

return function(what, components, given, flow, separation)
  run.need_tick("move entities")
  local fields = arrays.options(given, OPTIONS, what)
  fields.having = arrays.components(components, "the components")
  fields.without = arrays.components(fields.without, "`without`")
  fields.separation = check.number(separation or fields.separation or 0, "the separation")
  fields.flow, fields.floor = flow, run.floor
  amount(fields.speed, "the speed")
  amount(fields.radius or 0, "the radius")
  draft.ask("paths.check_steer", { order = fields })
  kernel.call("move entities", "tw:steer", fields)
end
