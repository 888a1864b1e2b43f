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

-- Notes the place of one that was spawned or reshaped alone, if it is of this kind.
local function look_at(known, handle, having, without)
  local record, place = own.records[handle], ""
  if not record.dead and is_of(entities.has, handle, having, without) then
    place = pack("<i8dd", entity_ids[handle], handle:position())
    if not record.components.Pos then known.shelved[handle] = true end
  end
  known.places[known.rows[handle]] = place
end

-- Looks again at those that have changed. Nothing tells which of the shelf's places have.
local function catch_up(known, having, without)
  local singles, edited, rows = own.singles, own.edited, known.rows
  local has_moved = known.moves ~= pos.count and next(known.shelved)
  if known.batches ~= #own.batches then known.born = born(having, without) end
  if known.own and not (has_moved or #known.ids <= #singles or known.edits < #edited) then return end
  for at = #known.ids, #singles do
    known.ids[at + 1], rows[singles[at]] = pack("<i8", entity_ids[singles[at]]), at + 1
    look_at(known, singles[at], having, without)
  end
  for at = known.edits + 1, #edited do
    if rows[edited[at]] then look_at(known, edited[at], having, without) end
  end
  for handle in next, has_moved and known.shelved or own.NONE do
    look_at(known, handle, having, without)
  end
  known.touched, known.own = table.concat(known.ids), table.concat(known.places)
end

local function known_of(having, without)
  local key = table.concat(having, " ") .. "-" .. table.concat(without, " ")
  local known = own.crowds[key]
  -- A column changes unseen.
  if not known or pos.is_lent or known.flushed ~= pos.flushed then
    known = { ids = { MARK }, places = { MARK }, rows = {}, shelved = {}, edits = #own.edited }
  end
  catch_up(known, having, without)
  known.edits, known.batches, known.moves = #own.edited, #own.batches, pos.count
  known.flushed, own.crowds[key] = not pos.is_lent and pos.flushed, known
  return known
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
  local known = known_of(having, without)
  crowd.born, crowd.touched, crowd.own, crowd.gone = known.born, known.touched, known.own, gone()
  return crowd
end
