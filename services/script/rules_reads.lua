-- The reads of `rules` that are one question each, and how a question is put.
local arrays = require "arrays"
local check = require "check"
local draft = require "rules_draft"
local giving = require "rules_giving"
local handles = require "handles"
local msgpack = require "msgpack"
local run = require "run"

local encode, NIL = msgpack.encode, msgpack.NIL

-- `all` maps a name to a function of a viewer and then the script's arguments. A viewer is
-- {side, sees}, with both `packed`.
local reads = { all = {}, EVERYONE = { packed = NIL .. NIL } }

local function actor(value, what)
  return handles.ids[value] and value or check.refuse(value, what, "an actor")
end

local ARGUMENTS = {
  actor = actor, name = check.text, count = check.integer, place = giving.place,
  someone = function(value, what) return value and actor(value, what) or nil end,
  optional_name = function(value, what) return check.text(value or "", what) end,
  optional_count = function(value, what) return check.integer(value or 0, what) end,
  entry = check.table,
  entries = function(value, what) return value and check.table(value, what) or nil end,
  either = function(value, what)
    if handles.ids[value] or type(value) == "table" and value.origin then return value end
    check.refuse(value, what, "an actor or an activation")
  end,
}

-- `arguments` are packed.
function reads.ask(viewer, name, arguments, options)
  run.need_world("read the rules")
  local packed = options and encode(options) or NIL
  return draft.read("\x95" .. msgpack.text(name) .. msgpack.list(arguments) .. packed .. viewer.packed)
end

local function read(name, kinds, options)
  local checks, labels = {}, {}
  for kind in kinds:gmatch("%S+") do
    checks[#checks + 1] = ARGUMENTS[kind]
    labels[#checks] = ("argument %d of rules.%s"):format(#checks, name)
  end
  local known = options and arrays.set(options)
  reads.all[name] = function(viewer, ...)
    local given = { ... }
    local arguments = {}
    for at = 1, #checks do arguments[at] = encode(checks[at](given[at], labels[at])) end
    return reads.ask(viewer, name, arguments, known and arrays.options(given[#checks + 1], known, "rules." .. name))
  end
end

---A stat as it works out now, a pool's amount, or how many items a pile holds.
---@param actor Entity
---@param name string
---@return number
---@api rules.get(actor, name)
read("get", "actor name")

---As `rules.get`, as text with every digit. A float holds them all only under 1,000,000,000.
---@param actor Entity
---@param name string
---@return string
---@api rules.exact(actor, name)
read("exact", "actor name")

---A pool's maximum, or nil if it has none.
---@param actor Entity
---@param pool string
---@return number?
---@api rules.max_of(actor, pool)
read("max_of", "actor name")

---Whether it is an actor still. Most reads of one that is gone are errors.
---@param actor? Entity
---@return boolean
---@api rules.exists(actor)
read("exists", "someone")

---Whether it exists, and `get` would tell this of it. A view is not told a foe's hidden pool.
---@param actor? Entity
---@param name? string
---@return boolean
---@api rules.knows(actor, name)
read("knows", "someone optional_name")

---What it was made from, or "" if it is gone.
---@param actor Entity
---@return string
---@api rules.archetype(actor)
read("archetype", "actor")

---The title of what it was made from, even if it has just gone.
---@param actor Entity
---@return string
---@api rules.title(actor)
read("title", "actor")

---Whether it has a tag or an effect, or is of an archetype.
---@param actor Entity|Activation
---@param mark string
---@return boolean
---@api rules.has(actor, mark)
read("has", "either name")

---An actor's tags, or an activation's.
---@param actor Entity|Activation
---@return string[]
---@api rules.tags(actor)
read("tags", "either")

---The stacks of every such effect that it holds.
---@param actor Entity
---@param mark string
---@return integer
---@api rules.stacks(actor, mark)
read("stacks", "actor name")

---The ticks left of the longest such effect, or of "Dash.cooldown". `math.huge` has no end.
---@param actor Entity
---@param mark string
---@return number
---@api rules.remaining(actor, mark)
read("remaining", "actor name")

---Its effects, cooldowns and choices.
---@param actor Entity
---@return Hold[]
---@api rules.holds(actor)
read("holds", "actor")

---What its link points at.
---@param actor Entity
---@param link string
---@return Entity?
---@api rules.link(actor, link)
read("link", "actor name")

---What a global link points at.
---@param link string
---@return Entity?
---@api rules.global_link(link)
read("global_link", "name")

---What its allegiance points at, or else itself.
---@param actor Entity
---@return Entity
---@api rules.side(actor)
read("side", "actor")

---Whether they are on different sides.
---@param a Entity
---@param b Entity
---@return boolean
---@api rules.foe(a, b)
read("foe", "actor actor")

---Whether they are on one side.
---@param a Entity
---@param b Entity
---@return boolean
---@api rules.ally(a, b)
read("ally", "actor actor")

---By the content's `sight`.
---@param side Entity
---@param actor Entity
---@return boolean
---@api rules.sees(side, actor)
read("sees", "actor actor")

---Those in play, in the order of their making. With `items`, those in piles too.
---@param options? {items?: boolean}
---@return Entity[]
---@api rules.actors(options)
read("actors", "", "items")

---As `rules.actors`, for those that have the mark.
---@param mark string
---@param options? {items?: boolean}
---@return Entity[]
---@api rules.having(mark, options)
read("having", "name", "items")

---The items, from the top.
---@param keeper Entity
---@param pile string
---@return Entity[]
---@api rules.pile(keeper, pile)
read("pile", "actor name")

---Where the rules have it, or nil if it stands nowhere.
---@param actor Entity
---@return {x: number, y: number}?
---@api rules.place(actor)
read("place", "actor")

---Nil if either stands nowhere.
---@param a Place
---@param b Place
---@return number?
---@api rules.distance(a, b)
read("distance", "place place")

---One for each grant.
---@param actor Entity
---@return Ability[]
---@api rules.abilities(actor)
read("abilities", "actor")

---The cast that keeps it busy, or that of an activation.
---@param actor Entity|Activation
---@return Cast?
---@api rules.running(actor)
read("running", "either")

---Every cast that it bears, or that anyone does, with free ones and flights.
---@param actor? Entity
---@return Cast[]
---@api rules.casts(actor)
read("casts", "someone")

---The activation that a projectile is.
---@param projectile Entity
---@return Activation?
---@api rules.flight_of(projectile)
read("flight_of", "actor")

---Whom a flight has met, in order.
---@param activation Activation
---@return Entity[]
---@api rules.met(activation)
read("met", "either")

---The orders that wait for a turn.
---@return HeldOrder[]
---@api rules.held_orders()
read("held_orders", "")

---1 if it has a held order and else 0, or a property of that order.
---@param actor Entity
---@param property? string
---@return any
---@api rules.ordered(actor, property)
read("ordered", "actor optional_name")

---Its open choices, or everyone's.
---@param actor? Entity
---@return Choice[]
---@api rules.choices(actor)
read("choices", "someone")

---The player who is seated at it, or else at its side.
---@param actor Entity
---@return integer?
---@api rules.player(actor)
read("player", "actor")

---The actor that a player is seated at.
---@param player integer
---@return Entity?
---@api rules.seated(player)
read("seated", "count")

---Whose turn it is.
---@return Entity?
---@api rules.current()
read("current", "")

---The rules' own tick, which is 0 as they begin.
---@return integer
---@api rules.now()
read("now", "")

---Whether nothing is running, and the content's `waits` holds.
---@return boolean
---@api rules.waits()
read("waits", "")

---Whether the rules have begun, and their scene has not ended.
---@return boolean
---@api rules.has_begun()
read("has_begun", "")

---What content calls `world`.
---@return Entity?
---@api rules.world_actor()
read("world_actor", "")

---A definition's title, text, tags and aim.
---@param name string
---@return About
---@api rules.about(name)
read("about", "name")

---A definition's times, as its content gives them.
---@param name string
---@return DefTime[]
---@api rules.times(name)
read("times", "name")

---The properties that an order or a report for it gives.
---@param ability string
---@return Takes[]
---@api rules.takes(ability)
read("takes", "name")

---The number that the journal's next row will have.
---@return integer
---@api rules.next_entry()
read("next_entry", "")

---The rows from that number on, as far back as the last tick. They include those that this tick's
---orders are foreseen to make. To hear each row once, use `on_rules`.
---@param since? integer
---@return Entry[]
---@api rules.journal(since)
read("journal", "optional_count")

---A row in words.
---@param entry Entry
---@return string
---@api rules.describe(entry)
read("describe", "entry")

---A line for each event that led to it, as far back as the last tick, and then its own.
---@param entry Entry
---@param among? Entry[] The rows to look in, such as a forecast's
---@return string[]
---@api rules.why(entry, among)
read("why", "entry entries")

return reads
