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

-- The list of the query's that the handle belongs in, if any.
local function list_for(handle, query)
  local record = own.records[handle]
  local verdict = matches(handle, record, query)
  return verdict and query.extra or verdict == false and not record.shape and query.gone or nil
end

-- Adds to `gone` the ids that the script has taken out of the query since it was last asked, and to
-- `extra` those that it has brought in. Returns whether there were any.
local function take_changes(query)
  local records, listed, had = own.records, query.listed, #query.gone + #query.extra
  local function consider(handle, list)
    if not list then return end
    list[#list + 1], listed[handle] = entity_ids[handle], list
    query.has_old = query.has_old or list == query.extra and not records[handle].shape
  end
  for at = query.noted + 1, #own.order do
    local entry = own.order[at]
    if entity_ids[entry] then
      consider(entry, list_for(entry, query))
    else
      local list = has_all(entry.shape, query.names) and query.extra
      for _, handle in ipairs(entry.members) do
        if records[handle] == entry then consider(handle, list)
        else consider(handle, list_for(handle, query)) end
      end
    end
  end
  query.noted, query.again = #own.order, #own.again
  return #query.gone + #query.extra > had
end

-- False if an entity that it had placed now belongs elsewhere.
local function catch_up(query)
  local again, has_grown = query.again, take_changes(query)
  if has_grown then query.handles, query.view = nil, nil end
  for at = again + 1, #own.again do
    local handle = own.again[at]
    if list_for(handle, query) ~= query.listed[handle] then return false end
  end
  return true
end

-- Others keep `handles` and `view` in it, for as long as it finds the same entities.
function listing.query(...)
  run.need_world("read the world")
  local names, floor = { ... }, run.floor or 0
  for index = 1, math.max(1, select("#", ...)) do fields.declared(names[index]) end
  local text = table.concat(names, " ")
  local key = floor .. text
  queries = queries or {}
  local query = queries[key]
  if query and query.version == own.version then return query end
  if not (query and catch_up(query)) then
    local new = {
      names = names, text = text, floor = floor, key = key, head = query and query.head,
      gone = {}, extra = {}, listed = {}, noted = 0, counted = 0, lost = 0, skipped = 0,
    }
    take_changes(new)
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

-- What the query found before the script's changes.
local function unchanged(query)
  query.unchanged = query.unchanged or listing.all({
    text = query.text, floor = query.floor, key = query.key, gone = own.NONE, extra = own.NONE,
  })
  return query.unchanged
end

-- `lost` is how many of the first `counted` in `gone` were the kernel's.
function listing.count(query)
  if query.handles then return #query.handles end
  local gone, new = query.gone, {}
  for at = query.counted + 1, #gone do new[#new + 1] = of(gone[at]) end
  if new[2] then shelves.fetch_shapes(new) end
  for _, handle in ipairs(new) do
    local shape = shelves.shape(handle)
    if has_all(shape, query.names) and (query.floor == 0 or level_of(shape) >= query.floor) then
      query.lost = query.lost + 1
    end
  end
  query.counted = #gone
  return head(query) + #query.extra - query.lost
end

-- The first `skipped` of the kernel's are gone.
function listing.first(query)
  if query.handles then return query.handles[1] end
  local total, ids = head(query)
  for at = query.skipped + 1, total do
    local handle = at <= HEAD and of(ids[at]) or unchanged(query)[at]
    if query.listed[handle] ~= query.gone then return handle end
    query.skipped = at
  end
  return query.extra[1] and of(query.extra[1])
end

local function is_in_reach(handle, floor)
  local record = own.records[handle]
  return floor == 0 or record and record.shape or level_of(shelves.shape(handle)) >= floor
end

local function by_slot(a, b) return entity_ids[a] & SLOT < entity_ids[b] & SLOT end

-- Those whose field, a name or an entity, has this value, in the order of their slots.
-- `holds(handle)` says so of one that the script may have changed. Those are in the set `changed`,
-- and the ones that it has given this value are in the list `given`.
function listing.where(component, name, value, floor, changed, given, holds)
  local found, seen, records = {}, {}, own.records
  local function consider(handle)
    if not seen[handle] and holds(handle) and is_in_reach(handle, floor) then found[#found + 1] = handle end
    seen[handle] = true
  end
  for _, handle in ipairs(given) do consider(handle) end
  local record = records[value]
  if not (record and record.shape) then
    local key = component .. "." .. name
    for _, id in ipairs(memory.ask("where", key, entity_ids[value] or value, floor)) do
      local handle = of(id)
      if records[handle] or changed[handle] then
        consider(handle)
      else
        found[#found + 1] = handle
      end
    end
  end
  table.sort(found, by_slot)
  return found
end

return listing
