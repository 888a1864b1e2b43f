-- A scene's scripted player: from what it returns to what the host's autopilot takes.
local check = require "check"
local declared = require "declared"
local faults = require "faults"
local handles = require "handles"
local host = require "host"
local tables = require "tables"
local visits = require "visits"

---What an autopilot does on a tick. Each control's name may be a key too, with true or a number,
---and one that is left out is released. A place is an entity, `{x, y}` or `{x = , y = }`.
---@class Wanted
---@field pointer? Entity|number[]|{x: number, y: number}
---@field wheel? number[]
---@field motion? number[]
---@field touches? (Entity|number[]|{x: number, y: number})[]
---@field text? string
---@field orders? Order[]
---@field menu? string|integer|[string, any] A label, a button's place from 1, or a label and a value
---@field [string] any

local piloting = {}

local function place(given, what)
  local data = handles.ids[given] and given:get("Pos") or check.table(given, what)
  local x, y = check.number(data.x or data[1], what .. "'s x"), data.y or data[2]
  return { x, check.number(y, what .. "'s y"), data[3], data[4] }
end

local function each(convert)
  return function(given, what)
    local made = {}
    for at, item in ipairs(check.table(given, what)) do made[at] = convert(item, "each of " .. what) end
    return made
  end
end

local function level(given, what)
  if type(given) == "boolean" then return given and 1 or 0 end
  return check.between(given, what, -1, 1)
end

local function choice(given, what)
  return math.type(given) and check.integer(given, what, 1, math.maxinteger) - 1 or given
end

local ENTRIES = {
  pointer = place, wheel = place, motion = place, touches = each(place), text = check.text,
  orders = each(declared.order), menu = choice,
}
for name in next, host.game.controls do ENTRIES[name] = level end

-- An order, or a list of them, stands for a table that has only those.
local function entries_of(given)
  if declared.is_order(given) then return { orders = { given } } end
  local data = check.table(given or {}, "what autopilot() returns")
  return declared.is_order(data[1]) and { orders = data } or data
end

---Plays in place of the devices under `--autopilot`, in `synctest` and in tests. Before each tick
---it is asked for each player, of the highest running scene that has one. It may only read.
---@param player integer
---@return Wanted|Order|Order[]|nil
---@api Scene.autopilot(player)
function piloting.ask(visit)
  visits.enter(visit)
  local returned = visits.call("autopilot", declared.view("player"))
  local info = debug.getinfo(visit.callbacks.autopilot, "S")
  faults.late_place = (faults.file_of(info) or visit.file) .. ":" .. info.linedefined
  local given, wanted = entries_of(returned), {}
  for _, name in ipairs(tables.sorted_keys(given)) do
    local convert = check.known(ENTRIES, name, "control or device")
    if given[name] or convert == level then
      wanted[name] = convert(given[name], ("the autopilot's `%s`"):format(name))
    end
  end
  local function take(name)
    if ENTRIES[name] == level then return {} end
    local list = wanted[name]
    wanted[name] = nil
    return list or {}
  end
  declared.view("want", wanted, take("touches"), take("orders"))
  faults.late_place = nil
end

return piloting
