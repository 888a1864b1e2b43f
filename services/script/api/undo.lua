-- `undo`: histories of grids, of Python's states, and of parts of `game` and `state`.
local arrays = require "arrays"
local cells = require "cells"
local check = require "check"
local draft = require "draft"
local faults = require "faults"
local grid_name = require("api/grids").name_of
local host = require "host"
local msgpack = require "msgpack"
local named = require "named"
local run = require "run"
local tables = require "tables"
local trees = require "trees"

---Steps back and forth. They are in the world, so the handle may be kept at the top of a file.
---@class History

local undo, history = {}, {}
local handle_of

local OPTIONS = arrays.set("name steps_max")
local ROOTS = arrays.set("game state")
local EVENTS = arrays.set("tw:undone tw:redone")

---A history of `parts`: grids, `"game"` or `"state"` or a path in them such as `"state.board"`, and
---Python's states such as `"Match.score"`. Give each history its own `name`.
---@param parts (Grid|string)[]
---@param options? {name?: string, steps_max?: integer}
---@return History
---@api undo.history(parts, options)
function undo.history(parts, given)
  local described = arrays.options(given, OPTIONS, "undo.history")
  described.name = check.name(described.name or "main", "a history's name")
  described.parts, described.paths = {}, {}
  for _, part in ipairs(check.table(parts, "the parts")) do
    if grid_name(part) then
      table.insert(described.parts, "grid:" .. grid_name(part))
    elseif type(part) ~= "string" then
      check.refuse(part, "a part", 'a grid, or a path in quotes such as "state.board"')
    elseif ROOTS[part:match("^[^.]*")] then
      if (part .. "."):find("%.%.") then check.refuse(part, "a path", "keys between dots") end
      table.insert(described.paths, part)
    else
      check.known(host.game.states, part:match("^[^.]*"), "state")
      table.insert(described.parts, part)
    end
  end
  if not (described.parts[1] or described.paths[1]) then
    faults.raise('there is nothing to undo. List some parts, as in undo.history{cells, "state"}.')
  end
  return handle_of(msgpack.encode(described))
end

-- The table that holds what a path names, and its key there. For a root, the root and no key.
local function locate(path)
  local steps = path:gmatch("[^.]+")
  local holder, key = require("scenes").globals[steps()], steps()
  for following in steps do
    holder, key = holder[key], following
    if not tables.records[holder] then
      faults.raise("cannot reach `%s`, as there is no table that holds `%s`", path, key)
    end
    key = key:find("^%d+$") and math.tointeger(tonumber(key)) or key
  end
  return holder, key
end

local function capture(paths)
  local values = {}
  for _, path in ipairs(paths) do
    local holder, key = locate(path)
    if key then holder = holder[key] end
    values[path] = { holder }
  end
  return trees.pack(values)
end

local function restore(note)
  for path, kept in tables.pairs(trees.unpack(note)) do
    local holder, key = locate(path)
    if key then
      holder[key] = kept[1]
    else
      for old in tables.pairs(holder) do holder[old] = nil end
      for new, value in tables.pairs(kept[1]) do holder[new] = value end
    end
  end
end

local function depths(packed)
  return draft.ask("grids.steps", { name = msgpack.decode(packed).name })
end

local function move(packed, side)
  run.need_tick(side)
  if depths(packed)[side] == 0 then return false end
  local described = msgpack.decode(packed)
  local fields = { name = described.name, note = capture(described.paths) }
  local note = draft.order(side, "tw:" .. side, fields)[1]
  cells.forget()
  if type(note) == "string" then restore(note) end
  return true
end

---Call it before a move: keeps the parts as they are, and forgets what could be redone.
---@api History:mark()
function history.mark(packed)
  run.need_tick("mark a step")
  local fields = msgpack.decode(packed)
  fields.note, fields.paths = capture(fields.paths), nil
  draft.order("mark a step", "tw:mark_step", fields)
end

---Returns to the last mark at once, and says whether there was one. Tables are replaced by copies.
---@return boolean
---@api History:undo()
function history.undo(packed) return move(packed, "undo") end

---Takes back an undo, and says whether there was one.
---@return boolean
---@api History:redo()
function history.redo(packed) return move(packed, "redo") end

---How many steps can be undone.
---@return integer
---@api History:depth()
function history.depth(packed) return depths(packed).undo end

---How many steps can be redone.
---@return integer
---@api History:redo_depth()
function history.redo_depth(packed) return depths(packed).redo end

---Forgets every step.
---@api History:clear()
function history.clear(packed)
  draft.order("clear a history", "tw:clear_steps", { name = msgpack.decode(packed).name })
end

handle_of = named.kind("history", history)

-- The script had the step when it asked for it.
local function deliver(_, name, data)
  return EVENTS[name] and type(data.note) == "string"
end

return { globals = { undo = undo }, deliver = deliver }
