-- Orders to the rules. Each is tried on the draft, so its outcome is known at the call. The actors
-- that it made there are spawned from here with lent ids, and the world's order then adopts them.
local check = require "check"
local draft = require "rules_draft"
local entities = require "entities"
local faults = require "faults"
local handles = require "handles"
local host = require "host"
local kernel = require "kernel"
local msgpack = require "msgpack"
local prefabs = require "prefabs"
local run = require "run"
local stack = require "stack"
local visits = require "visits"

local giving = { PREFIX = "tw:rules." }

local IDS_MIN = 8
local PLAYERS_OWN = { ["tw:rules.use"] = true, ["tw:rules.cancel"] = true, ["tw:rules.release"] = true }

-- How many ids to offer a step, the level of the rules' scene, and {entity, x, y} for new actors.
local ids_offered, level, placed = IDS_MIN, nil, {}
-- Whether this tick has ended the rules that the kernel knows.
local has_ended = false

function giving.reset()
  draft.reset()
  ids_offered, level, has_ended = IDS_MIN, nil, false
  if placed[1] then placed = {} end
end

-- An entity stays as it is, and `{x = 1, y = 2}` becomes a pair.
function giving.place(value, what)
  if handles.ids[value] then return value end
  if type(value) ~= "table" then check.refuse(value, what, "an actor, or a point such as {3, 4}") end
  return { value.x or value[1] or false, value.y or value[2] or false }
end

-- As a step has it. With no `player`, a player's order is player 0's.
function giving.order(value, player)
  if type(value) ~= "table" or type(value.order) ~= "string" or value.order:sub(1, #giving.PREFIX) ~= giving.PREFIX then
    check.refuse(value, "the order", 'an order to the rules, such as rules.order("activate", hero, "Dash")')
  end
  if player ~= nil then check.integer(player, "the player", 0, host.game.players - 1) end
  local fields = check.table(value.fields or {}, "an order's fields")
  return {
    order = value.order, fields = next(fields) and fields or nil,
    player = math.tointeger(player) or PLAYERS_OWN[value.order] and 0 or nil,
  }
end

local function spawn(made)
  local place, components = made.place or { x = 0, y = 0 }, { Actor = { archetype = made.name } }
  if not made.prefab then components.Pos = place end
  local entity = made.prefab and prefabs.spawn(made.prefab, place.x, place.y, components)
    or entities.spawn(components)
  if made.place then
    placed[#placed + 1] = { entity, entity:get("Pos") }
  else
    entity:remove("Pos")
  end
  return entity
end

-- Actors belong to the scene that the rules began in, whichever makes them.
local function spawn_all(fields, all)
  local own = visits.current.level
  level = level or not has_ended and kernel.inquire("rules.end", {}).level or own
  fields.made, fields.archetypes = {}, {}
  stack.act_as(level)
  for at, made in ipairs(all) do fields.made[at], fields.archetypes[at] = spawn(made), made.archetype end
  stack.act_as(own)
end

local function tried(orders)
  local ids, count = {}, ids_offered
  for _, each in ipairs(orders) do count = count + (each.order == "tw:rules.create" and 1 or 0) end
  for at, handle in ipairs(entities.upcoming(count)) do ids[at] = handles.ids[handle] end
  local told, needed = draft.take({ orders = orders, ids = ids })
  if told then return told end
  ids_offered = math.max(needed, 2 * ids_offered)
  return tried(orders)
end

-- Gives a list of what `giving.order` made, and returns their outcomes. A mistake gives none.
function giving.all(orders)
  if not orders[1] then return {} end
  local is_preview = draft.is_preview()
  if not is_preview then run.need_tick("give an order to the rules outside rules.preview,") end
  local outcomes = {}
  for at, told in ipairs(is_preview and draft.take({ orders = orders }) or tried(orders)) do
    outcomes[at] = told.outcome
    if told.is_given and not is_preview then
      local fields = orders[at]
      fields.was_refused = not told.outcome.ok or nil
      if told.made[1] then spawn_all(fields, told.made) end
      kernel.call("give an order", "tw:rules_from_script", fields)
    end
  end
  return outcomes
end

function giving.stop()
  run.need_tick("end the rules")
  if draft.is_preview() then faults.raise("the rules cannot be ended in a preview") end
  draft.take({ is_end = true })
  kernel.call("end the rules", "tw:rules_end", {})
  level, has_ended = nil, true
end

function giving.take_places(actors)
  if not draft.is_preview() then run.need_tick("move actors outside rules.preview,") end
  local told = { actors = {}, places = {} }
  for _, actor in ipairs(actors) do
    if actor:alive() and actor:has("Pos") then
      table.insert(told.actors, actor)
      table.insert(told.places, giving.place(actor:get("Pos")))
    end
  end
  if not told.actors[1] then return end
  draft.take(told)
  if not draft.is_preview() then kernel.call("take places", "tw:rules_take_places", told) end
end

-- A write to a new entity is folded into its spawn, which comes before the rules stand it.
function giving.finish()
  for _, each in ipairs(placed) do
    local entity, was = each[1], each[2]
    local pos = entity:alive() and entity:has("Pos") and entity:get("Pos")
    if pos and (pos.x ~= was.x or pos.y ~= was.y) then
      run.give(msgpack.struct("SetFields", {
        entity = msgpack.id(handles.ids[entity]), component = msgpack.text("Pos"),
        fields = msgpack.encode(pos),
      }))
    end
  end
end

return giving
