-- The tables that live in the world: their ids, which of them changed, and their collection.
local classes = require "classes"
local collector = require "collector"
local encoding = require "encoding"
local faults = require "faults"
local handles = require "handles"
local named = require "named"
local pieces = require "pieces"
local run = require "run"
local tables = require "tables"

local next, type, math_type = next, type, math.type
local records, entity_ids, same = tables.records, handles.ids, tables.same

local store = {}

-- Format 1 is format 2 with no `visits`.
local ROOT_ID, FORMAT = 0, 2
local COLLECTION_GAP_MIN = 64
-- Processors disagree on the sign of a NaN, so only this one is stored.
local NAN = string.unpack("<d", "\0\0\0\0\0\0\xf8\x7f")

-- `changed` maps an id to its record, or to false for a table that was collected.
local by_id, changed, awaited, next_id = {}, {}, {}, ROOT_ID
-- Whether this tick overwrote a reference to a table, which is the only way to make garbage.
local dropped = false
local write

local function guard(t, id, data, class)
  local record = {
    __index = data, __newindex = write, __len = tables.length, id = id,
    length = tables.border(data),
  }
  records[t], by_id[id] = record, t
  if class then tables.inherit(t, record, class) end
  debug.setmetatable(t, record)
  return record
end

local REMEDY = "They hold numbers, strings, booleans, entities and tables: store a name, and look "
  .. "the rest up by it."

local function refuse(what, trail, remedy)
  local path = ""
  while trail do
    path, trail = tables.step(trail.key) .. path, trail.parent
  end
  path = path:gsub("^%.", "")
  faults.raise("cannot store %s in `game` or `state` (at `%s`). %s", what, path, remedy or REMEDY)
end

local function class_for(meta, trail)
  if not meta then return nil end
  local class, flaw = classes.resolve(meta)
  return class or refuse("a table with a metatable that " .. flaw, trail, classes.REMEDY)
end

-- Adds `value` to `found` if it is a table that is not stored yet.
local function meet(found, value, key, parent, as_key)
  local kind = type(value)
  if kind == "function" or kind == "thread" then
    refuse(kind == "thread" and "a coroutine" or "a function", { key = key, parent = parent })
  end
  if kind ~= "table" or entity_ids[value] or named.keys[value] then return end
  local record = records[value]
  if record and record.id then return end
  local trail = { table = value, key = key, parent = parent }
  trail.class = class_for(record and record.meta or not record and debug.getmetatable(value), trail)
  if record and as_key then
    refuse("a file-level table as a key", trail)
  elseif not found[value] then
    -- A constant has to stay one, so the store takes a copy.
    found[#found + 1], found[value] = trail, record and {} or value
  end
end

-- Every new table under an entry, breadth first and in key order, so that ids are repeatable.
-- Nothing changes until all are known to be fit, in case a pcall catches the refusal.
local function survey(key, value)
  local found, at = {}, 1
  meet(found, key, key, nil, true)
  meet(found, value, key)
  while found[at] do
    local trail = found[at]
    local data = tables.contents(trail.table)
    local keys = tables.sorted_keys(data)
    for index = 1, #keys do
      meet(found, keys[index], keys[index], trail, true)
      meet(found, data[keys[index]], keys[index], trail)
    end
    at = at + 1
  end
  return found
end

-- Stores what is new under an entry, and returns the value to keep for it.
local function adopt(key, value)
  local found = survey(key, value)
  for _, trail in ipairs(found) do
    local source, data = trail.table, {}
    local moving = not records[source]
    for inner_key, inner in next, tables.contents(source) do
      if type(inner) == "table" then inner = found[inner] or inner
      elseif inner ~= inner then inner = NAN end
      data[inner_key] = inner
      if moving then source[inner_key] = nil end
    end
    changed[next_id] = guard(found[source], next_id, data, trail.class)
    next_id = next_id + 1
  end
  return type(value) == "table" and found[value] or value
end

local PLAIN = { ["nil"] = true, boolean = true, number = true, string = true }

local function needs_adopting(value)
  local record = records[value]
  return not (entity_ids[value] or record and record.id or named.keys[value])
end

local function note_added(record, data, key)
  record.keys, record.was_searched = nil, nil
  local length = record.length
  if key == length + 1 then
    repeat length = length + 1 until rawget(data, length + 1) == nil
    record.length = length
  end
end

local function note_removed(record, key)
  if record.keys then record.keys.thinned = true end
  if records[key] then dropped = true end
  local index = math_type(key) and math.tointeger(key)
  if index and index >= 1 and index <= record.length then record.length = index - 1 end
end

function write(t, key, value)
  if run.phase ~= "tick" then run.need_tick("change `game` or `state`") end
  local record = records[t]
  local data = record.__index
  local old
  if record.meta then old = rawget(data, key) else old = data[key] end
  local was_table = records[old]
  if old == nil then
    if key == nil or key ~= key then faults.raise("table index is %s", key and "NaN" or "nil") end
    if value == nil then return end
  elseif (was_table or old == value) and same(old, value) then
    return
  end
  if not PLAIN[type(value)] and needs_adopting(value)
    or old == nil and not PLAIN[type(key)] and needs_adopting(key) then
    value = adopt(key, value)
  elseif value ~= value then
    value = NAN
  end
  data[key], changed[record.id] = value, record
  if record.edits then record.edits[key] = true end
  if old == nil then return note_added(record, data, key) end
  if was_table then dropped = true end
  if value == nil then note_removed(record, key) end
end

-- Moves the items from `first` to `last` by one place, as a write of each would. It does nothing,
-- and returns false, unless they stay within a stored list.
function store.shift(t, first, last, by)
  local record = records[t]
  if not (record and record.id and run.phase == "tick" and first <= last)
    or math.min(first, first + by) < 1 or math.max(last, last + by) > record.length then
    return false
  end
  local data = record.__index
  for at = first, last do
    local old = data[at + by]
    dropped = dropped or records[old] ~= nil and not rawequal(old, data[at])
    if dropped then break end
  end
  table.move(data, first, last, first + by)
  changed[record.id] = record
  pieces.drop(record)
  return true
end

-- setmetatable, for a table that is stored already.
function store.set_class(t, meta)
  run.need_tick("change `game` or `state`")
  local record = records[t]
  if meta ~= nil and type(meta) ~= "table" then faults.raise("a metatable must be a table") end
  tables.inherit(t, record, class_for(meta, { key = "metatable" }))
  changed[record.id] = record
  return t
end

local function forget(id)
  local t = by_id[id]
  if t then by_id[id], records[t] = nil, nil end
end

-- The ids of all that the root reaches, and a measure of the work of finding them.
local function mark()
  local live, waiting, entries, count = { [ROOT_ID] = true }, { records[store.root] }, 0, 0
  local function reach(record)
    if not live[record.id] then live[record.id], waiting[#waiting + 1] = true, record end
  end
  while #waiting > 0 do
    for key, value in next, table.remove(waiting).__index do
      if records[key] then reach(records[key]) end
      if records[value] then reach(records[value]) end
      entries = entries + 1
    end
    count = count + 1
  end
  return live, count + entries // 32
end

-- Collections are scheduled by a count of ticks and new tables. The gap to the next follows this
-- one's work, which bounds both the garbage and the average cost of a tick.
local function age()
  return run.tick + next_id
end

local function collect()
  local live, work = mark()
  for id in next, by_id do
    if not live[id] then
      forget(id)
      changed[id] = false
    end
  end
  store.root.collect_at, store.root.littered = age() + math.max(COLLECTION_GAP_MIN, work), nil
end

function store.collect_soon()
  collector.collect_soon()
  store.root.collect_at = 0
end

-- Begins a store. Where there is no stack, the root is itself the visit to `scene`.
function store.create(scene)
  store.root = adopt("root", {
    format = scene and 1 or FORMAT, collect_at = 0, game = {}, next_timer = 1,
    scene = scene, state = scene and {}, timers = scene and {},
  })
end

function store.add_visit(number, scene)
  local root = store.root
  root.format, root.visits = FORMAT, root.visits or {}
  root.visits[number] = { scene = scene, state = {}, timers = {} }
  return root.visits[number]
end

-- Id to bytes for each table written since the last call, false if collected. Nil for none.
function store.flush()
  local root = store.root
  if dropped then root.littered, dropped = true, false end
  if root.littered and age() >= root.collect_at then collect() end
  if next(changed) == nil then return nil end
  root.next_id = next_id
  local written = changed
  changed = {}
  for id, record in next, written do written[id] = record and pieces.encode(record) end
  return written
end

function store.clear()
  for id in next, by_id do forget(id) end
  changed, awaited, next_id, dropped, store.root = {}, {}, ROOT_ID, false, nil
end

local function table_at(id)
  if not by_id[id] then
    guard({}, id, {})
    awaited[id] = true
  end
  return by_id[id]
end

-- Replaces a table's contents in place, so that those which refer to it need no change.
function store.patch(id, bytes)
  if not bytes then return forget(id) end
  local ok, data, class = faults.screen(pcall(encoding.decode, bytes, table_at))
  if not ok then error(("the world's Lua table %d is damaged"):format(id), 0) end
  guard(by_id[id] or {}, id, data, class and classes.find(class))
  awaited[id] = nil
end

-- Call after the last patch of a set.
function store.settle()
  local root = by_id[ROOT_ID]
  local missing = tables.next(awaited) or not root and next(by_id) and ROOT_ID
  if missing then error(("the world's Lua table %s is missing"):format(missing), 0) end
  if root and root.format ~= 1 and root.format ~= FORMAT then
    error(("the world's Lua tables have format %s, and this release reads formats 1 to %d")
      :format(root.format, FORMAT), 0)
  end
  store.root, next_id = root, root and root.next_id or ROOT_ID
end

return store
