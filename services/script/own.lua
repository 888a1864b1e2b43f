-- The entities that the script has spawned, destroyed or reshaped in this tick.
--
-- `records` maps a handle to:
--   components  name to values for one that an order of this tick creates, or false if removed.
--               The world has those only from the commit, so writes are folded into that order
--   packed      name to the fields of that order
--   shape       for a new entity, the set of its other components
--   spawned     whether that order is its spawn
--   dead
-- The entities of one `spawn_many` share a record, with `members`, until one is changed.
local own = { NONE = {} }

function own.reset()
  if own.version ~= 0 then
    -- `order` has handles and batches, and `fresh` maps a component to a list of handles.
    own.records, own.order, own.fresh, own.version = {}, {}, {}, 0
    -- The handles that were changed when they already had a record.
    own.again = {}
    -- For crowds.lua: the handles that have a record of their own, the dead, the batches, the
    -- handle of each other change than a death, and what it has made of those.
    own.singles, own.dead, own.batches, own.edited, own.crowds = {}, {}, {}, {}, {}
  end
end

own.reset()

function own.note(handle_or_batch)
  own.order[#own.order + 1], own.version = handle_or_batch, own.version + 1
end

-- The record of a handle, to be changed.
function own.change(handle, is_doomed)
  local record = own.records[handle]
  if record then own.again[#own.again + 1] = handle else own.note(handle) end
  if not record or record.members then
    record = { components = {}, packed = {}, shape = record and record.shape }
    own.records[handle] = record
    if not is_doomed then own.singles[#own.singles + 1] = handle end
  end
  own.version = own.version + 1
  if is_doomed then
    record.dead, own.dead[#own.dead + 1] = true, handle
  else
    own.edited[#own.edited + 1] = handle
  end
  return record
end

function own.create(handle, record, component, values, packed)
  local fresh = own.fresh[component] or {}
  own.fresh[component], fresh[#fresh + 1] = fresh, handle
  record.components[component], record.packed[component] = values, packed
end

-- Whether it has the component, or nil if that is as the last tick left it.
function own.has(record, component)
  local values = record.components[component]
  if values ~= nil then return values and true end
  if record.shape then return record.shape[component] or false end
end

return own
