-- Columns that are out as plain arrays. While one is, it is the only home of its cells: calls on
-- an entity use it, and a second array of the same cells ends it.
local faults = require "faults"
local fields = require "fields"
local handles = require "handles"
local memory = require "memory"
local msgpack = require "msgpack"
local own = require "own"
local run = require "run"
local shelves = require "shelves"

local address, entity_ids, NONE = memory.address, handles.ids, own.NONE

local loans = {}

local KEPT_REQUESTS = 32

-- `out` maps a field's declaration to its loans, and `made` lists all of this request's.
local out, made = {}, {}
-- Arrays to use again, by the power of two that they have room for, in two generations.
local spare, older_spare, request = {}, {}, 0

local ROWS_ONLY = "a column has the rows 1 to n and no others. Use world:spawn and e:destroy."
local LENT = { __metatable = false, __newindex = function() faults.raise(ROWS_ONLY) end }

local function ended(label, place)
  local function refuse()
    faults.raise(
      "this array of %s is out of date, as %s took the same entities' column. Use that one, or "
        .. "call world:columns again.", label, place)
  end
  return { __metatable = false, __index = refuse, __newindex = refuse }
end

local function array_for(count)
  local room = 16
  while room < count do room = 2 * room end
  local array = table.remove(spare[room] or NONE) or table.remove(older_spare[room] or NONE)
  return debug.setmetatable(array or memory.grow({}, 0, room), LENT), room
end

function loans.reset()
  request = request + 1
  if request % KEPT_REQUESTS == 0 then spare, older_spare = {}, spare end
  if not made[1] then return end
  for _, loan in ipairs(made) do
    if loan.is_sound then
      spare[loan.room] = spare[loan.room] or {}
      table.insert(spare[loan.room], loan.array)
    end
  end
  out, made = {}, {}
end

-- A view has Python's `number`, `count`, and `rows`, from the handles that it has met.
function loans.row_of(view, handle)
  local row = view.rows[handle]
  if not row then
    row = memory.call("row_of", view.number, entity_ids[handle])
    view.rows[handle] = row
  end
  return row > 0 and row or nil
end

local function refuse_cell(loan, row)
  local field, value = loan.field, rawget(loan.array, row)
  local shown = value ~= value and "nan" or (value == nil or math.type(value)) and tostring(value)
    or "a " .. type(value)
  local wanted = field.kind == "float" and "a number" or field.kind == "bool" and "true or false"
    or ("a whole number from %d to %d"):format(field.low or 0, field.high or 0xFFFFFFFF)
  error(("%s: row %d of the column %s, which was taken here, must be %s, not %s"):format(
    loan.place, row, field.label, wanted, shown), 0)
end

-- The value as the world will hold it.
function loans.read(loan, row)
  local value = loan.field.accept(loan.array[row])
  if value == nil then refuse_cell(loan, row) end
  return value
end

-- The loan that has this entity's field, and its row.
function loans.find(field, handle)
  for _, loan in ipairs(out[field] or NONE) do
    local row = loan.is_out and loans.row_of(loan.view, handle)
    if row then return loan, row end
  end
end

function loans.has(component, handle)
  for _, loan in ipairs(made) do
    if loan.component == component and loans.row_of(loan.view, handle) then return true end
  end
end

local function fresh_values(loan, handle)
  local record = own.records[handle]
  return not record.dead and record.components[loan.component], record
end

-- A component that this tick creates is not in the world yet, so Lua sees to its rows.
local function take_in(loan, handle)
  local values = fresh_values(loan, handle)
  local row = values and loans.row_of(loan.view, handle)
  if row then
    rawset(loan.array, row, values[loan.name])
    loan.own_rows[#loan.own_rows + 1], loan.own_handles[#loan.own_rows + 1] = row, handle
  end
end

-- After e:add.
function loans.renew(handle, component)
  for _, loan in ipairs(made) do
    if loan.is_out and loan.component == component then take_in(loan, handle) end
  end
end

local function recall(loan)
  local array, count, own_rows = loan.array, loan.view.count, loan.own_rows
  local wrong = memory.call("recall", loan.number, address(own_rows), #own_rows)
  if wrong > 0 then refuse_cell(loan, wrong) end
  if next(array, count > 0 and count or nil) ~= nil or rawget(loan.table, loan.name) ~= array then
    error(("%s: the column %s, which was taken here, was replaced or added to. Assign to its rows.")
      :format(loan.place, loan.field.label), 0)
  end
  for at, row in ipairs(own_rows) do
    local values, record = fresh_values(loan, loan.own_handles[at])
    local value = loans.read(loan, row)
    if values and not fields.same(value, values[loan.name]) then
      values[loan.name], record.packed[loan.component][loan.name] = value, msgpack.encode(value)
    end
  end
  loan.is_out, loan.is_sound = false, true
end

local function end_overlapping(view, field, place)
  local kept = {}
  for _, loan in ipairs(out[field] or NONE) do
    if loan.is_out and memory.call("overlap", view.number, loan.view.number) then
      recall(loan)
      memory.call("empty", loan.number)
      debug.setmetatable(loan.array, ended(field.label, place))
      loan.view.is_spoilt = true
    elseif loan.is_out then
      kept[#kept + 1] = loan
    end
  end
  out[field] = kept
end

-- Puts the array of a field into `table`.
function loans.lend(view, component, name, table)
  local field, place = fields.declared(component)[name], run.place()
  shelves.refresh(component, true)
  end_overlapping(view, field, place)
  local array, room = array_for(view.count)
  if run.phase == "tick" then run.give(msgpack.NIL) end
  local loan = {
    number = memory.call("lend", view.number, field.label, address(array)),
    view = view, component = component, name = name, field = field, place = place, table = table,
    array = array, room = room, own_rows = {}, own_handles = {}, is_out = true,
  }
  made[#made + 1], out[field][#out[field] + 1] = loan, loan
  rawset(table, name, array)
  for _, handle in ipairs(own.fresh[component] or NONE) do take_in(loan, handle) end
  return array
end

-- When the callbacks are over.
function loans.finish()
  for _, loan in ipairs(made) do
    if loan.is_out then recall(loan) end
    if run.phase ~= "tick" and memory.call("has_written") then
      error(("%s: cannot change the column %s in %s. Do it in update().")
        :format(loan.place, loan.field.label, run.reader()), 0)
    end
  end
end

return loans
