-- `save_state`, `load_state` and `has_save`, and the host's news of saves and loads.
local check = require "check"
local files = require "files"
local kernel = require "kernel"
local msgpack = require "msgpack"
local run = require "run"
local tables = require "tables"

local NEWS = "tw:save_news"

---The world was saved as the last tick ended: by the game, a menu or F5.
---@param slot string
---@api Scene.on_saved(slot)

---The world has just been loaded: by the game, a menu or F9. This comes before its first `update`.
---@param slot string
---@api Scene.on_loaded(slot)

---A save could not be written. Whatever was in the slot is as it was.
---@param slot string
---@api Scene.on_save_failed(slot)

---A save could not be loaded, and the game goes on.
---@param slot string
---@param reason "missing"|"unreadable"
---@api Scene.on_load_failed(slot, reason)
local CALLBACKS = {
  ["tw:saved"] = "on_saved", ["tw:loaded"] = "on_loaded",
  ["tw:save_failed"] = "on_save_failed", ["tw:load_failed"] = "on_load_failed",
}
local ASKED = {
  ["tw:save_asked"] = true, ["tw:load_asked"] = true, ["tw:photograph"] = true, [NEWS] = true,
}

local saves = { globals = {} }
-- This tick's news, which the world does not have until the tick is made.
local news, slots

function saves.begin_tick(events)
  news, slots = nil, nil
  for index = 1, events and #events or 0 do
    local name, told = events[index][1], events[index][2]
    if name == NEWS then
      news, slots = news or {}, told.slots or slots
      if CALLBACKS[told.event] then news[#news + 1] = told end
    end
  end
end

function saves.deliver(call)
  for index = 1, news and #news or 0 do
    local told = news[index]
    call(CALLBACKS[told.event], told.slot, told.reason ~= "" and told.reason or nil)
  end
end

function saves.owns(event)
  return ASKED[event] or CALLBACKS[event]
end

-- The host tells a game only what it has a use for, as any news changes the world's hash.
function saves.wanted()
  local wanted = { files.mention_has_save and "tw:save_slots" or nil }
  for event, callback in tables.pairs(CALLBACKS) do
    for _, scene in next, files.scenes do
      if scene.callbacks[callback] then wanted[#wanted + 1] = event end
    end
  end
  return table.concat(wanted, " ")
end

local function slot_of(name)
  if name == nil then name = "quick" end
  return kernel.inquire("saves.slot", { name = check.text(name, "a slot's name") })
end

local function ask(event, action, name)
  run.need_tick(action)
  local data = msgpack.encode({ slot = slot_of(name).name })
  run.give(msgpack.struct("Emit", { name = msgpack.text(event), data = data }))
end

---Saves the world as this tick ends. The slot is "quick" by default, which is F5's.
---@param slot? string
---@api save_state(slot)
function saves.globals.save_state(slot) ask("tw:save_asked", "save", slot) end

---Loads a save as this tick ends, after any `save_state`.
---@param slot? string
---@api load_state(slot)
function saves.globals.load_state(slot) ask("tw:load_asked", "load a save", slot) end

---Whether the slot holds a save.
---@param slot? string
---@return boolean
---@api has_save(slot)
function saves.globals.has_save(slot)
  local found = slot_of(slot)
  if not (slots and run.phase == "tick") then return found.exists end
  for _, name in ipairs(slots) do
    if name == found.name then return true end
  end
  return false
end

return saves
