-- `net`: what a script may know of an online match. None of it changes an offline world.
local check = require "check"
local host = require "host"
local kernel = require "kernel"

---A seat that somebody has taken in this match.
---@class Seat
---@field player integer
---@field name string
---@field present boolean False once they have left

---How a match ended. With no `winners` it is a draw, or all have lost.
---@class MatchResult
---@field winners integer[]
---@field text string

---Somebody in the room.
---@class Attendee
---@field name string
---@field player? integer Nil for a spectator
---@field ready boolean
---@field present boolean False while their seat is kept for them
---@field you boolean

---What this viewer is told of its room and its link.
---@class NetStatus
---@field phase "offline"|"connecting"|"lobby"|"playing"|"reconnecting"|"over"|"failed"
---@field code string The room's invitation
---@field hosting boolean
---@field error string
---@field player? integer This viewer's seat
---@field ready boolean
---@field members Attendee[]
---@field least integer
---@field most integer
---@field winners integer[]
---@field result string
---@field round_trip_ms number
---@field jitter_ms number
---@field loss number From 0 to 1
---@field sent_per_second number Bytes
---@field received_per_second number
---@field predicted_ticks integer

local net = {}

local function roster() return kernel.inquire("net.roster", {}) end

local function player_of(value, what)
  return check.integer(value, what, 0, host.game.players - 1)
end

---Whether this is the world of an online match.
---@return boolean
---@api net.is_online()
function net.is_online() return roster().online end

---The seats that have been taken in this match, in order. Offline, all the game's are.
---@return Seat[]
---@api net.seats()
function net.seats() return roster().seats end

---Those who are here now.
---@return integer[]
---@api net.players()
function net.players()
  local present = {}
  for _, seat in ipairs(roster().seats) do
    if seat.present then present[#present + 1] = seat.player end
  end
  return present
end

---The name of whoever last had that seat, or else such as "Player 1".
---@param player integer
---@return string
---@api net.name(player)
function net.name(player)
  return kernel.inquire("net.name", { player = player_of(player, "the player") })
end

---Ends the match with this tick. The first call counts, and offline none does.
---@param winners? integer|integer[]
---@param text? string
---@api net.finish(winners, text)
function net.finish(winners, text)
  local given = type(winners) == "table" and check.table(winners, "the winners") or { winners }
  local players = {}
  for index, winner in ipairs(given) do players[index] = player_of(winner, "a winner") end
  local fields = { winners = players[1] and players, text = check.text(text or "", "the text") }
  kernel.call("finish a match", "tw:finish", fields)
end

---How the match ended, once it has.
---@return MatchResult?
---@api net.result()
function net.result() return roster().result end

---Somebody has taken a seat in an online match. Those who began it join on its first tick.
---@param player integer
---@param name string
---@param again boolean Whether the seat was taken earlier in this match
---@api Scene.on_player_joined(player, name, again)

---Somebody has left an online match, and their controls are at rest.
---@param player integer
---@param name string
---@api Scene.on_player_left(player, name)
local CALLBACKS = { ["tw:joined"] = "on_player_joined", ["tw:left"] = "on_player_left" }

local function deliver(call, name, data)
  if CALLBACKS[name] then call(CALLBACKS[name], data.player, data.name, data.again) end
  return CALLBACKS[name]
end

return {
  globals = { net = net }, callbacks = { "on_player_joined", "on_player_left" }, deliver = deliver,
}
