-- What a question about neighbours must tell the kernel of this request's changes.
--
-- A script may ask hundreds of times in a tick, so a batch, a column or a death is never walked
-- again for each question. kernel/systems/near/answers.py lays the parts over one another.
local arrays = require "arrays"
local entities = require "entities"
local handles = require "handles"
local memory = require "memory"
local own = require "own"
local run = require "run"
local shelves = require "shelves"

local pack, address, entity_ids, MARK = string.pack, memory.address, handles.ids, arrays.MARK
local pos = shelves.of.Pos

local function is_of(has, subject, having, without)
  for _, name in ipairs(having) do
    if not has(subject, name) then return false end
  end
  for _, name in ipairs(without) do
    if has(subject, name) then return false end
  end
  return has(subject, "Pos")
end

local function packed_ids(list, from)
  local parts = {}
  for at = from, #list do parts[at - from + 1] = pack("<i8", entity_ids[list[at]]) end
  return table.concat(parts)
end

-- The members of each `spawn_many` of this kind.
local function born(having, without)
  local parts = { MARK }
  for _, batch in ipairs(own.batches) do
    if is_of(rawget, batch.shape, having, without) then
      batch.packed_ids = batch.packed_ids or packed_ids(batch.members, 1)
      parts[#parts + 1] = batch.packed_ids
    end
  end
  return table.concat(parts)
end

-- Those that were spawned or reshaped one at a time, and the places of those of this kind.
local function singles(having, without)
  local touched, present = { MARK }, { MARK }
  for _, handle in ipairs(own.singles) do
    if not own.records[handle].dead then
      touched[#touched + 1] = pack("<i8", entity_ids[handle])
      if is_of(entities.has, handle, having, without) then
        present[#present + 1] = pack("<i8dd", entity_ids[handle], handle:position())
      end
    end
  end
  return table.concat(touched), table.concat(present)
end

-- Deaths apart, it differs after any change to what `singles` gives. A column changes unseen.
local function stamp()
  return not pos.is_lent and #own.singles + #own.batches + own.edits + pos.flushed + pos.count
end

local function gone()
  local dead = own.dead
  dead.packed = (dead.packed or MARK) .. packed_ids(dead, (dead.count or 0) + 1)
  dead.count = #dead
  return dead.packed
end

return function(kind)
  local having = arrays.components(kind, "the components")
  local without = arrays.components(type(kind) == "table" and kind.without or nil, "`without`")
  local crowd = { having = having, without = without, floor = run.floor }
  if run.phase ~= "tick" then return crowd end
  local moved = memory.ask("moved", address(pos.cells), address(pos.log), pos.count)
  crowd.xs, crowd.ys = moved[1], moved[2]
  if own.version == 0 then return crowd end
  local key, now = table.concat(having, " ") .. "-" .. table.concat(without, " "), stamp()
  local known = own.crowds[key]
  if not (known and now and known.stamp == now) then
    known = { stamp = now, born = born(having, without), singles(having, without) }
    own.crowds[key] = known
  end
  crowd.born, crowd.touched, crowd.own, crowd.gone = known.born, known[1], known[2], gone()
  return crowd
end
