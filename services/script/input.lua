-- `input`: this tick's controls, pointer and text, fetched when a script first asks.
local check = require "check"
local faults = require "faults"
local host = require "host"
local msgpack = require "msgpack"
local run = require "run"

local ask, struct, entries = msgpack.ask, msgpack.struct, msgpack.entries

local VALUE, PRESSED, RELEASED = 1, 2, 3
local AT_REST = { 0.0, false, false }
local NOBODY = -1
local CAPTURE = { side = false, slot = 0, device = "any" }
local BOUND = { pad = false, side = 0 }
local DEVICES = { any = true, keys = true, pad = true }

local input = {}
-- What this request has fetched or changed.
local players, consumed, mode, is_locked
local known_rules

local function rules()
  known_rules = known_rules or ask("input_rules")
  return known_rules
end

local function player_of(player)
  run.need_world("read input")
  return player == nil and 0 or check.integer(player, "the player", 0, host.game.players - 1)
end

local function owner(name, player)
  run.need_world("read input")
  check.known(host.game.controls, name, "control")
  return player_of(player)
end

local function control(name, player)
  player = owner(name, player)
  players = players or ask("input")
  local controls = players[player + 1]
  return controls and controls[name] or AT_REST
end

local function ticks(count, what)
  return check.integer(count, what, 1, rules().ticks_max)
end

---Whether a control went down on this tick. Players count from 0, which is the default throughout.
---@param name ControlName
---@param player? integer
---@return boolean
---@api input:is_pressed(name, player)
function input.is_pressed(name, player) return control(name, player)[PRESSED] end

---Whether it came up on this tick.
---@param name ControlName
---@param player? integer
---@return boolean
---@api input:is_released(name, player)
function input.is_released(name, player) return control(name, player)[RELEASED] end

---Whether it is down. A tap that ends within its tick is pressed and released, but never held.
---@param name ControlName
---@param player? integer
---@return boolean
---@api input:is_held(name, player)
function input.is_held(name, player) return control(name, player)[VALUE] ~= 0 end

---Its value, from -1 to 1.
---@param name ControlName
---@param player? integer
---@return number
---@api input:axis(name, player)
function input.axis(name, player) return control(name, player)[VALUE] + 0.0 end

---Whether it went down or, while it is held, `delay` ticks (24) have passed and then each
---`every` (6).
---@param name ControlName
---@param player? integer
---@param delay? integer
---@param every? integer
---@return boolean
---@api input:is_repeated(name, player, delay, every)
function input.is_repeated(name, player, delay, every)
  local held = input.is_held(name, player)
  delay, every = ticks(delay or rules().delay, "delay"), ticks(every or rules().every, "every")
  return ask("extras", player_of(player), "repeats", name, held, run.tick, delay, every)
end

---Whether it went down in the last `ticks` ticks, this one included, and has not been consumed.
---@param name ControlName
---@param ticks integer
---@param player? integer
---@return boolean
---@api input:buffered(name, ticks, player)
function input.buffered(name, count, player)
  player, count = owner(name, player), ticks(count, "the count of ticks")
  if consumed and consumed[player .. " " .. name] then return false end
  return ask("extras", player, "buffers", name, run.tick, count)
end

---Takes its last press out of the buffer.
---@param name ControlName
---@param player? integer
---@api input:consume(name, player)
function input.consume(name, player)
  run.need_tick("consume a press")
  player = owner(name, player)
  consumed = consumed or {}
  consumed[player .. " " .. name] = true
  run.give(struct("ConsumePress", entries({ player = player, name = name })))
end

---Where the mouse is.
---@class Pointer
---@field x number In the world, through the camera that shows it
---@field y number
---@field screen_x number In the picture, as `ui` measures it
---@field screen_y number
---@field inside boolean Whether it is over the picture
---@field pane integer The player whose part of a split screen it is over
---@field wheel_x number Notches turned on this tick. Right and up are positive
---@field wheel_y number

---A finger. Its place is as a `Pointer`'s.
---@class Touch
---@field id integer
---@field x number
---@field y number
---@field screen_x number
---@field screen_y number
---@field pane integer
---@field began boolean On this tick
---@field ended boolean

local function pointing(player)
  local found = ask("pointer", player_of(player))
  if not found.pointer then faults.raise("%s", rules().no_pointer) end
  return found
end

---The mouse. The game needs `pointer = true` in game.toml.
---@param player? integer
---@return Pointer
---@api input:pointer(player)
function input.pointer(player) return pointing(player).pointer end

---The fingers that are down, in the order that they came.
---@param player? integer
---@return Touch[]
---@api input:touches(player)
function input.touches(player) return pointing(player).touches end

---How far the mouse went right and down on this tick, while the pointer was locked.
---@param player? integer
---@return number x
---@return number y
---@api input:motion(player)
function input.motion(player)
  local motion = ask("pointer", player_of(player)).motion
  return motion[1], motion[2]
end

---Asks the window to hide the pointer and hold it or, with `false`, to let it go.
---@param locked? boolean
---@api input:lock_pointer(locked)
function input.lock_pointer(locked)
  run.need_tick("lock the pointer")
  pointing()
  is_locked = locked ~= false
  local fields = msgpack.record({ locked = is_locked })
  run.give(struct("SetState", { state = msgpack.text(rules().pointer_lock), fields = fields }))
end

---Whether the game has asked for that. The user may have freed it.
---@return boolean
---@api input:is_pointer_locked()
function input.is_pointer_locked()
  run.need_world("read input")
  if is_locked == nil then is_locked = ask("state", rules().pointer_lock).locked end
  return is_locked
end

local function present_mode()
  run.need_world("read input")
  mode = mode or ask("state", rules().mode)
  return mode
end

local function change_mode(action, fields)
  run.need_tick(action)
  local present = present_mode()
  for name, value in next, fields do present[name] = value end
  local packed = msgpack.record(fields)
  run.give(struct("SetState", { state = msgpack.text(rules().mode), fields = packed }))
end

---Turns text entry on. Keys then work no control.
---@param player? integer
---@api input:start_typing(player)
function input.start_typing(player) change_mode("start typing", { typist = player_of(player) }) end

---Turns text entry off.
---@api input:stop_typing()
function input.stop_typing() change_mode("stop typing", { typist = NOBODY }) end

---Whether text entry is on for this player.
---@param player? integer
---@return boolean
---@api input:is_typing(player)
function input.is_typing(player) return present_mode().typist == player_of(player) end

---The characters typed or pasted on this tick.
---@param player? integer
---@return string
---@api input:typed(player)
function input.typed(player) return ask("extras", player_of(player), "typed") end

---Whether an editing key was struck or repeated on this tick.
---@param key EditingKey
---@param player? integer
---@return boolean
---@api input:typed_key(key, player)
function input.typed_key(key, player)
  player = player_of(player)
  check.known(rules().editing_keys, key, "editing key")
  return ask("extras", player, "typed_key", key)
end

---`text` after this tick's characters and backspaces.
---@param text string
---@param length_max? integer
---@param player? integer
---@return string
---@api input:edit(text, length_max, player)
function input.edit(text, length_max, player)
  player, text = player_of(player), check.text(text, "the text")
  length_max = check.integer(length_max or rules().length_max, "the greatest length")
  return ask("extras", player, "edited", text, length_max)
end

---Binds the next key or pad input to a control, in place of alternative number `slot`. An axis
---needs a `side`. It ends with the event `rebound`.
---@param name ControlName
---@param player? integer
---@param options? {side?: -1|1, slot?: integer, device?: "any"|"keys"|"pad"}
---@api input:capture(name, player, options)
function input.capture(name, player, given)
  player = owner(name, player)
  local options = check.options(given, CAPTURE, "option of capture")
  local side = options.side and check.integer(options.side, "side", -1, 1) or 0
  if host.game.controls[name] == "axis" and side == 0 then
    faults.raise("'%s' is an axis, so say which way: {side = -1} or {side = 1}", name)
  end
  check.known(DEVICES, options.device, "device")
  change_mode("capture a key", {
    control = name,
    player = player,
    side = side == 0 and 1 or side,
    slot = check.integer(options.slot, "slot", 0, rules().slots_max - 1),
    device = options.device,
    asked_at = run.tick,
  })
end

---Stops waiting for a key to bind.
---@api input:cancel_capture()
function input.cancel_capture() change_mode("cancel a capture", { control = "" }) end

---The control that is waiting for a key, if one is.
---@return ControlName?
---@api input:capturing()
function input.capturing()
  local name = present_mode().control
  return name ~= "" and name or nil
end

---Goes back to the game's bindings, for one control or for all.
---@param name? ControlName
---@param player? integer
---@api input:reset_bindings(name, player)
function input.reset_bindings(name, player)
  run.need_tick("reset bindings")
  player = name == nil and player_of(player) or owner(name, player)
  run.give(struct("Emit", entries({
    name = rules().reset_event,
    data = { player = player, control = name or "" },
  })))
end

---The names of what works a control now, for prompts: `{"space", "w"}`.
---@param name ControlName
---@param player? integer
---@param options? {pad?: boolean, side?: -1|1}
---@return string[]
---@api input:bound(name, player, options)
function input.bound(name, player, given)
  player = owner(name, player)
  local options = check.options(given, BOUND, "option of bound")
  local side = check.integer(options.side, "side", -1, 1)
  return ask("bound", player, name, not not options.pad, side)
end

local function reset()
  players, consumed, mode, is_locked = nil, nil, nil, nil
end

return { api = check.methods("input", input), reset = reset }
