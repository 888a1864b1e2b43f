-- `kit`: the rules' bars and cues. Each is a shape, in whose place the host draws the widget.
local check = require "check"
local faults = require "faults"
local handles = require "handles"
local msgpack = require "msgpack"
local run = require "run"
local tables = require "tables"
local ui = require "ui"

---A widget's own options, and those of any: `player`, `side`, `sees`, `theme`, `colors`, `icons`
---and `zoom`.
---@alias KitOptions table<string, any>

local kit = {}

local DEPTH_MAX = 8

-- With ids for entities, and pairs for points.
local function plain(value, depth)
  if type(value) ~= "table" then return value end
  if handles.ids[value] then return handles.ids[value] end
  if depth > DEPTH_MAX then faults.raise("these options hold themselves, or are nested too deep") end
  local data, copy = tables.contents(value), {}
  if math.type(data.x) and math.type(data.y) then return { data.x, data.y } end
  for key, item in next, data do copy[key] = plain(item, depth + 1) end
  return copy
end

local function widget(name, parameters)
  local names = {}
  for parameter in parameters:gmatch("%S+") do names[#names + 1] = parameter end
  kit[name] = function(...)
    if run.phase ~= "render" then faults.raise("`kit` is only for render()") end
    local given, options = { ... }, {}
    if type(given[1]) == "table" and given[1].cues == kit.cues then
      faults.raise("write `kit.` with a dot, not a colon")
    end
    for key, value in next, check.table(given[#names + 1] or {}, "the options") do
      options[key] = plain(value, 1)
    end
    for at, parameter in ipairs(names) do options[parameter] = plain(given[at], 1) end
    options.frozen = run.frozen or nil
    local entries = msgpack.entries(options)
    if names[1] == "actor" then entries.actor = options.actor and entries.actor or msgpack.NIL end
    ui.extend(function(setting)
      return { msgpack.struct("Widget", {
        x = msgpack.encode(0), y = msgpack.encode(0), setting = setting,
        name = msgpack.text(name), options = msgpack.map(entries), place = msgpack.text(run.place()),
      }) }
    end)
  end
end

---A pool's bar: `at`, `size`, `anchor`, `color` and `label`. With no `at`, it is over the actor.
---@param actor? Entity
---@param pool string
---@param options? KitOptions
---@api kit.pool_bar(actor, pool, options)
widget("pool_bar", "actor pool")

---One over each seen actor that has the mark: `size`, `color`, `foe_color` and `hide_full`.
---@param mark string
---@param pool string
---@param options? KitOptions
---@api kit.pool_bars(mark, pool, options)
widget("pool_bars", "mark pool")

---What it is casting: `at`, `size`, `anchor` and `color`.
---@param actor? Entity
---@param options? KitOptions
---@api kit.cast_bar(actor, options)
widget("cast_bar", "actor")

---One over each seen actor that is casting: `size` and `color`.
---@param mark string
---@param options? KitOptions
---@api kit.cast_bars(mark, options)
widget("cast_bars", "mark")

---A stat, a pool or a pile's count, as text: `at`, `anchor`, `label` and `color`.
---@param actor? Entity
---@param name string
---@param options? KitOptions
---@api kit.stat(actor, name, options)
widget("stat", "actor name")

---Its effects, with their stacks and what is left of each: `at`, `anchor` and `without`.
---@param actor? Entity
---@param options? KitOptions
---@api kit.effects(actor, options)
widget("effects", "actor")

---Its abilities, priced, previewed and usable by key, pointer and pad.
---@param actor? Entity
---@param options? KitOptions
---@api kit.ability_bar(actor, options)
widget("ability_bar", "actor")

---After an `ability_bar` with `buttons = false`, makes a rectangle press the row of `ability` or
---`source`: `at`, `size` and `anchor`.
---@param options? KitOptions
---@api kit.button(options)
widget("button", "")

---After the buttons, draws that bar's tooltip, marks and last refusal: `brief`.
---@param options? KitOptions
---@api kit.overlay(options)
widget("overlay", "")

---Its oldest open choice: `at`, `anchor` and `buttons`.
---@param actor? Entity
---@param options? KitOptions
---@api kit.choices(actor, options)
widget("choices", "actor")

---Plays cues for the journal's rows. Each is a table such as `{kind = "Damage", numbers = "gold"}`.
---@param cues table[]
---@param options? KitOptions
---@api kit.cues(cues, options)
widget("cues", "cues")

---Says where the picture shows an actor, for clicks and cues: `at`, `size` and `anchor`.
---@param actor? Entity
---@param options? KitOptions
---@api kit.target(actor, options)
widget("target", "actor")

return { globals = { kit = kit } }
