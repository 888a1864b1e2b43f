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
local players, consumed, mode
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

function input.is_pressed(name, player) return control(name, player)[PRESSED] end
function input.is_released(name, player) return control(name, player)[RELEASED] end
function input.is_held(name, player) return control(name, player)[VALUE] ~= 0 end
function input.axis(name, player) return control(name, player)[VALUE] + 0.0 end

function input.is_repeated(name, player, delay, every)
  local held = input.is_held(name, player)
  delay, every = ticks(delay or rules().delay, "delay"), ticks(every or rules().every, "every")
  return ask("extras", player_of(player), "repeats", name, held, run.tick, delay, every)
end

function input.buffered(name, count, player)
  player, count = owner(name, player), ticks(count, "the count of ticks")
  if consumed and consumed[player .. " " .. name] then return false end
  return ask("extras", player, "buffers", name, run.tick, count)
end

function input.consume(name, player)
  run.need_tick("consume a press")
  player = owner(name, player)
  consumed = consumed or {}
  consumed[player .. " " .. name] = true
  run.give(struct("ConsumePress", entries({ player = player, name = name })))
end

local function pointing(player)
  local found = ask("pointer", player_of(player))
  if not found.pointer then faults.raise("%s", rules().no_pointer) end
  return found
end

function input.pointer(player) return pointing(player).pointer end
function input.touches(player) return pointing(player).touches end

local function present_mode()
  run.need_world("read input")
  mode = mode or ask("state", rules().mode).values
  return mode
end

local function change_mode(action, fields)
  run.need_tick(action)
  local present = present_mode()
  for name, value in next, fields do present[name] = value end
  local packed = msgpack.map(entries(fields))
  run.give(struct("SetState", { state = msgpack.text(rules().mode), fields = packed }))
end

function input.start_typing(player) change_mode("start typing", { typist = player_of(player) }) end
function input.stop_typing() change_mode("stop typing", { typist = NOBODY }) end
function input.is_typing(player) return present_mode().typist == player_of(player) end
function input.typed(player) return ask("extras", player_of(player), "typed") end

function input.typed_key(key, player)
  player = player_of(player)
  check.known(rules().editing_keys, key, "editing key")
  return ask("extras", player, "typed_key", key)
end

function input.edit(text, length_max, player)
  player, text = player_of(player), check.text(text, "the text")
  length_max = check.integer(length_max or rules().length_max, "the greatest length")
  return ask("extras", player, "edited", text, length_max)
end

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

function input.cancel_capture() change_mode("cancel a capture", { control = "" }) end

function input.capturing()
  local name = present_mode().control
  return name ~= "" and name or nil
end

function input.reset_bindings(name, player)
  run.need_tick("reset bindings")
  player = name == nil and player_of(player) or owner(name, player)
  run.give(struct("Emit", entries({
    name = rules().reset_event,
    data = { player = player, control = name or "" },
  })))
end

function input.bound(name, player, given)
  player = owner(name, player)
  local options = check.options(given, BOUND, "option of bound")
  local side = check.integer(options.side, "side", -1, 1)
  return ask("bound", player, name, not not options.pad, side)
end

local function reset()
  players, consumed, mode = nil, nil, nil
end

return { api = check.methods("input", input), reset = reset }
