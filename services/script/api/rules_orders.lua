-- The orders of `rules`, given at once or kept as values.
local arrays = require "arrays"
local check = require "check"
local entities = require "entities"
local faults = require "faults"
local giving = require "rules_giving"
local handles = require "handles"
local tables = require "tables"

local rules = {}
-- By name, the function that makes that order from a script's arguments.
local makers = {}

-- The rules' names for the host's orders, where a player has one of the same name.
local HOSTS = { cancel = "host_cancel", release = "host_release" }
local LASTING = arrays.set("turns count event scope")

local function lasting(value, what)
  if value == math.huge then return { event = "" } end
  if type(value) ~= "table" then return value end
  local given = arrays.options(value, LASTING, what)
  if given.turns then return { count = given.turns, event = "TurnEnded", scope = "of holder" } end
  return next(given) and given or check.refuse(value, what, "ticks, {turns = 3} or {count = 5, event = name}")
end

-- An empty table would cross as a list.
local function named(value, what) return next(check.table(value, what)) and value or nil end

local FORMS = {
  at = giving.place, point = giving.place, direction = giving.place, lasts = lasting, left = lasting,
  links = named, vars = named, properties = named,
  tags = function(value) return type(value) == "string" and { value } or value end,
}

local function aim(fields)
  local target = fields.target
  if type(target) ~= "table" or handles.ids[target] then return end
  local is_list = handles.ids[target[1]] or next(tables.contents(target)) == nil
  fields[is_list and "targets" or "point"], fields.target = target, nil
end

-- The rules cannot yet see where this tick has put an entity.
local function stand(fields)
  local entity = handles.ids[fields.entity] and fields.entity
  if entity then entities.need_alive(entity) end
  if entity and not (fields.at or fields.into) and entity:has("Pos") then fields.at = entity:get("Pos") end
end

local ADJUSTED = { activate = aim, use = aim, create = stand }

local function maker(name, parameters, options, full_name)
  local names, known, what = {}, arrays.set(options or ""), "rules." .. name
  for parameter in parameters:gmatch("%S+") do names[#names + 1] = parameter end
  makers[name] = function(...)
    local given = { ... }
    if type(given[1]) == "table" and given[1].give_many == rules.give_many then
      faults.raise("write `rules.` with a dot, not a colon")
    end
    local fields = arrays.options(given[#names + 1], known, what)
    for at, parameter in ipairs(names) do fields[parameter] = given[at] end
    if ADJUSTED[name] then ADJUSTED[name](fields) end
    for _, key in ipairs(tables.sorted_keys(fields)) do
      if FORMS[key] then fields[key] = FORMS[key](fields[key], ("`%s` of %s"):format(key, what)) end
    end
    return { order = giving.PREFIX .. (full_name or name), fields = fields }
  end
  return makers[name]
end

-- `result` is the field of its outcome that it returns. Without one, it returns true.
local function order(name, parameters, options, result)
  local make = maker(name, parameters, options, HOSTS[name])
  if HOSTS[name] then maker("player_" .. name, parameters, options, name) end
  if name == "activate" then maker("use", parameters, options) end
  rules[name] = function(...)
    local outcome = giving.all({ giving.order(make(...)) })[1]
    if not outcome.ok then return nil, outcome.words, outcome end
    return not result or outcome[result]
  end
end

---An order as a value: to preview, to give later, or for a menu's button. `name` is that of the
---call that would give it, whose arguments follow. A player's own orders are "use", which is as
---"activate", "player_cancel" and "player_release".
---@param name string
---@param ... any
---@return Order
---@api rules.order(name, ...)
function rules.order(name, ...) return check.known(makers, name, "order of the rules")(...) end

---Gives an order, and returns the whole of its outcome. A player's own is checked as theirs.
---@param order Order
---@param player? integer
---@return Outcome
---@api rules.give(order, player)
function rules.give(given, player) return giving.all({ giving.order(given, player) })[1] end

---Gives orders in turn, with one question to the kernel. If one has a mistake, none is given.
---@param orders Order[]
---@param player? integer
---@return Outcome[]
---@api rules.give_many(orders, player)
function rules.give_many(given, player)
  local list, orders = check.table(given, "the orders"), {}
  if list.order then check.refuse(given, "the orders", "a list of orders") end
  for at = 1, tables.border(list) do orders[at] = giving.order(list[at], player) end
  return giving.all(orders)
end

---Begins the rules, which then belong to this scene and end with it. Any other order begins them
---too.
---@return boolean?
---@return string? why
---@api rules.begin()
order("begin", "")

---Ends the rules, and destroys every actor with no events. The next order begins them afresh.
---@api rules.stop()
rules.stop = giving.stop

---Uses an ability. `target` is an actor, a list of them, or a point.
---@param caster Entity
---@param ability string
---@param target? Place|Entity[]
---@param options? ActivateOptions
---@return Activation?
---@return string? why
---@api rules.activate(caster, ability, target, options)
order("activate", "caster ability target", "targets point direction x grant item answers id properties", "activation")

---Ends an activation, or drops a held order.
---@param activation Activation
---@return boolean?
---@return string? why
---@api rules.cancel(activation)
order("cancel", "activation")

---Lets go of a charge or a held channel: an activation's, or an actor's of `ability` or of whatever
---it is casting.
---@param what Entity|Activation
---@param ability? string
---@return boolean?
---@return string? why
---@api rules.release(what, ability)
order("release", "what ability")

---Says what a flight met. With nobody, it missed.
---@param activation Activation
---@param met? Entity
---@param options? {properties?: table}
---@return boolean?
---@return string? why
---@api rules.report(activation, met, options)
order("report", "activation met", "properties")

---Makes an actor, which can be used at once, as can any that its rules make. It is an instance of
---its archetype's prefab, or else `entity`.
---@param archetype string
---@param options? {at?: Place, links?: table<string, Entity>, vars?: table, into?: [Entity, string], source?: Entity, entity?: Entity}
---@return Entity?
---@return string? why
---@api rules.create(archetype, options)
order("create", "archetype", "at links vars into source entity", "actor")

---Ends an actor. Its entity goes with the tick.
---@param actor Entity
---@param options? {source?: Entity}
---@return boolean?
---@return string? why
---@api rules.destroy(actor, options)
order("destroy", "actor", "source")

---Points an actor's link at another, or at none.
---@param actor Entity
---@param link string
---@param to? Entity
---@return boolean?
---@return string? why
---@api rules.set_link(actor, link, to)
order("set_link", "actor link to")

---Points a global link at an actor, or at none.
---@param link string
---@param to? Entity
---@return boolean?
---@return string? why
---@api rules.set_global(link, to)
order("set_global", "link to")

---Puts an effect on, and gives the number of its instance.
---@param actor Entity
---@param effect string
---@param options? {stacks?: integer, source?: Entity, lasts?: Lasting, vars?: table}
---@return integer?
---@return string? why
---@api rules.apply(actor, effect, options)
order("apply", "actor effect", "stacks source lasts vars", "instance")

---Takes off every such effect, or so many stacks, and says how many that was.
---@param actor Entity
---@param mark string
---@param stacks? integer
---@return number?
---@return string? why
---@api rules.remove(actor, mark, stacks)
order("remove", "actor mark stacks", "", "amount")

---Takes off one instance, or so many of its stacks.
---@param instance integer
---@param stacks? integer
---@return boolean?
---@return string? why
---@api rules.remove_instance(instance, stacks)
order("remove_instance", "instance stacks")

---Sets what an instance has left.
---@param instance integer
---@param left Lasting
---@return boolean?
---@return string? why
---@api rules.reschedule(instance, left)
order("reschedule", "instance left")

---Deals damage, and says how much it took.
---@param target Entity
---@param amount Exact
---@param options? {source?: Entity, pool?: string, tags?: string|string[]}
---@return number?
---@return string? why
---@api rules.deal(target, amount, options)
order("deal", "target amount", "source pool tags", "amount")

---Heals, and says how much it gave.
---@param target Entity
---@param amount Exact
---@param options? {source?: Entity, pool?: string, tags?: string|string[]}
---@return number?
---@return string? why
---@api rules.heal(target, amount, options)
order("heal", "target amount", "source pool tags", "amount")

---Sets a pool, as neither damage nor healing.
---@param actor Entity
---@param pool string
---@param amount Exact
---@param options? {source?: Entity}
---@return boolean?
---@return string? why
---@api rules.set(actor, pool, amount, options)
order("set", "actor pool amount", "source")

---Raises one of the content's events.
---@param event string
---@param subject? Entity
---@param options? {source?: Entity, amount?: Exact, tags?: string|string[]}
---@return boolean?
---@return string? why
---@api rules.raise_event(event, subject, options)
order("raise_event", "event subject", "source amount tags")

---Stands an actor there, or nowhere. One that `travels` crosses the areas on its way.
---@param actor Entity
---@param at? Place
---@param options? {travels?: boolean}
---@return boolean?
---@return string? why
---@api rules.put(actor, at, options)
order("put", "actor at", "travels")

---Moves the rules' clock on, besides the one tick that it takes by itself.
---@param ticks? integer
---@return boolean?
---@return string? why
---@api rules.advance(ticks)
order("advance", "ticks")

---Moves the rules' clock on to that tick of theirs.
---@param tick integer
---@return boolean?
---@return string? why
---@api rules.advance_to(tick)
order("advance_to", "tick")

---Draws rows from a table, runs their steps, and gives their names.
---@param table string
---@param count? integer
---@param options? {actor?: Entity, stream?: string, vars?: table}
---@return string[]?
---@return string? why
---@api rules.draw(table, count, options)
order("draw", "table count", "actor stream vars", "rows")

---Starts a stream again from the world's seed and this number.
---@param stream string
---@param number Exact
---@return boolean?
---@return string? why
---@api rules.reseed(stream, number)
order("reseed", "stream number")

---Puts an item at the bottom of a pile, or on top.
---@param item Entity
---@param keeper Entity
---@param pile string
---@param options? {top?: boolean}
---@return boolean?
---@return string? why
---@api rules.move(item, keeper, pile, options)
order("move", "item keeper pile", "top")

---Takes an item out of its pile.
---@param item Entity
---@return boolean?
---@return string? why
---@api rules.into_play(item)
order("into_play", "item")

---Shuffles a pile.
---@param keeper Entity
---@param pile string
---@param options? {stream?: string}
---@return boolean?
---@return string? why
---@api rules.shuffle(keeper, pile, options)
order("shuffle", "keeper pile", "stream")

---Ends the turn that is on, and begins this actor's.
---@param actor? Entity
---@return boolean?
---@return string? why
---@api rules.turn_to(actor)
order("turn_to", "actor")

---Gives an actor or a side to a player, or to none.
---@param actor Entity
---@param player? integer
---@return boolean?
---@return string? why
---@api rules.seat(actor, player)
order("seat", "actor player")

return { globals = { rules = rules }, reset = giving.reset, finish = giving.finish }
