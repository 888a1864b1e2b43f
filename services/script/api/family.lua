-- Names, parents and children.
local check = require "check"
local entities = require "entities"
local faults = require "faults"
local handles = require "handles"
local host = require "host"
local kernel = require "kernel"
local prefabs = require "prefabs"
local run = require "run"
local tables = require "tables"
local world = require "world"

local entity = handles.methods
local TELEPORT_EVENT = "tw:teleport"
local ATTACH_OPTIONS = { at = false, upright = false, loose = false }

---Its name, or nil if it has no `Named`.
---@return string?
---@api Entity:name()
function entity:name()
  return entities.has(self, "Named") and entity.field(self, "Named", "name") or nil
end

---Its parent, or nil.
---@return Entity?
---@api Entity:parent()
function entity:parent()
  return entities.has(self, "Child") and entity.field(self, "Child", "parent") or nil
end

---Its children, with those of this tick, in the order of their slots.
---@return Entity[]
---@api Entity:children()
function entity:children()
  entities.need_alive(self)
  return entities.where("Child", "parent", self, 0)
end

---A descendant by its name, or by names such as "arm/hand". Nil if there is none.
---@param path string
---@return Entity?
---@api Entity:child(path)
function entity:child(path)
  entities.need_alive(self)
  return world.descend({ self }, "/" .. check.name(path, "a child's name"))[1]
end

-- Makes `handle` as a rehearsal left it.
local function become(handle, before, after)
  for _, component in ipairs(tables.sorted_keys(after)) do
    local old, differing = before[component], {}
    for name, value in next, after[component] do
      local was = old and old[name] or false
      if type(value) == "string" and type(was) == "table" then was = was[1] end -- msgpack.binary
      if not old or type(value) == "table" or value ~= was then
        differing[name] = value
      end
    end
    if not old then
      entity.add(handle, component, differing)
    elseif next(differing) then
      entity.set(handle, component, differing)
    end
  end
end

---Makes it a child of `parent`. It stays where it is, or jumps to the offset `at`.
---@param parent Entity
---@param options? {at?: number[], upright?: boolean, loose?: boolean}
---@api Entity:attach(parent, options)
function entity:attach(parent, options)
  run.need_tick("attach")
  if not handles.ids[parent] then check.refuse(parent, "the parent", "an entity") end
  options = check.options(options, ATTACH_OPTIONS, "option of attach")
  local cast, line = prefabs.cast(self), prefabs.cast(parent)
  for _, member in ipairs(line) do
    if member[1] == self then faults.raise("%s would be its own ancestor", tostring(self)) end
    cast[#cast + 1] = member
  end
  become(self, cast[1][2], kernel.inquire("family.attached", {
    cast = cast, parent = parent, at = options.at or nil,
    upright = options.upright and true, loose = options.loose and true,
  }))
  if options.at then world.emit(TELEPORT_EVENT, { entity = self }) end
end

---Lets go of its parent. It stays where it was last placed, and keeps its own children.
---@api Entity:detach()
function entity:detach()
  run.need_tick("detach")
  if not entities.has(self, "Child") then return end
  -- Nothing but a collider is changed by it.
  if host.game.components.Collider and entities.has(self, "Collider") then
    local cast = { prefabs.cast(self)[1] }
    become(self, cast[1][2], kernel.inquire("family.detached", { cast = cast }))
  end
  -- The component goes at the commit, and the parent may be destroyed before that.
  entity.set(self, "Child", { parent = false, loose = true })
  entity.remove(self, "Child")
end

return {}
