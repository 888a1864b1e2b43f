-- Guarded tables, and walking any table in an order that its contents alone decide.
--
-- A guarded table (a stored one, or a constant) is empty, so that every write meets __newindex.
-- Its metatable is its record: `__index` holds the contents, `length` what `#` gives, `keys` the
-- cached order, `meta` the metatable that scripts see, and `id` the place in the store if any.
local faults = require "faults"
local handles = require "handles"
local named = require "named"

local next, type, rawget, math_type, sort = next, type, rawget, math.type, table.sort
local metatable_of, entity_ids = debug.getmetatable, handles.ids

local records = {}
local tables = { records = records }

local NUMBER, STRING, BOOLEAN, ENTITY, STORED, NAMED, UNORDERED = 1, 2, 3, 4, 5, 6, 7

-- Unlike `==`, this tells 1 from 1.0 and 0.0 from -0.0, and finds NaN the same as itself.
function tables.same(a, b)
  if not rawequal(a, b) then return math_type(a) and math_type(b) and a ~= a and b ~= b end
  return math_type(a) == math_type(b) and (a ~= 0 or 1 / a == 1 / b)
end

-- The number of values before the first nil. Lua's own `#` may pick any border.
function tables.border(data)
  local length = 0
  while rawget(data, length + 1) ~= nil do length = length + 1 end
  return length
end

-- A border of a table with no metatable, found by a search that its contents alone decide. Which
-- one Lua's own `#` finds depends on the table's layout, and that on the process's hash seed.
function tables.any_border(t)
  local n = 0
  if t[16] ~= nil then
    if t[256] ~= nil then
      local step = 256
      while t[step * 16] ~= nil and step < 1 << 32 do step = step * 16 end
      repeat
        if t[n + step * 8] ~= nil then n = n + step * 8 end
        if t[n + step * 4] ~= nil then n = n + step * 4 end
        if t[n + step * 2] ~= nil then n = n + step * 2 end
        if t[n + step] ~= nil then n = n + step end
        step = step >> 4
      until step == 16
    end
    -- The last two rounds are written out, as most lists need no others.
    if t[n + 128] ~= nil then n = n + 128 end
    if t[n + 64] ~= nil then n = n + 64 end
    if t[n + 32] ~= nil then n = n + 32 end
    if t[n + 16] ~= nil then n = n + 16 end
  end
  if t[n + 8] ~= nil then n = n + 8 end
  if t[n + 4] ~= nil then n = n + 4 end
  if t[n + 2] ~= nil then n = n + 2 end
  if t[n + 1] ~= nil then return n + 1 end
  return n
end

function tables.raw_length(t)
  if records[t] then return records[t].length end
  local meta = metatable_of(t)
  local length = tables.any_border(debug.setmetatable(t, nil))
  debug.setmetatable(t, meta)
  return length
end

function tables.length(guarded)
  return records[guarded].length
end

function tables.contents(t)
  local record = records[t]
  return record and record.__index or t
end

-- Makes the guarded table `t` behave as one whose metatable is `meta`, which may be nil.
function tables.inherit(t, record, meta)
  for name in next, record do
    if name:sub(1, 2) == "__" and name ~= "__index" and name ~= "__newindex" then
      record[name] = nil
    end
  end
  record.meta, record.__len = meta, tables.length
  local inherited = tables.contents(meta) or {}
  for name, value in next, inherited do
    if type(name) == "string" and name:sub(1, 2) == "__" then
      if name ~= "__index" and name ~= "__newindex" then record[name] = value end
    end
  end
  local fallback = rawget(inherited, "__index")
  setmetatable(record.__index, fallback ~= nil and {
    __index = type(fallback) == "function" and function(_, key) return fallback(t, key) end
      or fallback,
  } or nil)
end

local function rank(key)
  local kind = type(key)
  if kind == "number" then return NUMBER, key end
  if kind == "string" then return STRING, key end
  if kind == "boolean" then return BOOLEAN, key and 1 or 0 end
  if entity_ids[key] then return ENTITY, entity_ids[key] end
  local record = records[key]
  if record and record.id then return STORED, record.id end
  if named.keys[key] then return NAMED, named.keys[key] end
  return UNORDERED, 0
end

local function before(a, b)
  local class_a, place_a = rank(a)
  local class_b, place_b = rank(b)
  if class_a ~= class_b then return class_a < class_b end
  return place_a < place_b
end

tables.before = before

function tables.is_ordered(key)
  return rank(key) ~= UNORDERED
end

local function refuse_unordered()
  faults.raise(
    "this table's keys have no order, as several are functions or tables outside `game` and "
      .. "`state`. Use a list, or keys that are strings, numbers, entities or stored tables."
  )
end

local function append_sorted(keys, more)
  sort(more)
  table.move(more, 1, #more, #keys + 1, keys)
end

-- Lua sorts numbers and strings several times as fast as it calls `before`.
local function append_ranked(keys, others)
  local by_class = {}
  for at = 1, #others do
    local class, place = rank(others[at])
    local group = by_class[class] or { keys = {} }
    by_class[class], place = group, class == UNORDERED and at or place
    group[#group + 1], group.keys[place] = place, others[at]
  end
  for class = BOOLEAN, UNORDERED do
    local group, count = by_class[class], #keys
    if group then
      sort(group)
      for at = 1, #group do keys[count + at] = group.keys[group[at]] end
    end
  end
  return by_class[UNORDERED] and #by_class[UNORDERED] or 0
end

-- The keys of the unguarded table `data`, in order. `lenient` lets unordered ones come last.
function tables.sorted_keys(data, lenient)
  local keys, count, ascending, strings, others = {}, 0, true, nil, nil
  for key in next, data do
    local kind = type(key)
    if kind == "number" then
      if count > 0 and key < keys[count] then ascending = false end
      count = count + 1
      keys[count] = key
    elseif kind == "string" then
      strings = strings or {}
      strings[#strings + 1] = key
    else
      others = others or {}
      others[#others + 1] = key
    end
  end
  if not ascending then sort(keys) end
  if count == 0 and strings then
    sort(strings)
    keys = strings
  elseif strings then
    append_sorted(keys, strings)
  end
  if others and append_ranked(keys, others) > 1 and not lenient then refuse_unordered() end
  return keys
end

local sorted_keys = tables.sorted_keys

-- After a removal the cached keys still serve `next`, which skips those that are gone.
function tables.keys_of(record)
  if not record.keys or record.keys.thinned then record.keys = sorted_keys(record.__index) end
  return record.keys
end

local function need_table(t, name)
  if type(t) ~= "table" then
    faults.raise("bad argument #1 to '%s' (table expected, got %s)", name, type(t))
  end
end

function tables.pairs(t)
  need_table(t, "pairs")
  local meta, record = metatable_of(t), records[t]
  local custom = meta and rawget(meta, "__pairs")
  if custom then return custom(t) end
  local data = record and record.__index or t
  local keys = record and tables.keys_of(record) or sorted_keys(t)
  -- A table with no metatable may be stored in mid-walk, and then only indexing finds its values.
  local inherits, at = metatable_of(data), 0
  return function()
    while true do
      at = at + 1
      local key, value = keys[at], nil
      if key == nil then return nil end
      if inherits then value = rawget(data, key) else value = data[key] end
      if value ~= nil then return key, value end
    end
  end, t, nil
end

local function first(data)
  local least, least_kind, unordered = nil, nil, 0
  for key in next, data do
    local kind = type(key)
    if kind == least_kind then
      if key < least then least = key end
    else
      if rank(key) == UNORDERED then unordered = unordered + 1 end
      if least == nil or before(key, least) then
        least, least_kind = key, (kind == "number" or kind == "string") and kind
      end
    end
  end
  if unordered > 1 then refuse_unordered() end
  if least == nil then return nil end
  return least, rawget(data, least)
end

-- How many of `keys` do not come after `key`.
local function position(keys, key)
  if keys.last and rawequal(keys[keys.last], key) then return keys.last end
  local low, high = 0, #keys
  while low < high do
    local middle = (low + high + 1) // 2
    if before(key, keys[middle]) then high = middle - 1 else low = middle end
  end
  return low
end

-- Nothing tells of a write to an unguarded table, so its order is cached for one walk only.
local walks = setmetatable({}, { __mode = "k" })

function tables.next(t, key)
  need_table(t, "next")
  local record = records[t]
  local data, keys = record and record.__index or t, record and record.keys
  -- One search is cheaper than a sort, but a table that is being emptied is asked again and again.
  if key == nil and not (keys or record and record.was_searched) then
    if record then record.was_searched = true else walks[t] = nil end
    return first(data)
  elseif not keys then
    keys = not record and walks[t] or sorted_keys(data)
    if record then record.keys = keys else walks[t] = keys end
  end
  for at = key == nil and (keys.first or 1) or position(keys, key) + 1, #keys do
    local value = rawget(data, keys[at])
    if value ~= nil then
      keys.last = at
      if key == nil then keys.first = at end
      return keys[at], value
    end
  end
  walks[t] = nil
  return nil
end

-- A step in the path by which an error names a value.
function tables.step(key)
  if type(key) == "string" then
    return key:find("^[%a_][%w_]*$") and "." .. key or ("[%q]"):format(key)
  end
  return (type(key) == "number" or type(key) == "boolean") and "[" .. tostring(key) .. "]" or "[?]"
end

return tables
