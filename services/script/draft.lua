-- This tick's orders about grids and histories. Each question brings the kernel those that it has
-- not seen, and it answers as if they had been carried out.
local kernel = require "kernel"
local msgpack = require "msgpack"
local run = require "run"

-- `version` goes up with each edit and each request, so that a cache can tell that it is stale.
local draft = { version = 0 }

local BATCH_CELLS_MAX = 1 << 16

-- The packed orders, how many of them the kernel has, and the cell edits not yet among them.
local log, known, batches = {}, 0, {}

function draft.reset()
  draft.version = draft.version + 1
  if log[1] or batches[1] then log, known, batches = {}, 0, {} end
end

local function fields_of(batch)
  if not batch.fields then
    batch.fields = { name = batch.name, packed = "\xff" .. table.concat(batch.edits) }
    batch.edits = nil
  end
  return batch.fields
end

local function close_batches()
  if not batches[1] then return end
  for _, batch in ipairs(batches) do
    log[#log + 1] = msgpack.encode({ "tw:set_cells", fields_of(batch) })
  end
  batches = {}
end

function draft.ask(question, fields)
  close_batches()
  if log[1] then
    fields.known, fields.edits = known, table.move(log, known + 1, #log, 1, {})
  end
  -- After an error, which a script may catch, there is no telling what the kernel has.
  known = 0
  local answer = kernel.inquire(question, fields)
  known = #log
  return answer
end

-- Gives an order, once the kernel has tried it. Returns what its handler did.
function draft.order(action, name, fields)
  run.need_tick(action)
  local order = msgpack.encode({ name, fields })
  local result = draft.ask("grids.trial", { order = order })
  known = 0
  kernel.call(action, name, fields)
  log[#log + 1], known, draft.version = order, #log + 1, draft.version + 1
  return result
end

-- An edit that the caller has checked. Those in a row are one order. Returns whether that is full.
function draft.set(name, x, y, code)
  local batch = batches[name]
  if not batch then
    batch = { name = name, edits = {} }
    kernel.call("change a grid", "tw:set_cells", function() return fields_of(batch) end)
    batches[name], batches[#batches + 1] = batch, batch
  end
  local count = #batch.edits + 1
  batch.edits[count], draft.version = string.pack("<i4i4i4", x, y, code), draft.version + 1
  if count < BATCH_CELLS_MAX then return false end
  close_batches()
  return true
end

return draft
