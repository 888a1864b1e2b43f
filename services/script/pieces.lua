-- The bytes of a large stored table are kept in pieces, so that a tick encodes those that it
-- changed. They are a cache: the bytes are the same without them.
--
-- While a record has `pieces`, each write puts its key in the set `edits`. `pieces` has:
--   items   the bytes of each SIZE items of the list, which had `length`
--   runs    the other keys in order, in lists of about SIZE that each have their `bytes`
local encoding = require "encoding"
local tables = require "tables"

local next, rawget, math_type, before = next, rawget, math.type, tables.before

local pieces = {}

local SIZE = 64
-- Long strings are not worth holding twice.
local BYTES_MIN, ENTRY_BYTES_MAX = 1024, 128
-- A table that changes all over is cut up again only this often.
local WHOLES_PER_TRY = 16

local function is_item(key, length)
  return math_type(key) == "integer" and key >= 1 and key <= length
end

local function cut(keys, runs, data)
  for first = 1, #keys, SIZE do
    local last = #keys - first < 2 * SIZE and #keys or first + SIZE - 1
    local run = table.move(keys, first, last, 1, {})
    run.bytes, runs[#runs + 1] = encoding.entries(data, run), run
    if last == #keys then break end
  end
  return runs
end

-- The last run that does not begin after `key`, or else the first.
local function run_for(runs, key)
  local low, high = 1, #runs
  while low < high do
    local middle = (low + high + 1) // 2
    if before(key, runs[middle][1]) then high = middle - 1 else low = middle end
  end
  return low
end

-- `touched` maps the place of a run to the set of its keys that were edited.
local function mend_runs(old, touched, data, length)
  local runs = {}
  for at = 1, math.max(#old, 1) do
    local keys = touched[at]
    if keys then
      for _, key in ipairs(old[at] or {}) do keys[key] = true end
      for key in next, keys do
        if rawget(data, key) == nil or is_item(key, length) then keys[key] = nil end
      end
      cut(tables.sorted_keys(keys), runs, data)
    else
      runs[#runs + 1] = old[at]
    end
  end
  return runs
end

-- False if too much has changed for it to pay.
local function mend(kept, edits, data, length)
  local low, high = math.min(length, kept.length), math.max(length, kept.length)
  local allowed = (#kept.items + #kept.runs) * SIZE // 8 - (high - low)
  for key in next, edits do
    allowed = allowed - 1
    -- A key that was collected has lost its place in the order.
    if allowed < 0 or not tables.is_ordered(key) then return false end
  end
  for key = low + 1, high do edits[key] = true end
  local touched = {}
  for key in next, edits do
    if is_item(key, high) then kept.items[(key - 1) // SIZE + 1] = false end
    if not is_item(key, low) then
      local at = run_for(kept.runs, key)
      touched[at] = touched[at] or {}
      touched[at][key] = true
    end
  end
  if next(touched) then kept.runs = mend_runs(kept.runs, touched, data, length) end
  kept.length = length
  return true
end

local function joined(kept, record)
  local data, length, items = record.__index, record.length, {}
  for at = 1, (length + SIZE - 1) // SIZE do
    items[at] = kept.items[at]
      or encoding.items(data, (at - 1) * SIZE + 1, math.min(at * SIZE, length))
  end
  kept.items = items
  local parts = table.move(items, 1, #items, 2, { encoding.value(length) })
  for _, run in ipairs(kept.runs) do parts[#parts + 1] = run.bytes end
  parts[#parts + 1] = encoding.class(record)
  return table.concat(parts)
end

function pieces.drop(record)
  record.pieces, record.edits = nil, nil
end

function pieces.encode(record)
  -- The order of a table that has lost keys may still hold some that have now been collected.
  if record.keys and record.keys.thinned then record.keys, record.was_searched = nil, nil end
  local kept = record.pieces
  if kept and not mend(kept, record.edits, record.__index, record.length) then
    pieces.drop(record)
    kept = nil
  elseif not kept and record.wholes and record.wholes % WHOLES_PER_TRY == 1 then
    kept = { items = {}, length = record.length }
    kept.runs, record.wholes = cut(encoding.other_keys(record), {}, record.__index), 2
  end
  if not kept then
    local bytes = encoding.encode(record)
    if #bytes >= BYTES_MIN then record.wholes = (record.wholes or 0) + 1 end
    return bytes
  end
  local bytes = joined(kept, record)
  record.pieces, record.edits = kept, {}
  if #bytes > (#kept.items + #kept.runs) * SIZE * ENTRY_BYTES_MAX then pieces.drop(record) end
  return bytes
end

return pieces
