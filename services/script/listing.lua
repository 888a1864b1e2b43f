-- Which entities a query finds: those that the kernel holds for it, under the script's own changes.
local fields = require "fields"
local handles = require "handles"
local memory = require "memory"
local own = require "own"
local run = require "run"
local shelves = require "shelves"

local address, entity_ids, of = memory.address, handles.ids, handles.of

local listing = {}

local HEAD = 16
local KEPT_REQUESTS = 32
local SLOT = 0xFFFFFFFF

-- `queries` last a request. `lists` has the kernel's lists as handles, in two generations.
local queries, lists, older_lists, request = nil, {}, {}, 0

function listing.reset()
  queries, request = nil, request + 1
  if request % KEPT_REQUESTS == 0 then lists, older_lists = {}, lists end
end

local function has_all(set, names)
  for at = 1, #names do
    if not set[names[at]] then return false end
  end
  return true
end

-- The level of the scene that owns an entity of this shape.
local function level_of(shape)
  for name in next, shape do
    local level = string.match(name, "^InScene(%d+)$")
    if level then return tonumber(level) end
  end
  return 0
end

-- Whether it matches now, or nil if the script has not changed that.
local function matches(handle, record, query)
  if record.dead then return false end
  local is_touched, others = record.shape ~= nil, {}
  for _, name in ipairs(query.names) do
    local has = own.has(record, name)
    if has == false then return false end
    if has then is_touched = true else others[#others + 1] = name end
  end
  if not is_touched then return nil end
  if record.shape then return true end
  local shape = shelves.shape(handle)
  if level_of(shape) < query.floor or has_all(shape, query.names) then return nil end
  return has_all(shape, others) or nil
end

-- The ids that the script has taken out of the query, and those that it has brought in.
local function take_changes(query)
  local gone, extra, records = {}, {}, own.records
  local function consider(handle, record)
    local verdict = matches(handle, record, query)
    if verdict then
      extra[#extra + 1], query.has_old = entity_ids[handle], query.has_old or not record.shape
    elseif verdict == false and not record.shape then
      gone[#gone + 1] = entity_ids[handle]
    end
  end
  for _, entry in ipairs(own.order) do
    if entity_ids[entry] then
      consider(entry, records[entry])
    else
      local is_match = has_all(entry.shape, query.names)
      for _, handle in ipairs(entry.members) do
        if records[handle] ~= entry then
          consider(handle, records[handle])
        elseif is_match then
          extra[#extra + 1] = entity_ids[handle]
        end
      end
    end
  end
  return gone, extra
end

local function are_same(a, b)
  if #a ~= #b then return false end
  for at = 1, #a do
    if a[at] ~= b[at] then return false end
  end
  return true
end

-- The same table for as long as the query finds the same entities. Others keep things in it.
function listing.query(...)
  run.need_world("read the world")
  local names, floor = { ... }, run.floor or 0
  for index = 1, math.max(1, select("#", ...)) do fields.declared(names[index]) end
  local text = table.concat(names, " ")
  local key = floor .. text
  queries = queries or {}
  local query = queries[key]
  if query and query.version == own.version then return query end
  local new = { names = names, text = text, floor = floor, key = key }
  new.gone, new.extra = take_changes(new)
  if not (query and are_same(new.gone, query.gone) and are_same(new.extra, query.extra)) then
    query = new
  end
  queries[key], query.version = query, own.version
  return query
end

-- Python's number for its rows, how many they are, and their revision if they are the kernel's.
function listing.select(query)
  local gone, extra = query.gone, query.extra
  local view = memory.ask("select", query.text, query.floor, not query.has_old,
    address(gone), #gone, address(extra), #extra)
  return view[1], view[2], view[3]
end

function listing.handles_of(view, count)
  local list = memory.grow({}, 0, count)
  memory.call("ids", view, address(list))
  for at = 1, count do list[at] = of(list[at]) end
  return list
end

-- The list must only be read.
function listing.all(query)
  if not query.handles then
    local view, count, revision = listing.select(query)
    local kept = lists[query.key] or older_lists[query.key]
    if not kept or kept.revision ~= revision then
      kept = { revision = revision, handles = listing.handles_of(view, count) }
    end
    memory.call("discard", view)
    if revision ~= 0 then lists[query.key], older_lists[query.key] = kept, nil end
    query.handles = kept.handles
  end
  return query.handles
end

local function head(query)
  query.head = query.head or memory.ask("head", query.text, query.floor, HEAD)
  return query.head[1], query.head[2]
end

function listing.count(query)
  if query.handles then return #query.handles end
  local count = head(query) + #query.extra
  for _, id in ipairs(query.gone) do
    if #query.gone > HEAD then return #listing.all(query) end
    local shape = shelves.shape(of(id))
    if query.floor > 0 and has_all(shape, query.names) then return #listing.all(query) end
    if has_all(shape, query.names) then count = count - 1 end
  end
  return count
end

function listing.first(query)
  if query.handles then return query.handles[1] end
  local total, ids = head(query)
  local gone = {}
  for _, id in ipairs(query.gone) do gone[id] = true end
  for _, id in ipairs(ids) do
    if not gone[id] then return of(id) end
  end
  if total > HEAD then return listing.all(query)[1] end
  return query.extra[1] and of(query.extra[1])
end

local function is_in_reach(handle, floor)
  local record = own.records[handle]
  return floor == 0 or record and record.shape or level_of(shelves.shape(handle)) >= floor
end

local function by_slot(a, b) return entity_ids[a] & SLOT < entity_ids[b] & SLOT end

-- Those whose field, a name or an entity, has this value, in the order of their slots.
-- `holds(handle)` says so of one that the script may have changed, as it has those in `edited`.
function listing.where(component, name, value, floor, edited, holds)
  local found, seen, records = {}, {}, own.records
  local function consider(handle)
    if not seen[handle] and holds(handle) and is_in_reach(handle, floor) then found[#found + 1] = handle end
    seen[handle] = true
  end
  for _, handle in ipairs(edited) do consider(handle) end
  for _, handle in ipairs(own.fresh[component] or own.NONE) do consider(handle) end
  local record = records[value]
  if not (record and record.shape) then
    local key = component .. "." .. name
    for _, id in ipairs(memory.ask("where", key, entity_ids[value] or value, floor)) do
      local handle = of(id)
      if records[handle] then
        consider(handle)
      elseif not seen[handle] then
        found[#found + 1] = handle
      end
    end
  end
  table.sort(found, by_slot)
  return found
end

return listing
