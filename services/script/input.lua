-- `input`: this tick's controls, fetched when a script first asks.
local check = require "check"
local host = require "host"
local msgpack = require "msgpack"
local run = require "run"

local VALUE, PRESSED, RELEASED = 1, 2, 3
local AT_REST = { 0.0, false, false }

local input, players = {}, nil

local function control(name, player)
  run.need_world("read input")
  check.known(host.game.controls, name, "control")
  player = player == nil and 0 or check.integer(player, "the player", 0, host.game.players - 1)
  players = players or msgpack.ask("input")
  local controls = players[player + 1]
  return controls and controls[name] or AT_REST
end

function input.is_pressed(name, player) return control(name, player)[PRESSED] end
function input.is_released(name, player) return control(name, player)[RELEASED] end
function input.is_held(name, player) return control(name, player)[VALUE] ~= 0 end
function input.axis(name, player) return control(name, player)[VALUE] + 0.0 end

return { api = check.methods("input", input), reset = function() players = nil end }
