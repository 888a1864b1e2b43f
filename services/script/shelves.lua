-- The numbers of the entities that scripts read one at a time, kept from tick to tick.
--
-- Each component has a shelf. resident/shelves.py fills `cells` on its first use in a request:
--   cells     for each row, an id (negative if it lacks the component) and then the raw fields
--   offsets   a raw field's name to its place after the id
--   rows      an id to the index of its first cell
--   index     the same by handle, for those that are present and in use
--   readable  `index`, or an empty table when a call must take the long way. So is `writable`
--   log       the indices of the `count` cells that were written since the last flush. That of
--             an id stands for its whole row. `flushed` is how many there were before
--   known     by that index, the other fields of the rows that were asked for, until any changes.
--             By a field's name, its blocks
-- Which rows there are depends on the past, so nothing that a script sees may depend on it.
local handles = require "handles"
local host = require "host"
local memory = require "memory"
local msgpack = require "msgpack"
local own = require "own"
local run = require "run"
local tables = require "tables"

local address, entity_ids = memory.address, handles.ids

local NONE = {}
local FOLLOWING_MIN, FOLLOWING_MAX = 8, 8192
local REVIEW_REQUESTS, IDLE_REQUESTS = 16, 256
local SMALL_ROWS, SAMPLES, BLOCK_ROWS = 256, 16, 64

local shelves = { of = {} }
local used, stocked, request = {}, {}, 0
-- For a handle that a search of this request found, the list of all that it found.
local found_with = {}

local function empty(shelf)
  shelf.cells, shelf.rows, shelf.index, shelf.log, shelf.size, shelf.room = {}, {}, {}, {}, 0, 0
  shelf.epoch, shelf.samples, shelf.is_counting, stocked[shelf] = 0, nil, false, nil
  shelf.known = {}
end

local function new_shelf(component, declared)
  local shelf = {
    component = component, names = {}, offsets = {}, accepts = {}, plain_names = {},
    readable = NONE, writable = NONE, count = 0, flushed = 0, reviewed_at = 0,
  }
  for _, name in ipairs(tables.sorted_keys(declared)) do
    local names = declared[name].accept and shelf.names or shelf.plain_names
    names[#names + 1] = name
    if names == shelf.names then
      shelf.offsets[name], shelf.accepts[name] = #names, declared[name].accept
    end
  end
  shelf.stride = #shelf.names + 1
  empty(shelf)
  return shelf
end

require "fields"
for component, declared in next, host.game.components do
  shelves.of[component] = new_shelf(component, declared)
end
-- Its one field numbers the entity's set of components.
local shapes = new_shelf("", { shape = { accept = true } })
local shape_sets = {}

-- Takes in the rows from `start` on, of the `size` that Python now has.
local function load(shelf, start, size, epoch)
  if epoch ~= shelf.epoch then
    shelf.epoch, shelf.size, shelf.rows, shelf.index, start = epoch, 0, {}, {}, 0
    shelf.known = {}
    if shelf == shapes then shape_sets = {} end
  end
  if size == 0 then return end
  local cells, stride, rows = shelf.cells, shelf.stride, shelf.rows
  memory.grow(cells, shelf.room, size * stride)
  shelf.room, stocked[shelf] = math.max(shelf.room, size * stride), true
  local lost = memory.call("load", shelf.component, address(cells), start, shelf.size)
  for _, id in ipairs(lost and msgpack.decode(lost) or NONE) do
    shelf.index[handles.of(id)] = nil
  end
  for at = shelf.size * stride + 1, size * stride, stride do
    local id = cells[at]
    rows[id < 0 and -id or id] = at
  end
  shelf.size = size
end

local function open(shelf)
  shelf.readable = shelf.is_lent and NONE or shelf.index
  shelf.writable = run.phase == "tick" and shelf.readable or NONE
end

local function fetch(shelf, ids, following)
  local answer = memory.ask("fetch", shelf.component, address(ids), #ids, following)
  load(shelf, shelf.size, answer[1], answer[2])
  open(shelf)
end

local function fetch_all(shelf, list)
  local ids, listed = {}, {}
  for _, handle in ipairs(list) do
    local id = entity_ids[handle]
    if not (shelf.rows[id] or listed[id]) then ids[#ids + 1], listed[id] = id, true end
  end
  if ids[1] then fetch(shelf, ids, 0) end
end

-- Those that are found together are read together, wherever the world keeps them. The list is
-- the shelves' from now on.
function shelves.expect(list)
  for at = 1, #list do found_with[list[at]] = list end
end

local function keep_only_used(shelf)
  local ids = {}
  for handle in next, shelf.index do ids[#ids + 1] = entity_ids[handle] end
  if 2 * #ids >= shelf.size then return end
  table.sort(ids)
  memory.call("clear", shelf.component)
  empty(shelf)
  if ids[1] then fetch(shelf, ids, 0) end
end

-- A read leaves no mark, so a few handles are taken out of the index to see if they come back.
-- If most do not, all are taken out, and only those that come back are kept.
local function review(shelf)
  local samples, back = shelf.samples, 0
  shelf.reviewed_at, shelf.samples = request, nil
  for _, handle in ipairs(samples or NONE) do back = back + (shelf.index[handle] and 1 or 0) end
  if shelf.is_counting then
    shelf.is_counting = false
    keep_only_used(shelf)
  elseif samples and 2 * back < SAMPLES then
    shelf.index, shelf.is_counting = {}, true
  else
    shelf.samples = {}
    for sample = 1, SAMPLES do
      local row = (sample * shelf.size // SAMPLES + request) % shelf.size
      local handle = handles.of(math.abs(shelf.cells[row * shelf.stride + 1]))
      shelf.samples[sample], shelf.index[handle] = handle, nil
    end
  end
end

local function enlist(shelf)
  if shelf.used_at ~= request then
    used[#used + 1], shelf.used_at, shelf.hits = shelf, request, 0
  end
end

local function activate(shelf)
  enlist(shelf)
  local answer = memory.ask("shelf_size", shelf.component)
  if answer[3] ~= shelf.plain_revision then shelf.known, shelf.plain_revision = {}, answer[3] end
  load(shelf, 0, answer[1], answer[2])
  if shelf.size > SMALL_ROWS and request - shelf.reviewed_at >= REVIEW_REQUESTS then
    review(shelf)
  end
  shelf.is_active = true
  open(shelf)
end

-- The index of the entity's first cell, or nil if it is stale or lacks the component.
function shelves.find(shelf, handle)
  if not shelf.is_active then activate(shelf) end
  local at = shelf.index[handle]
  if at then return at end
  local id = entity_ids[handle]
  at = shelf.rows[id]
  if at then
    shelf.hits = shelf.hits + 1
  elseif found_with[handle] then
    fetch_all(shelf, found_with[handle])
    at = shelf.rows[id]
  else
    -- Rows that were fetched ahead and then used earn a longer look ahead.
    fetch(shelf, { id }, math.min(FOLLOWING_MIN + 2 * shelf.hits, FOLLOWING_MAX))
    at = shelf.rows[id]
  end
  if shelf.cells[at] < 0 then return nil end
  shelf.index[handle] = at
  return at
end

-- The set of its components as the last tick left them, or nil if it was stale then.
function shelves.shape(handle)
  local at = shapes.readable[handle] or shelves.find(shapes, handle)
  if not at then return nil end
  local number = shapes.cells[at + 1]
  shape_sets[number] = shape_sets[number] or memory.ask("shape", number)
  return shape_sets[number]
end

-- Whether this request has found it to be alive.
function shelves.has_met(handle)
  for at = 1, #used do
    if used[at].is_active and used[at].index[handle] then return true end
  end
end

-- One question for all of `list`, in place of one each.
function shelves.fetch_shapes(list)
  if not shapes.is_active then activate(shapes) end
  fetch_all(shapes, list)
end

-- The fields that are not raw, to be read only.
function shelves.plain(shelf, handle, at)
  local values = shelf.plain and shelf.plain[handle]
  if values then return values end
  -- What a batch of this request gave an entity is not yet the world's, and may never be.
  local is_settled = not own.records[handle]
  values = is_settled and shelf.known[at]
    or memory.ask("plain", shelf.component, (at - 1) // shelf.stride)
  if is_settled then
    shelf.known[at] = values
  else
    shelf.plain = shelf.plain or {}
    shelf.plain[handle] = values
  end
  return values
end

-- One of those. A crowd's come in blocks of rows, since a change to any row voids them all.
function shelves.plain_field(shelf, handle, at, name)
  if shelf.known[at] or own.records[handle] or shelf.plain and shelf.plain[handle] then
    return shelves.plain(shelf, handle, at)[name]
  end
  local row, blocks = (at - 1) // shelf.stride, shelf.known[name] or {}
  local first = row - row % BLOCK_ROWS
  if not blocks[first] or row - first >= blocks[first][1] then
    blocks[first] = memory.ask("plain_block", shelf.component, name, first, BLOCK_ROWS)
    shelf.known[name] = blocks
  end
  return blocks[first][2][row - first + 1]
end

-- It lasts for the request.
function shelves.write_plain(shelf, handle, at, name, value)
  local values = {}
  for key, held in next, shelves.plain(shelf, handle, at) do values[key] = held end
  shelf.plain = shelf.plain or {}
  shelf.plain[handle], values[name] = values, value
end

function shelves.write(shelf, cell, value)
  local count = shelf.count + 1
  shelf.cells[cell], shelf.log[count], shelf.count = value, cell, count
end

-- Sends calls on this entity the long way, for one component or all.
function shelves.withdraw(handle, component)
  if component then
    shelves.of[component].index[handle] = nil
  else
    for shelf in next, stocked do shelf.index[handle] = nil end
  end
end

local function by_component(a, b) return a.component < b.component end

-- Gives what has been written as orders, at this place among the others.
function shelves.flush()
  local written
  for at = 1, #used do
    if used[at].count > 0 then
      written = written or {}
      written[#written + 1] = used[at]
    end
  end
  if not written then return end
  table.sort(written, by_component)
  for _, shelf in ipairs(written) do
    run.give(msgpack.NIL)
    memory.call("flush", shelf.component, address(shelf.cells), address(shelf.log), shelf.count)
    shelf.flushed, shelf.count = shelf.flushed + shelf.count, 0
  end
end

-- Has the shelf filled again before its next use, as Python has heard of other writes.
-- `is_lent` says that columns have some of its fields for the rest of the request.
function shelves.refresh(component, is_lent)
  local shelf = shelves.of[component]
  shelves.flush()
  enlist(shelf)
  shelf.is_active, shelf.is_lent = false, shelf.is_lent or is_lent
  shelf.readable, shelf.writable = NONE, NONE
end

function shelves.reset()
  for at = #used, 1, -1 do
    local shelf = used[at]
    shelf.readable, shelf.writable, shelf.count, used[at] = NONE, NONE, 0, nil
    shelf.is_active, shelf.is_lent, shelf.plain = false, false, nil
  end
  if next(found_with) then found_with = {} end
  request = request + 1
  if request % REVIEW_REQUESTS > 0 then return end
  for shelf in next, stocked do
    local patience = shelf.size > SMALL_ROWS and REVIEW_REQUESTS or IDLE_REQUESTS
    if request - shelf.used_at > patience then empty(shelf) end
  end
end

return shelves
