-- Hands this tick's orders, of those that game.toml declares, to a scene.
local check = require "check"
local declared = require "declared"
local faults = require "faults"
local host = require "host"

local has_orders = next(host.game.scripted_orders) ~= nil

local function reason_from(name, is_handled, result)
  if not is_handled then return ("no running scene has on_order, to handle %s"):format(name) end
  if result == nil or result == true then return nil end
  if result == false or result == "" then return name .. " was refused" end
  if type(result) == "string" then return check.text(result, "a refusal") end
  faults.raise("on_order returns nothing, or a string to refuse %s, not a %s", name, type(result))
end

---Carries out an order that game.toml declares, on the tick that it arrives and before `update`.
---To refuse it, return the reason before changing anything.
---@param name OrderName
---@param fields table
---@param player integer
---@return string? refusal
---@api Scene.on_order(name, fields, player)
local function run(offer)
  if not has_orders then return end
  for index, call in ipairs(declared.ask("calls")) do
    local reason = reason_from(call.name, offer("on_order", call.name, call.fields, call.player))
    if reason then declared.ask("refuse", index - 1, reason) end
  end
end

return { run = run }
