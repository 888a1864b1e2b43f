-- `rules`: reads, previews and what a side sees. The orders are in rules_orders.lua.
local arrays = require "arrays"
local check = require "check"
local draft = require "rules_draft"
local faults = require "faults"
local giving = require "rules_giving"
local handles = require "handles"
local kernel = require "kernel"
local msgpack = require "msgpack"
local reads = require "rules_reads"
local run = require "run"
local tables = require "tables"

local all, ask, encode = reads.all, reads.ask, msgpack.encode

local MOST, AROUND = arrays.set("most"), arrays.set("having where")
local FORECAST = arrays.set("ticks after player")

local function actors(given, what)
  local list = check.table(given, what)
  for at = 1, tables.border(list) do
    if not handles.ids[list[at]] then check.refuse(list[at], "each of " .. what, "an actor") end
  end
  return table.move(list, 1, tables.border(list), 1, {})
end

local function passing(list, test)
  local passed = {}
  for _, actor in ipairs(list) do
    if test(actor) then passed[#passed + 1] = actor end
  end
  return passed
end

---`get` for many actors in one question: a list for each name, with false for an actor that is gone
---or untold. With `most`, pools' maximums.
---@param actors Entity[]
---@param names string|string[]
---@param options? {most?: boolean}
---@return (number|false)[] ...
---@api rules.get_many(actors, names, options)
function all.get_many(viewer, given, names, options)
  local list = type(names) == "string" and { names } or check.table(names, "the names")
  local arguments = { encode(actors(given, "the actors")), encode(list) }
  return table.unpack(ask(viewer, "get_many", arguments, arrays.options(options, MOST, "rules.get_many")))
end

---Who keeps an item, and in which pile. Nil if it is in play.
---@param item Entity
---@return Entity? keeper
---@return string? pile
---@api rules.pile_of(item)
function all.pile_of(viewer, item)
  if not handles.ids[item] then check.refuse(item, "the item", "an actor") end
  local found = ask(viewer, "pile_of", { encode(item) }) or {}
  return found[1], found[2]
end

local function around(name, place, radius, given)
  local options = type(given) == "string" and { having = given } or arrays.options(given, AROUND, "rules." .. name)
  if options.where ~= nil and type(options.where) ~= "function" then check.refuse(options.where, "`where`", "a function") end
  return { encode(giving.place(place, "the place")), encode(radius), encode(options.having) }, options.where
end

---The actors within `radius`. `options` may be just the mark that they must have.
---@param place Place
---@param radius number
---@param options? string|{having?: string, where?: fun(actor: Entity): any}
---@return Entity[]
---@api rules.within(place, radius, options)
function all.within(viewer, place, radius, options)
  if radius == nil then check.refuse(radius, "the radius", "a number") end
  local arguments, where = around("within", place, radius, options)
  local found = ask(viewer, "within", arguments)
  return where and passing(found, where) or found
end

---The nearest of those, but never the place itself. The older wins a tie.
---@param place Place
---@param radius? number
---@param options? string|{having?: string, where?: fun(actor: Entity): any}
---@return Entity?
---@api rules.nearest(place, radius, options)
function all.nearest(viewer, place, radius, options)
  local arguments, where = around("nearest", place, radius, options)
  if where then arguments[4] = encode(passing(ask(viewer, "within", arguments), where)) end
  return ask(viewer, "nearest", arguments)
end

local function about_order(viewer, name, order, options)
  return ask(viewer, name, { encode(order.order), encode(order.fields) }, options)
end

---The outcome that an order would have.
---@param order Order
---@param player? integer
---@return Outcome
---@api rules.check(order, player)
function all.check(viewer, given, player)
  local order = giving.order(given, player)
  return about_order(viewer, "check", order, { player = order.player })
end

---What it would cost of each pool, even if it would be refused.
---@param order Order
---@return table<string, number>
---@api rules.price(order)
function all.price(viewer, order) return about_order(viewer, "price", giving.order(order)) end

---What it would do until it is Resolved, for `ticks` at most, and for `after` more.
---@param order Order
---@param options? {ticks?: integer, after?: integer, player?: integer}
---@return Forecast
---@api rules.forecast(order, options)
function all.forecast(viewer, given, given_options)
  local options = arrays.options(given_options, FORECAST, "rules.forecast")
  local order = giving.order(given, options.player)
  return about_order(viewer, "forecast", order, {
    ticks = options.ticks, ["then"] = options.after, player = order.player,
  })
end

---Calls `body`, whose orders and reads go to a copy that is then thrown away. It returns what `body`
---does, and works in `render`.
---@param body fun(): ...
---@return any ...
---@api rules.preview(body)
function all.preview(viewer, body)
  if type(body) ~= "function" then check.refuse(body, "what rules.preview takes", "a function") end
  return draft.preview(body, viewer.side, viewer.sees)
end

local function bound(viewer, read)
  return function(first, ...)
    if type(first) == "table" and not handles.ids[first] and type(first.preview) == "function" then
      faults.raise("write `rules.` and a view's calls with a dot, not a colon")
    end
    return read(viewer, first, ...)
  end
end

local rules = {}
for name, read in next, all do rules[name] = bound(reads.EVERYONE, read) end

---A view, which has every read and preview of `rules`, and tells only what that side may be told.
---`sees` takes the place of the content's `sight`. Make one where it is wanted, and do not store it.
---@param side Entity
---@param sees? Entity[]|fun(actor: Entity): any
---@return table
---@api rules.seen_by(side, sees)
function rules.seen_by(side, sees)
  if not handles.ids[side] then check.refuse(side, "the side", "an actor") end
  if type(sees) == "function" then sees = passing(rules.actors(), sees) end
  sees = sees and actors(sees, "those that it sees") or nil
  local viewer = { side = side, sees = sees, packed = encode(side) .. encode(sees) }
  return setmetatable({}, {
    __metatable = false,
    __index = function(_, name) return bound(viewer, check.known(all, name, "read of a view")) end,
  })
end

---Has the rules take these actors' `Pos`, or everyone's, now. The next read or order then goes by
---this tick's moves.
---@param actors? Entity[]
---@api rules.take_places(actors)
function rules.take_places(given) giving.take_places(actors(given or rules.actors(), "the actors")) end

---Begins to keep a receipt of each `sorted by`, or with false stops.
---@param keeps? boolean
---@api rules.keep_sorts(keeps)
function rules.keep_sorts(keeps)
  run.need_world("keep sorts")
  kernel.inquire("rules.sorts", { keeps = keeps ~= false })
end

---The receipts of the last tick's sorts, as Python has them, each with its `lines` as a list. They
---are no state, so only `render` can read them.
---@return table[]
---@api rules.sorts()
function rules.sorts()
  if run.phase ~= "render" then faults.raise("sorts are no state, so read them in render()") end
  return msgpack.decode(kernel.inquire("rules.sorts", {}))
end

return { globals = { rules = rules } }
