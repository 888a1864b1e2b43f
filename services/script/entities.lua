-- Entities as a script sees them: the world before this tick, under the script's own orders.
local check = require "check"
local faults = require "faults"
local fields = require "fields"
local handles = require "handles"
local msgpack = require "msgpack"
local run = require "run"
local tables = require "tables"

local struct, map, text = msgpack.struct, msgpack.map, msgpack.text

local entities = { ids_used = 0 }

local LEND_MIN = 64

-- What this request has learnt. `views` maps an id to false if it is stale, and otherwise to:
--   components  name to values
--   unsent      name to packed fields, for components that an order of this tick creates. The
--               world has those only from commit, so later writes are folded into that order.
--   spawned     whether that order is a spawn
-- `reshaped` lists the ids whose set of components changed, and `matches` caches FindEntities.
local views, reshaped, matches, lent

function entities.reset()
  views, entities.ids_used = nil, 0
end

local function open()
  run.need_world("read the world")
  if not views then views, reshaped, matches, lent = {}, { has = {} }, {}, {} end
end

local function note_reshaped(id)
  if not reshaped.has[id] then reshaped.has[id], reshaped[#reshaped + 1] = true, id end
end

local function look_up(handle)
  local id = handles.ids[handle]
  if not id then faults.raise("call an entity's methods with a colon, as in e:get(\"Pos\")") end
  open()
  if views[id] == nil then
    local components = msgpack.ask("entity", handle)
    views[id] = components and { components = components, unsent = {} } or false
  end
  return views[id], id
end

local function live(handle)
  local view, id = look_up(handle)
  if not view then
    faults.raise("stale entity handle: %s is gone. Test it with e:alive().", tostring(handle))
  end
  return view, id
end

local function values_of(view, handle, component)
  fields.declared(component)
  return view.components[component]
    or faults.raise("%s has no %s. Test for it with e:has().", tostring(handle), component)
end

local function next_id()
  open()
  local count = entities.ids_used + 1
  if not lent[count] then lent = msgpack.ask("ids", count, math.max(LEND_MIN, 2 * count)) end
  return lent[count] or faults.raise("cannot spawn: the world is full")
end

function entities.spawn(given)
  run.need_tick("spawn")
  local data = check.table(given, "what world:spawn takes")
  local view = { components = {}, unsent = {}, spawned = true }
  for _, name in ipairs(tables.sorted_keys(data)) do
    view.components[name], view.unsent[name] = fields.whole(name, data[name])
  end
  local id = next_id()
  run.give(function()
    local components = {}
    for name, packed in next, view.unsent do components[name] = map(packed) end
    return struct("Spawn", { components = map(components), entity = msgpack.id(id) })
  end)
  views[id], entities.ids_used = view, entities.ids_used + 1
  note_reshaped(id)
  return handles.of(id)
end

function entities.upcoming(count)
  local used, made = entities.ids_used, {}
  for index = 1, count do
    made[index] = handles.of(next_id())
    entities.ids_used = used + index
  end
  entities.ids_used = used
  return made
end

function entities.spawn_all(all)
  local made = {}
  for index, components in ipairs(all) do made[index] = entities.spawn(components) end
  return made
end

entities.need_alive = live

function entities.touched()
  local ids = {}
  for id in next, views or {} do ids[#ids + 1] = id end
  table.sort(ids)
  return ids
end

function entities.where(component, field, value, floor)
  open()
  local found, listed = {}, {}
  local function consider(id)
    local handle = handles.of(id)
    local view = look_up(handle)
    local values = view and view.components[component]
    if values and values[field] == value and not listed[id] then
      listed[id], found[#found + 1] = true, handle
    end
  end
  if not (handles.ids[value] and views[handles.ids[value]].spawned) then
    for _, id in ipairs(require("kernel").inquire("family.having", { value = value, floor = floor })) do consider(id) end
  end
  for id in next, views do consider(id) end
  table.sort(found, function(a, b) return handles.ids[a] & 0xFFFFFFFF < handles.ids[b] & 0xFFFFFFFF end)
  return found
end

local function has_all(view, names)
  if not view then return false end
  for _, name in ipairs(names) do
    if not view.components[name] then return false end
  end
  return true
end

-- The ids of those with all the named components. The list must only be read.
function entities.matching(...)
  open()
  local names = { ... }
  for index = 1, math.max(1, select("#", ...)) do fields.declared(names[index]) end
  local key = table.concat(names, " ")
  matches[key] = matches[key] or msgpack.ask("find", names)
  if #reshaped == 0 then return matches[key] end
  local ids, listed = {}, {}
  for _, id in ipairs(matches[key]) do
    if reshaped.has[id] then listed[id] = true end
    if not listed[id] or has_all(views[id], names) then ids[#ids + 1] = id end
  end
  for _, id in ipairs(reshaped) do
    if not listed[id] and has_all(views[id], names) then ids[#ids + 1] = id end
  end
  return ids
end

local function component_order(tag, id, component, packed)
  return struct(tag, {
    entity = msgpack.id(id), component = text(component), fields = packed and map(packed),
  })
end

local entity = handles.methods

function entity:alive()
  return look_up(self) and true or false
end

function entity:has(component)
  local view = live(self)
  fields.declared(component)
  return view.components[component] ~= nil
end

entities.has = entity.has

function entity:field(component, name)
  check.known(fields.declared(component), name, "field of " .. component)
  return fields.copy(values_of(live(self), self, component)[name])
end

function entity:set_field(component, name, value)
  entity.set(self, component, { [name] = value })
end

function entity:position()
  local pos = values_of(live(self), self, "Pos")
  return pos.x, pos.y
end

function entity:get(component)
  return fields.copy(values_of(live(self), self, component))
end

function entity:set(component, given)
  run.need_tick("change an entity")
  local view, id = live(self)
  local held, unsent = values_of(view, self, component), view.unsent[component]
  local values, packed = fields.some(component, given)
  if not unsent then run.give(component_order("SetFields", id, component, packed)) end
  for name, bytes in next, packed do
    held[name] = values[name]
    if unsent then unsent[name] = bytes end
  end
end

function entity:set_position(x, y)
  entity.set(self, "Pos", { x = check.number(x, "x"), y = check.number(y, "y") })
end

function entity:add(component, given)
  run.need_tick("change an entity")
  local view, id = live(self)
  local values, packed = fields.whole(component, given == nil and {} or given)
  if not view.spawned then
    run.give(function() return component_order("AddComponent", id, component, packed) end)
  end
  view.components[component], view.unsent[component] = values, packed
  note_reshaped(id)
end

function entity:remove(component)
  run.need_tick("change an entity")
  local view, id = live(self)
  fields.declared(component)
  if not view.components[component] then return end
  if not view.spawned then run.give(component_order("RemoveComponent", id, component)) end
  view.components[component], view.unsent[component] = nil, nil
  note_reshaped(id)
end

function entity:destroy()
  run.need_tick("destroy an entity")
  local _, id = live(self)
  run.give(struct("Destroy", { entity = msgpack.id(id) }))
  views[id] = false
  note_reshaped(id)
end

return entities
