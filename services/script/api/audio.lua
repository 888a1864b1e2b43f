-- `audio`: sounds are events, and music, loops and buses are components as well. Each call does
-- what its namesake in `tw.audio` does.
local built_in = require "built_in"
local check = require "check"
local entities = require "entities"
local handles = require "handles"
local hearing = require "hearing"
local host = require "host"
local run = require "run"
local world = require "world"

local PLAY = { gain = 1.0, pitch = 1.0, pan = 0.0, bus = "effects", at = false, reach = 0.0 }
local STREAM = {
  gain = 1.0, pitch = 1.0, pan = 0.0, bus = "music", fade = 0.0, repeats = true,
  loop_start = 0, loop_end = 0, source = false, reach = 0.0,
}
local ADJUST = { gain = false, pitch = false, pan = false, fade = 0.0 }
local RANGES = {
  gain = { 0, 16 }, volume = { 0, 16 }, pitch = { 1 / 16, 16 }, pan = { -1, 1 },
  fade = { 0, 3600 }, reach = { 0, 1e9 },
}
local BEEP_SECONDS = 0.08
local FRAMES_MAX = 1 << 40

local audio, entity_of = {}, built_in.entity

-- Sound goes on under a pause, so frozen scenes count too.
local function each(...) return built_in.each(0, ...) end

local function ranged(value, what)
  return check.between(value, what, RANGES[what][1], RANGES[what][2])
end

local function ticks(seconds)
  return math.floor(ranged(seconds, "fade") * host.game.ticks_per_second + 0.5)
end

local function sound_named(name)
  return built_in.asset(host.game.sounds, "sounds", name, "sound")
end

-- How near a place is to the listener, from 0 to 1, and how far to one side, from -1 to 1.
local function heard(at, reach, unheard)
  if hearing.is_in_3d(at) then return hearing.heard(at, reach, unheard) end
  local place = handles.ids[at] and at:get("Pos") or check.table(at, "at")
  local size, listener = host.game.size, each("SoundListener", "Pos")[1]
  local ear = listener and listener:get("Pos") or { x = size[1] / 2, y = size[2] / 2 }
  local across, down = check.number(place.x, "x") - ear.x, check.number(place.y, "y") - ear.y
  if reach == 0 then reach = size[1] end
  local near = 1 - math.sqrt(across * across + down * down) / reach
  if near <= 0 then return 0.0, 0.0 end
  return near, math.min(math.max(2 * across / reach, -1.0), 1.0)
end

local function told(entity)
  local loop = entity:get("SoundLoop")
  loop.source, loop.reach, loop.stopped = nil, nil, nil
  return loop
end

local function change(entity, changes)
  local was, differs = told(entity), false
  for name, value in next, changes do differs = differs or was[name] ~= value end
  if not differs then return end
  entity:set("SoundLoop", changes)
  world.emit(host.game.sound_event, { loop = entity, was = was, now = told(entity) })
end

local function level(loop)
  if run.tick >= loop.fade_began + loop.fade_ticks then return loop.gain end
  local elapsed = run.tick - loop.fade_began
  return loop.fade_from + (loop.gain - loop.fade_from) * elapsed / loop.fade_ticks
end

local function sound(data, given)
  run.need_tick("play a sound")
  local options = check.options(given, PLAY, "option of audio:play")
  data.gain = check.between(options.gain, "gain", 0, math.huge)
  data.pitch = check.positive(options.pitch, "pitch")
  data.pan = check.between(options.pan, "pan", -1, 1)
  if check.text(options.bus, "bus") ~= PLAY.bus then data.bus = options.bus end
  if options.at then
    local near, side = heard(options.at, ranged(options.reach, "reach"))
    if near == 0 then return end
    data.gain, data.pan = data.gain * near, data.pan + side
  end
  world.emit(host.game.sound_event, data)
end

---Plays a sound once: "jump" is under `sounds/`, and "audio/jump" under `audio/`. From a place, it
---is silent past `reach`.
---@param name SoundName
---@param options? {gain?: number, pitch?: number, pan?: number, bus?: string, at?: Place3D|{x: number, y: number}, reach?: number}
---@api audio:play(name, options)
function audio.play(name, options)
  sound({ name = sound_named(name) }, options)
end

---Plays a tone, for 0.08 seconds unless you say.
---@param hertz number
---@param seconds? number
---@api audio:beep(hertz, seconds)
function audio.beep(hertz, seconds)
  sound({
    hertz = check.positive(hertz, "hertz"),
    seconds = check.positive(seconds == nil and BEEP_SECONDS or seconds, "seconds"),
  })
end

-- Loops that have faded out are cleared when another starts.
local function sweep()
  for _, entity in ipairs(each("SoundLoop")) do
    local loop = entity:get("SoundLoop")
    if loop.stopped and run.tick >= loop.fade_began + loop.fade_ticks then audio.stop(entity) end
  end
end

---Starts music or a loop, such as "music/theme", and returns its entity. `loop_start` and
---`loop_end` count the file's frames.
---@param name SoundName
---@param options? {gain?: number, pitch?: number, pan?: number, bus?: string, fade?: number, repeats?: boolean, loop_start?: integer, loop_end?: integer, source?: Entity, reach?: number}
---@return Entity
---@api audio:stream(name, options)
function audio.stream(name, given)
  run.need_tick("play a sound")
  name = sound_named(name)
  local options = check.options(given, STREAM, "option of audio:stream")
  local loop = {
    name = name, began = run.tick, bus = options.bus, repeats = options.repeats,
    gain = ranged(options.gain, "gain"), pitch = ranged(options.pitch, "pitch"),
    pan = ranged(options.pan, "pan"), reach = ranged(options.reach, "reach"),
    fade_began = run.tick, fade_ticks = ticks(options.fade),
    loop_start = check.integer(options.loop_start, "loop_start", 0, FRAMES_MAX),
  }
  if options.loop_end ~= 0 then
    loop.loop_end = check.integer(options.loop_end, "loop_end", loop.loop_start + 1, FRAMES_MAX)
  end
  if options.source then
    loop.source = entity_of(options.source, "source")
    loop.near, loop.side = heard(loop.source, loop.reach)
  end
  sweep()
  local entity = entities.spawn({ SoundLoop = loop })
  world.emit(host.game.sound_event, { loop = entity, now = told(entity) })
  return entity
end

---Changes a loop as it plays, taking `fade` seconds to reach `gain`.
---@param loop Entity
---@param options {gain?: number, pitch?: number, pan?: number, fade?: number}
---@api audio:adjust(loop, options)
function audio.adjust(entity, given)
  run.need_tick("change a sound")
  local options = check.options(given, ADJUST, "option of audio:adjust")
  local loop = entity_of(entity, "the loop"):alive() and entity:get("SoundLoop")
  if not loop or loop.stopped then return end
  local changes = { pan = options.pan and ranged(options.pan, "pan") or nil }
  if options.gain then
    changes.gain, changes.fade_from = ranged(options.gain, "gain"), level(loop)
    changes.fade_began, changes.fade_ticks = run.tick, ticks(options.fade)
  end
  if options.pitch and options.pitch ~= loop.pitch then
    changes.pitch, changes.began = ranged(options.pitch, "pitch"), run.tick
    changes.offset = loop.offset + (run.tick - loop.began) * loop.pitch / host.game.ticks_per_second
  end
  change(entity, changes)
end

---Ends a loop, fading out over `fade` seconds. One that has gone already is left alone.
---@param loop Entity
---@param fade? number
---@api audio:stop(loop, fade)
function audio.stop(entity, fade)
  run.need_tick("stop a sound")
  local fades = fade ~= nil and ticks(fade) > 0
  if not entity_of(entity, "the loop"):alive() then return end
  if fades then
    audio.adjust(entity, { gain = 0, fade = fade })
    entity:set("SoundLoop", { stopped = true })
  else
    world.emit(host.game.sound_event, { loop = entity, was = told(entity) })
    entity:destroy()
  end
end

---Scales all that plays on "music", "effects", "master" or a bus of your own, from 0 to 16.
---@param bus string
---@param volume number
---@api audio:set_bus_volume(bus, volume)
function audio.set_bus_volume(bus, volume)
  run.need_tick("change a volume")
  bus, volume = check.text(bus, "the bus"), ranged(volume, "volume")
  local was
  for _, entity in ipairs(each("SoundBus")) do
    local row = entity:get("SoundBus")
    if row.name == bus then
      was = row.volume
      entity:set("SoundBus", { volume = volume })
    end
  end
  if not was then entities.spawn({ SoundBus = { name = bus, volume = volume } }) end
  world.emit(host.game.sound_event, { mix = bus, was = was or 1.0, now = volume })
end

---Brings loops to their sources, and stops those whose source is gone. Call it in `update`.
---@api audio:follow()
function audio.follow()
  run.need_tick("move a sound")
  for _, entity in ipairs(each("SoundLoop")) do
    local loop = entity:get("SoundLoop")
    local source = loop.source
    if source and source:alive() and (source:has("Pos") or hearing.is_in_3d(source)) then
      local near, side = heard(source, loop.reach, loop)
      change(entity, { near = near, side = side })
    elseif loop.source and not loop.stopped then
      audio.stop(entity)
    end
  end
end

return { globals = { audio = check.methods("audio", audio) } }
