-- `world:columns`: a table for each component, whose arrays are lent when they are first named.
local check = require "check"
local faults = require "faults"
local fields = require "fields"
local handles = require "handles"
local listing = require "listing"
local loans = require "loans"
local memory = require "memory"

local columns = {}

local SINGLY_MAX = 64

-- The handles that views have given out in this request, which were alive as the tick began.
columns.met = {}

function columns.reset()
  if next(columns.met) then columns.met = {} end
end

local function refuse_assignment()
  faults.raise("assign to a column's rows, as in pos.x[i] = 1")
end

local function table_of(view, component)
  local declared = fields.declared(component)
  local function lend(t, name)
    local field = declared[name] or check.known(declared, name, "field of " .. component)
    if not field.accept then
      faults.raise("%s is not one number or bool, so it has no column. Use e:field.", field.label)
    end
    return loans.lend(view, component, name, t)
  end
  return setmetatable({}, { __metatable = false, __index = lend, __newindex = refuse_assignment })
end

local function handles_of(view)
  local asked, all = 0, nil
  local function handle_at(_, row)
    row = math.type(row) and math.tointeger(row)
    if not row or row < 1 or row > view.count then return nil end
    asked = asked + 1
    if not all and asked > SINGLY_MAX + view.count // 32 then
      all = listing.handles_of(view.number, view.count)
    end
    local handle = all and all[row] or handles.of(memory.call("id_at", view.number, row))
    view.rows[handle], columns.met[handle] = row, true
    return handle
  end
  return setmetatable({}, {
    __metatable = false,
    __index = handle_at,
    __len = function() return view.count end,
    __newindex = function() faults.raise("the list of a query's entities cannot be changed") end,
  })
end

local function new_view(query)
  local number, count = listing.select(query)
  local view, extra, results = { number = number, count = count, rows = {} }, query.extra, {}
  if #extra < count // 2 then
    for at, id in ipairs(extra) do view.rows[handles.of(id)] = count - #extra + at end
  end
  for at, component in ipairs(query.names) do results[at] = table_of(view, component) end
  results[#results + 1], results[#results + 2] = count, handles_of(view)
  view.results = results
  return view
end

function columns.take(...)
  local query = listing.query(...)
  if not query.view or query.view.is_spoilt then query.view = new_view(query) end
  return table.unpack(query.view.results)
end

return columns
