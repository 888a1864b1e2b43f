-- Entities as a script sees them: the world before this tick, under the script's own orders.
--
-- A field lives in the first of these that has it: a column that is out (loans.lua), a component
-- that this tick creates (own.lua), or the component's shelf (shelves.lua).
local check = require "check"
local columns = require "columns"
local faults = require "faults"
local fields = require "fields"
local handles = require "handles"
local listing = require "listing"
local loans = require "loans"
local msgpack = require "msgpack"
local own = require "own"
local run = require "run"
local shelves = require "shelves"
local spawning = require "spawning"

local struct, map, text = msgpack.struct, msgpack.map, msgpack.text
local entity_ids, shelf_of, math_type, NONE = handles.ids, shelves.of, math.type, own.NONE

local entities = { spawn = spawning.one, spawn_all = spawning.all, upcoming = spawning.upcoming }

---A handle to an entity. Handles to one entity are equal, and can be stored and used as keys.
---@class Entity
local entity = handles.methods

-- For each component, the handles whose other fields than raw ones may have been set in this tick.
local edited, indices = {}, {}

function entities.reset()
  if next(edited) or next(indices) then edited, indices = {}, {} end
  own.reset()
  shelves.reset()
  listing.reset()
  loans.reset()
  columns.reset()
  spawning.reset()
end

-- When the callbacks are over.
function entities.finish()
  loans.finish()
  shelves.flush()
end

local function record_of(handle)
  if not entity_ids[handle] then
    faults.raise("call an entity's methods with a colon, as in e:get(\"Pos\")")
  end
  run.need_world("read the world")
  return own.records[handle]
end

local function is_alive(handle)
  local record = record_of(handle)
  if record then return not record.dead end
  return columns.met[handle] or shelves.has_met(handle) or shelves.shape(handle) ~= nil
end

local function refuse_stale(handle)
  faults.raise("stale entity handle: %s is gone. Test it with e:alive().", tostring(handle))
end

function entities.need_alive(handle)
  if not is_alive(handle) then refuse_stale(handle) end
end

-- Of one that the last tick left alive. It asks the kernel nothing.
function entities.was_destroyed(id)
  local record = own.version > 0 and own.records[handles.of(id)]
  return record and record.dead or false
end

local function refuse_lacking(handle, component)
  entities.need_alive(handle)
  fields.declared(component)
  faults.raise("%s has no %s. Test for it with e:has().", tostring(handle), component)
end

-- The component's shelf, and its values if this tick creates it.
local function reach(handle, component)
  local record, shelf = record_of(handle), shelf_of[component]
  if not shelf or record and (record.dead or own.has(record, component) == false) then
    refuse_lacking(handle, component)
  end
  return shelf, record and record.components[component]
end

local function place_on(shelf, handle)
  return shelves.find(shelf, handle) or refuse_lacking(handle, shelf.component)
end

local function field_of(handle, component, name)
  local declared = fields.declared(component)
  if not declared[name] then
    entities.need_alive(handle)
    check.known(declared, name, "field of " .. component)
  end
  return declared[name]
end

local function read(handle, component, name)
  local shelf, values = reach(handle, component)
  local field = field_of(handle, component, name)
  if shelf.is_lent then
    local loan, row = loans.find(field, handle)
    if loan then return loans.read(loan, row) end
  end
  if values then return fields.copy(values[name]) end
  local at = place_on(shelf, handle)
  if field.accept then return shelf.cells[at + shelf.offsets[name]] end
  return fields.copy(shelves.plain_field(shelf, handle, at, name))
end

local function component_order(tag, handle, component, packed)
  return struct(tag, {
    entity = msgpack.id(entity_ids[handle]), component = text(component),
    fields = packed and map(packed),
  })
end

local function write(handle, component, given, is_spelt)
  run.need_tick("change an entity")
  local shelf, fresh = reach(handle, component)
  local declared = fields.declared(component)
  -- A column that has the entity vouches for it, and spares a question.
  if not (fresh or shelf.is_lent and loans.has(component, handle)) then place_on(shelf, handle) end
  local values, packed = fields.some(component, given, is_spelt)
  local plain
  for name, bytes in next, packed do
    local loan, row = loans.find(declared[name], handle)
    if loan then
      rawset(loan.array, row, values[name])
    elseif fresh then
      fresh[name], own.records[handle].packed[component][name] = values[name], bytes
      own.edited[#own.edited + 1] = handle
    elseif declared[name].accept then
      shelves.write(shelf, place_on(shelf, handle) + shelf.offsets[name], values[name])
    else
      plain = plain or {}
      plain[name] = bytes
      shelves.write_plain(shelf, handle, place_on(shelf, handle), name, values[name])
    end
  end
  if plain then run.give(component_order("SetFields", handle, component, plain)) end
  if not (plain or fresh) then return end
  edited[component] = edited[component] or {}
  table.insert(edited[component], handle)
end

---Whether it exists. On a dead entity every other method raises `stale entity handle`.
---@return boolean
---@api Entity:alive()
function entity:alive()
  return is_alive(self)
end

---Whether it has the component.
---@param component ComponentName
---@return boolean
---@api Entity:has(component)
function entity:has(component)
  local record, has = record_of(self), nil
  if record and record.dead then refuse_stale(self) end
  if record then has = own.has(record, component) end
  if has == nil then has = (shelves.shape(self) or refuse_stale(self))[component] end
  if not has then fields.declared(component) end
  return has or false
end

-- The handle's own may be replaced for a while.
entities.has = entity.has

---A copy of the component's fields.
---@param component ComponentName
---@return Fields
---@api Entity:get(component)
function entity:get(component)
  local shelf, fresh = shelf_of[component], nil
  local at = shelf and shelf.readable[self]
  if not at then
    shelf, fresh = reach(self, component)
    at = not fresh and place_on(shelf, self)
  end
  local values, names, cells = fresh and fields.copy(fresh) or {}, shelf.names, shelf.cells
  if at then
    for offset = 1, #names do values[names[offset]] = cells[at + offset] end
    for _, name in ipairs(shelf.plain_names) do
      values[name] = fields.copy(shelves.plain(shelf, self, at)[name])
    end
  end
  if shelf.is_lent then
    for _, name in ipairs(names) do values[name] = read(self, component, name) end
  end
  return values
end

local function accepts_all(shelf, given)
  for name, value in next, given do
    local accept = shelf.accepts[name]
    if not accept or accept(value) == nil then return false end
  end
  return true
end

---Changes some of the component's fields.
---@param component ComponentName
---@param fields Fields
---@api Entity:set(component, fields)
function entity:set(component, given)
  local shelf = shelf_of[component]
  local at = shelf and shelf.writable[self]
  local data = at and fields.spelt(component, given)
  if not (at and accepts_all(shelf, data)) then return write(self, component, given) end
  for name, value in next, data do
    shelves.write(shelf, at + shelf.offsets[name], shelf.accepts[name](value))
  end
end

---One field of a component. It makes no table, so it is faster than `get`.
---@param component ComponentName
---@param name FieldName
---@return any
---@api Entity:field(component, name)
function entity:field(component, name)
  local shelf = shelf_of[component]
  if shelf then
    local at, offset = shelf.readable[self], shelf.offsets[name]
    if at and offset then return shelf.cells[at + offset] end
  end
  return read(self, component, name)
end

---Changes one field of a component.
---@param component ComponentName
---@param name FieldName
---@param value any
---@api Entity:set_field(component, name, value)
function entity:set_field(component, name, value)
  local shelf = shelf_of[component]
  if shelf then
    local at, accept = shelf.writable[self], shelf.accepts[name]
    local stored = at and accept and accept(value)
    if stored ~= nil then
      local cell, count = at + shelf.offsets[name], shelf.count + 1
      shelf.cells[cell], shelf.log[count], shelf.count = stored, cell, count
      return
    end
  end
  local field = field_of(self, component, name)
  if value == nil and field.kind ~= "entity" then check.refuse(nil, field.label, "a value") end
  write(self, component, { [name] = value or false }, true)
end

entities.field = entity.field

local pos = shelf_of.Pos
local SPLITTER <const> = 536870913.0
local LARGE <const> = 1e60

---Its `Pos`.
---@return number x
---@return number y
---@api Entity:position()
function entity:position()
  local at = pos.readable[self]
  if at then
    local cells = pos.cells
    return cells[at + 1], cells[at + 2]
  end
  return read(self, "Pos", "x"), read(self, "Pos", "y")
end

---Moves it.
---@param x number
---@param y number
---@api Entity:set_position(x, y)
function entity:set_position(x, y)
  local at = pos.writable[self]
  if at and math_type(x) and math_type(y) then
    -- The rounding of fields.lua, written out, as this and `move` are called most.
    -- Like check.number below, it turns -0 into 0.
    local big_x, big_y = x * SPLITTER, y * SPLITTER
    if big_x * big_x + big_y * big_y < LARGE and (x >= 1 or x == 0 or x * x > 1e-60)
      and (y >= 1 or y == 0 or y * y > 1e-60) then
      local cells, count = pos.cells, pos.count + 1
      cells[at + 1] = x - big_x + big_x
      cells[at + 2] = y - big_y + big_y
      pos.log[count] = at
      pos.count = count
      return
    end
  end
  write(self, "Pos", { x = check.number(x, "x"), y = check.number(y, "y") })
end

local position, set_position = entity.position, entity.set_position

---Adds to its `Pos`, through anything in the way, and returns where it then is.
---@param dx number
---@param dy number
---@return number x
---@return number y
---@api Entity:move_by(dx, dy)
function entity:move_by(dx, dy)
  local at, cells = pos.writable[self], pos.cells
  local x, y
  if at then
    x = cells[at + 1] -- one at a time, as a multiple assignment goes through spare registers
    y = cells[at + 2]
  else
    x, y = position(self)
  end
  -- Lua's own error serves here, as two calls of math.type would be a quarter of the time. The
  -- sums of a class with metamethods fail the `==`.
  x = x + dx
  y = y + dy
  if at and (x * x + y * y) // LARGE == 0 and (x >= 1 or x == 0 or x * x > 1e-60)
    and (y >= 1 or y == 0 or y * y > 1e-60) then
    local big_x, big_y, count = x * SPLITTER, y * SPLITTER, pos.count + 1
    x = x - big_x + big_x
    y = y - big_y + big_y
    cells[at + 1] = x
    cells[at + 2] = y
    pos.log[count] = at
    pos.count = count
    return x, y
  end
  set_position(self, x, y)
  return position(self)
end

---Gives it a component, in place of any that it has of that name.
---@param component ComponentName
---@param fields? Fields
---@api Entity:add(component, fields)
function entity:add(component, given)
  run.need_tick("change an entity")
  entities.need_alive(self)
  local values, packed = fields.whole(component, given == nil and {} or given)
  local record = own.change(self)
  if not record.spawned then
    run.give(function() return component_order("AddComponent", self, component, packed) end)
  end
  own.create(self, record, component, values, packed)
  shelves.withdraw(self, component)
  loans.renew(self, component)
end

---Takes a component away, if it has it.
---@param component ComponentName
---@api Entity:remove(component)
function entity:remove(component)
  run.need_tick("change an entity")
  if not entities.has(self, component) then return end
  local record = own.change(self)
  if not record.spawned then run.give(component_order("RemoveComponent", self, component)) end
  record.components[component], record.packed[component] = false, nil
  shelves.withdraw(self, component)
end

local function doom(handle)
  own.change(handle, true)
  shelves.withdraw(handle)
end

---Destroys it. Its descendants go at the end of the tick.
---@api Entity:destroy()
function entity:destroy()
  run.need_tick("destroy an entity")
  entities.need_alive(self)
  run.give(struct("Destroy", { entity = msgpack.id(entity_ids[self]) }))
  doom(self)
end

function entities.destroy_all(given)
  run.need_tick("destroy an entity")
  local list = entity_ids[given] and { given } or check.table(given, "what world:destroy takes")
  local all, unmet, ids = {}, {}, {}
  for at, handle in ipairs(list) do
    if not entity_ids[handle] then check.refuse(handle, ("item %d"):format(at), "an entity") end
    if not (own.records[handle] or columns.met[handle] or shelves.has_met(handle)) then
      unmet[#unmet + 1] = handle
    end
    all[at], ids[at] = handle, string.pack("<i8", entity_ids[handle])
  end
  if unmet[1] then shelves.fetch_shapes(unmet) end
  for _, handle in ipairs(all) do entities.need_alive(handle) end
  if not all[1] then return end
  run.give(struct("DestroyMany", { ids = msgpack.bytes(table.concat(ids)) }))
  for _, handle in ipairs(all) do doom(handle) end
end

-- The ids of those with all the named components.
function entities.matching(...)
  local ids = {}
  for at, handle in ipairs(listing.all(listing.query(...))) do ids[at] = entity_ids[handle] end
  return ids
end

-- For a field, the entities whose value may not be the kernel's: as the set `changed`, and in lists
-- by each value that they have had. It takes in only what has happened since the last call.
local function index_of(component, name)
  local key = component .. "." .. name
  local index = indices[key] or { changed = {}, by_value = {}, edited = 0, fresh = 0, batches = 0 }
  indices[key] = index
  local function take(list, taken)
    for at = taken + 1, #list do
      local handle = list[at]
      local value = is_alive(handle) and entities.has(handle, component)
        and read(handle, component, name)
      index.changed[handle] = true
      if value then
        index.by_value[value] = index.by_value[value] or {}
        table.insert(index.by_value[value], handle)
      end
    end
    return #list
  end
  index.edited = take(edited[component] or NONE, index.edited)
  index.fresh = take(own.fresh[component] or NONE, index.fresh)
  for at = index.batches + 1, #own.batches do
    if own.batches[at].shape[component] then take(own.batches[at].members, 0) end
  end
  index.batches = #own.batches
  return index
end

-- Those whose field, a name or an entity, has this value, in the order of their slots.
function entities.where(component, name, value, floor)
  run.need_world("read the world")
  if not shelf_of[component] then return {} end
  local index = index_of(component, name)
  local given = index.by_value[value] or NONE
  return listing.where(component, name, value, floor, index.changed, given, function(handle)
    return is_alive(handle) and entities.has(handle, component)
      and read(handle, component, name) == value
  end)
end

return entities
