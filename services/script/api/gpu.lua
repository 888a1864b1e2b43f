-- `ui`'s calls for the viewer's GPU. The host checks them, and answers with their shapes.
local arrays = require "arrays"
local check = require "check"
local compute = require "api/compute"
local faults = require "faults"
local handles = require "handles"
local host = require "host"
local kernel = require "kernel"
local msgpack = require "msgpack"
local named = require "named"
local packed = require "ui_options"
local tables = require "tables"
local ui = require "ui"
local visits = require "visits"

---Numbers on the viewer's GPU. A script can pass it on, and never read it.
---@class GpuBuffer

---@alias Numbers GpuBuffer|Buffer|number[]

---How a kernel is launched on the GPU. With no `grid`, it has enough blocks for `threads`.
---@class GpuLaunch
---@field threads? integer|integer[] By default, one for each row of the columns
---@field grid? integer|integer[]
---@field block? integer|integer[]
---@field shared_bytes? integer For an `extern __shared__` array
---@field once? boolean Only when it is first asked for, and not on each tick
---@field over? ComponentName|ComponentName[] What else the columns' entities must have
---@field without? ComponentName|ComponentName[]

---@class PointsOptions
---@field size? number|Numbers
---@field color? Color For all of them
---@field colors? Numbers For each 0xRRGGBBAA, or 1, 3 or 4 floats from 0 to 1
---@field angle? number|Numbers
---@field velocities? Numbers|Numbers[] In units a second, to smooth the motion between ticks
---@field image? ImageName
---@field shape? "circle"|"square"|"soft"
---@field count? integer To draw only the first so many
---@field layer? integer To draw them in the world, over this layer's entities

local calls = {}
local handle_of = named.kind("gpubuffer", {}, nil, "a GPU buffer cannot be read: its numbers never "
  .. "leave a viewer's GPU. Draw it with ui:points or ui:pixels.")

local LAUNCH = arrays.set("threads grid block shared_bytes once over without")
local POINTS = arrays.set("size color colors angle velocities image shape count layer")
local PIXELS = arrays.set("size color anchor smooth layer")

local function add(question, make)
  ui.extend(function(setting)
    local fields = make()
    fields.level, fields.setting = visits.current.level, setting and msgpack.binary(setting)
    return kernel.inquire(question, fields)
  end)
end

local function is_plain(value)
  return type(value) == "table" and not handles.ids[value] and not named.keys[value]
end

local function is_record(value)
  local data = is_plain(value) and tables.contents(value)
  return data and data[1] == nil and next(data) ~= nil
end

local function numbers(value, what)
  if type(value) ~= "table" or is_record(value) then
    check.refuse(value, what, "a buffer or a list of numbers")
  end
  return compute.argument(value, what)
end

local function amounts(value, what)
  return value ~= nil and (math.type(value) and value or numbers(value, what)) or nil
end

-- One buffer or list of x, y, x, y, or {xs, ys}.
local function pairs_of(value, what)
  local data = is_plain(value) and tables.contents(value)
  if not (data and type(data[1]) == "table") then return numbers(value, what) end
  if tables.border(data) ~= 2 or is_record(data[1]) then
    faults.raise("%s are x, y, x, y and so on, or {xs, ys}, and not a list of points", what)
  end
  return { numbers(data[1], what), numbers(data[2], what) }
end

local function options(given, known, call)
  local fields = arrays.options(given, known, call)
  fields.color = fields.color ~= nil and check.color(fields.color, "color") or nil
  return fields
end

---Numbers on the viewer's GPU, zero at first, which last while each `render` names them.
---@param name string
---@param length integer
---@param dtype? "float32"|"int32"|"uint32" By default "float32"
---@return GpuBuffer
---@api ui:buffer(name, length, dtype)
function calls.buffer(name, length, dtype)
  local fields = {
    name = check.name(name, "a buffer's name"),
    length = check.integer(length, "a buffer's length"),
    dtype = check.text(dtype or "float32", "the dtype"),
  }
  add("gpu.buffer", function() return fields end)
  return handle_of(("%s %d %s"):format(fields.dtype, fields.length, name))
end

---Runs a kernel on the viewer's GPU on each tick, before anything is drawn. Its arguments are as
---those of `kernel.dispatch`, but it can only write what `ui:buffer` gives.
---@param k Kernel
---@param grid integer|integer[]|GpuLaunch
---@param block any
---@param ... any
---@api ui:dispatch(k, grid, block, ...)
function calls.dispatch(...)
  local given = table.pack(...)
  add("gpu.dispatch", function()
    return compute.request("ui:dispatch", LAUNCH, table.unpack(given, 1, given.n))
  end)
end

---Draws a dot or an image at each of x, y, x, y and so on, or of {xs, ys}, as one shape.
---@param positions Numbers|Numbers[]
---@param options? PointsOptions
---@api ui:points(positions, options)
function calls.points(positions, given)
  add("gpu.points", function()
    local fields = options(given, POINTS, "ui:points")
    if fields.image ~= nil then packed.image_name(fields.image) end
    fields.positions = pairs_of(positions, "the positions")
    fields.size, fields.angle = amounts(fields.size, "size"), amounts(fields.angle, "angle")
    if fields.colors ~= nil then fields.colors = numbers(fields.colors, "colors") end
    if fields.velocities ~= nil then
      fields.velocities = pairs_of(fields.velocities, "the velocities")
    end
    return fields
  end)
end

---Draws an image from its pixels, row after row. Each is 0xRRGGBBAA, or 1, 3 or 4 floats from 0 to
---1. It is stretched to `size`.
---@param colors Numbers
---@param columns integer
---@param rows integer
---@param x? number
---@param y? number
---@param options? {size?: number[], color?: Color, anchor?: Anchor, smooth?: boolean, layer?: integer}
---@api ui:pixels(colors, columns, rows, x, y, options)
function calls.pixels(colors, columns, rows, x, y, given)
  add("gpu.pixels", function()
    local fields = options(given, PIXELS, "ui:pixels")
    if fields.anchor ~= nil then check.known(host.game.drawing.anchors, fields.anchor, "anchor") end
    if fields.size ~= nil then
      local size = check.table(fields.size, "size")
      fields.size = { check.number(size[1], "the width"), check.number(size[2], "the height") }
    end
    fields.colors, fields.at = numbers(colors, "the colours"), arrays.point(x or 0, y or 0)
    fields.resolution = { check.integer(columns, "the columns"), check.integer(rows, "the rows") }
    return fields
  end)
end

check.methods("ui", calls, ui.api)
return {}
