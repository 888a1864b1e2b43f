-- `audio`: sounds are events, which the audio service plays.
local check = require "check"
local host = require "host"
local run = require "run"
local world = require "world"

local OPTIONS = { gain = 1.0, pitch = 1.0, pan = 0.0 }
local BEEP_SECONDS = 0.08

local audio = {}

local function sound(data, given)
  run.need_tick("play a sound")
  local options = check.options(given, OPTIONS, "option of audio:play")
  data.gain = check.between(options.gain, "gain", 0, math.huge)
  data.pitch = check.positive(options.pitch, "pitch")
  data.pan = check.between(options.pan, "pan", -1, 1)
  world.emit(host.game.sound_event, data)
end

function audio.play(name, options)
  check.known(host.game.sounds, name, "sound")
  sound({ name = name }, options)
end

function audio.beep(hertz, seconds)
  sound({
    hertz = check.positive(hertz, "hertz"),
    seconds = check.positive(seconds == nil and BEEP_SECONDS or seconds, "seconds"),
  })
end

return check.methods("audio", audio)
