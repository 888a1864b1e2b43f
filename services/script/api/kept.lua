-- `settings` and `profile`: the user's, which outlast a run. Nothing of them is kept between requests.
local check = require "check"
local constants = require "constants"
local declared = require "declared"
local faults = require "faults"
local host = require "host"
local msgpack = require "msgpack"
local run = require "run"
local tables = require "tables"

local encode = msgpack.encode

local SETTINGS = { name = "settings", what = "setting", fields = host.game.settings }
local PROFILE = { name = "profile", what = "profile", fields = host.game.profile }

function SETTINGS.need_reading()
  if run.phase == "render" then return end
  faults.raise(
    "`settings` is only for render(): they are one user's, so the world must not depend on them. "
      .. "Have a menu send an order with what is needed."
  )
end

function SETTINGS.read(field) return declared.view("setting", field) end
function SETTINGS.write(field, value) declared.view("assign", field, value) end
SETTINGS.need_writing = SETTINGS.need_reading

function PROFILE.need_reading() run.need_world("read the profile") end
function PROFILE.need_writing() run.need_tick("change the profile") end
function PROFILE.read(field) return declared.ask("profile", field) end

function PROFILE.write(field, value)
  run.give(msgpack.struct("SetState", {
    state = msgpack.text(host.game.profile_state),
    fields = msgpack.map({ [field] = declared.ask("packed", "profile", field, value) }),
  }))
end

-- The field as this request has it: its `value`, and that `packed` as it was last read or written.
local function held(kept, field)
  kept.need_reading()
  if not next(kept.fields) then
    faults.raise("the game has no `%s`. Declare [%s] in game.toml.", kept.name, kept.name)
  end
  check.known(kept.fields, field, "field of `" .. kept.name .. "`")
  kept.held = kept.held or {}
  if not kept.held[field] then
    local value = kept.read(field)
    kept.held[field] = { value = value, packed = encode(value) }
  end
  return kept.held[field]
end

local function assign(kept, field, value)
  local entry = held(kept, field)
  -- A table that was read stays the field's. Any other is copied.
  local is_own = type(value) == "table" and rawequal(value, entry.value)
  if encode(value) ~= entry.packed then
    kept.need_writing()
    local packed = encode(declared.ask("conform", kept.what, field, value))
    if packed ~= entry.packed then kept.write(field, value) end
    entry.packed = packed
  end
  if not is_own then entry.value = msgpack.decode(entry.packed) end
end

local function face(kept)
  local reader = {}
  function reader.__index(_, field)
    local entry = held(kept, field)
    if type(entry.value) == "table" then entry.place = run.place() end
    return entry.value
  end
  return constants.share(setmetatable({}, reader), function(_, field, value)
    kept.need_writing()
    assign(kept, field, value)
  end)
end

-- A table that was read is an ordinary one, so a change inside it shows only now. A mistake is
-- laid at the line that last took the table.
local function finish_with(kept)
  if not kept.held then return end
  for field, entry in tables.pairs(kept.held) do
    if entry.place and type(entry.value) == "table" then
      faults.late_place = entry.place
      assign(kept, field, entry.value)
      faults.late_place = nil
    end
  end
end

return {
  globals = {
    ---The user's settings, which only `render` may read and assign. `volume`, `music_volume`,
    ---`effects_volume` and `fullscreen` apply at once. The game needs `[settings]` in game.toml,
    ---which may be empty.
    ---@type table<string, any>
    ---@api settings
    settings = face(SETTINGS),

    ---Unlocks and high scores, which no load, restart or rewind undoes. `render` may only read it.
    ---@type table<string, any>
    ---@api profile
    profile = face(PROFILE),
  },
  reset = function() SETTINGS.held, PROFILE.held, faults.late_place = nil, nil, nil end,
  finish = function()
    finish_with(SETTINGS)
    finish_with(PROFILE)
  end,
}
