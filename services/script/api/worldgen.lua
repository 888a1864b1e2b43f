-- `worldgen`: scrolling worlds made of frames. The kernel has the library, and does the work.
local arrays = require "arrays"
local check = require "check"
local entities = require "entities"
local kernel = require "kernel"

---A frame as its file has it, with every default filled in.
---@class WorldFrame
---@field uuid string
---@field name string
---@field description string
---@field difficulty number
---@field tags string[]
---@field width integer
---@field spawn_rules {min_distance_from_last: integer, max_frequency: number, requires_tags: string[]}
---@field obstacles table[]
---@field enemies table[]
---@field background {layers: table[]}
---@field path string Its file. A mod's begins with `mods/`

---A level of frames. `frames` has the UUIDs of those that exist.
---@class WorldLevel
---@field uuid string
---@field name string
---@field author string
---@field description string
---@field target_difficulty number
---@field is_endless boolean
---@field frames string[]
---@field path string Its file. A mod's begins with `mods/`

local worldgen = {}

local START = arrays.set("level frames endless difficulty speed seed view_width")
local FIND = arrays.set("difficulty tags any_tags")

local function ask(question, fields)
  return kernel.inquire("worldgen." .. question, fields or {})
end

---Spawns a generator: for a level by UUID or name, for a list of frames, or else without end. Its
---events come to `on_event`.
---@param options? {level?: string, frames?: string[], endless?: boolean, difficulty?: number, speed?: number, seed?: integer, view_width?: number}
---@return Entity
---@api worldgen.start(options)
function worldgen.start(options)
  local fields = ask("start", arrays.options(options, START, "worldgen.start"))
  return entities.spawn({ WorldGen = fields })
end

---The frame that has this UUID, in any case, or nil.
---@param uuid string
---@return WorldFrame?
---@api worldgen.frame(uuid)
function worldgen.frame(uuid)
  return ask("frame", { uuid = check.text(uuid, "a frame's UUID") })
end

---The UUIDs of the frames from `difficulty[1]` to `difficulty[2]` that have all of `tags` and one
---of `any_tags`. With no options, of every frame.
---@param options? {difficulty?: number[], tags?: string|string[], any_tags?: string|string[]}
---@return string[]
---@api worldgen.find(options)
function worldgen.find(options)
  return ask("find", arrays.options(options, FIND, "worldgen.find"))
end

---The name and size of the picture that a `sprite` of that frame means, or "", 0, 0.
---@param uuid string
---@param sprite string
---@return string name
---@return integer width
---@return integer height
---@api worldgen.image(uuid, sprite)
function worldgen.image(uuid, sprite)
  uuid, sprite = check.text(uuid, "a frame's UUID"), check.text(sprite, "a sprite")
  local name, size = table.unpack(ask("image", { uuid = uuid, sprite = sprite }))
  return name, size[1], size[2]
end

---The level that has this UUID or name, or nil.
---@param key string
---@return WorldLevel?
---@api worldgen.level(key)
function worldgen.level(key)
  return ask("level", { key = check.text(key, "a level's UUID or name") })
end

---Every level, in the order of their UUIDs.
---@return WorldLevel[]
---@api worldgen.levels()
function worldgen.levels() return ask("levels") end

---The game's `worldgen/config.json`, with every default filled in.
---@return {frame_width_default: integer, endless_mode: {difficulty_increase_rate: number, max_difficulty: number}}
---@api worldgen.config()
function worldgen.config() return ask("config") end

---The files that were skipped, and the frames that levels lack.
---@return {file: string, place: string, cause: string, skipped: boolean}[]
---@api worldgen.problems()
function worldgen.problems() return ask("problems") end

return { globals = { worldgen = worldgen } }
