-- Contacts are read from the world, which keeps the last step's, so a script that hears them
-- leaves no trace there, and a replacement hears the same.
local built_in = require "built_in"
local check = require "check"
local faults = require "faults"
local fields = require "fields"
local files = require "files"
local handles = require "handles"
local kernel = require "kernel"
local run = require "run"

-- What these methods give for an entity that is gone, while on_contact runs.
local FORGIVING = { has = { false }, name = {} }

local contacts, methods = { methods = {} }, handles.methods
-- Both follow from the game's files: the components whose stays are told, and whether any listens.
local staying, stays_all, is_heard
-- This request's answer, and the methods that are set aside.
local changes, strict

---Two colliders that touch, or just have. `a` and `b` are their bodies.
---@class Contact
---@field a Entity
---@field b Entity
---@field kind "begin"|"stay"|"end"
---@field normal_x number From `a` towards `b`
---@field normal_y number
---@field x number Where they meet
---@field y number
---@field impulse number How hard they pushed on each other in the tick
---@field sensor boolean
---@field collider_a Entity
---@field collider_b Entity

local function contact_of(row)
  return {
    a = row[1], b = row[2], kind = row[3], normal_x = row[4][1], normal_y = row[4][2],
    x = row[5][1], y = row[5][2], impulse = row[6], sensor = row[7],
    collider_a = row[8], collider_b = row[9],
  }
end

local function turn(contact)
  contact.a, contact.b = contact.b, contact.a
  contact.collider_a, contact.collider_b = contact.collider_b, contact.collider_a
  contact.normal_x, contact.normal_y = 0 - contact.normal_x, 0 - contact.normal_y
end

local function is_whole(contact)
  return contact.a:alive() and contact.b:alive()
    and contact.collider_a:alive() and contact.collider_b:alive()
end

local function side(value, what)
  if type(value) == "string" then fields.declared(value) end
  if value == nil or type(value) == "string" or handles.ids[value] then return value end
  check.refuse(value, what, "an entity or a component's name")
end

---The last step's contacts between `a` and `b`, turned to match. Each is an entity, a component's
---name, or nil for any. With no `kind`, all that touch.
---@param a? Entity|ComponentName
---@param b? Entity|ComponentName
---@param kind? "begin"|"stay"|"end"
---@return Contact[]
---@api physics:contacts(a, b, kind)
function contacts.methods.contacts(a, b, kind)
  built_in.need_physics()
  local found, asked = {}, { a = side(a, "`a`"), b = side(b, "`b`"), phase = kind }
  for _, row in ipairs(kernel.inquire("physics.contacts", asked)) do
    local contact = contact_of(row)
    if kind == "end" or is_whole(contact) then found[#found + 1] = contact end
  end
  return found
end

---At a file's top level, asks for `on_contact` with the kind "stay" on each tick that an entity
---with this component goes on touching something. With no component, for all.
---@param component? ComponentName
---@api physics:report_stay(component)
function contacts.methods.report_stay(component)
  if run.phase ~= "load" then
    faults.raise("call physics:report_stay at a file's top level, so that a restart repeats it")
  end
  built_in.need_physics()
  staying, stays_all = staying or {}, stays_all or component == nil
  if component ~= nil and fields.declared(component) then staying[#staying + 1] = component end
end

local function forgive()
  strict = {}
  for name, answer in next, FORGIVING do
    local method = methods[name]
    strict[name] = method
    methods[name] = method and function(self, ...)
      if methods.alive(self) then return method(self, ...) end
      return answer[1]
    end
  end
end

local function be_strict()
  for name, method in next, strict do methods[name] = method end
  strict = nil
end

function contacts.reset()
  changes = nil
  if strict then be_strict() end
end

local function listens()
  for _, scene in next, files.scenes do
    if scene.callbacks.on_contact then return built_in.has_physics() end
  end
  return false
end

-- An end is told while either side lives, and that side is `a`.
local function is_told(contact)
  if contact.kind ~= "end" then return is_whole(contact) end
  if not contact.a:alive() then turn(contact) end
  return contact.a:alive()
end

---Two colliders began or ceased to touch in the last tick. Either may be `a`, and the normal points
---from it. In an "end", `b` may be gone: here, `has` is false for an entity that is gone.
---@param a Entity
---@param b Entity
---@param kind "begin"|"stay"|"end"
---@param nx number
---@param ny number
---@param impulse number
---@param contact Contact
---@api Scene.on_contact(a, b, kind, nx, ny, impulse, contact)
function contacts.deliver(call)
  if is_heard == nil then is_heard = listens() end
  if not is_heard then return end
  changes = changes or kernel.inquire("physics.changes", { staying = stays_all and {} or staying })
  if not changes[1] then return end
  forgive()
  for _, row in ipairs(changes) do
    local c = contact_of(row)
    if is_told(c) then
      call("on_contact", c.a, c.b, c.kind, c.normal_x, c.normal_y, c.impulse, c)
    end
  end
  be_strict()
end

return contacts
