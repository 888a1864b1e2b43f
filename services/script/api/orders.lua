-- `orders`: a game's typed orders as values, for buttons and for `world:give`.
local check = require "check"
local declared = require "declared"
local faults = require "faults"
local handles = require "handles"
local host = require "host"
local msgpack = require "msgpack"
local run = require "run"
local visits = require "visits"
local world = require "world"

---A typed order. `orders.Buy{item = "sword"}` makes one, and `orders.Buy("sword")` gives a value
---to its first field.
---@class Order
---@field order string
---@field fields table

local orders = {}

local function scene_change(how)
  return function(...)
    local name, fields = require("scenes").order_for(how, ...)
    if how == "transition" and visits.current and visits.current.level == 0 then fields.clear = true end
    return { order = name, fields = fields }
  end
end

---What `scene.transition` does, as an order for a button. It takes the same arguments.
---@param name SceneName
---@param options? SceneChange
---@return Order
---@api orders.transition(name, options)
orders.transition = scene_change("transition")

---What `scene.push` does, as an order for a button. It takes the same arguments.
---@param name SceneName
---@param options? SceneChange
---@return Order
---@api orders.push(name, options)
orders.push = scene_change("push")

---What `scene.pop` does, as an order for a button. It takes the same arguments.
---@param options? SceneChange
---@return Order
---@api orders.pop(options)
orders.pop = scene_change("pop")

for name in next, host.game.orders do
  orders[name] = function(fields)
    if fields ~= nil and (type(fields) ~= "table" or handles.ids[fields]) then
      fields = { [declared.ask("first_field", name)] = fields }
    end
    return { order = name, fields = fields or {} }
  end
end

setmetatable(orders, {
  __index = function(_, name) check.known(host.game.orders, name, "order") end,
})

---Gives an order that the game's Python handles. It applies as this tick begins.
---@param order Order
---@param player? integer
---@api world:give(order, player)
local function give(self, order, player)
  if not rawequal(self, world.api) then faults.raise("call it with a colon: world:give(...)") end
  run.need_tick("give an order")
  local name = declared.order(order, "what is given").order
  if host.game.scripted_orders[name] then
    faults.raise("%s is handled by on_order, so call that or the function that it calls", name)
  end
  run.give(msgpack.struct("Call", {
    name = msgpack.text(name),
    fields = declared.ask("packed", "order", name, order.fields or {}),
    player = msgpack.encode(check.integer(player or 0, "the player", 0, host.game.players - 1)),
  }))
end

return { globals = { orders = orders, world = { give = give } }, callbacks = { "on_order" } }
