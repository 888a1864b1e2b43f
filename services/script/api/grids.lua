-- `grids`, the handles that it gives, and `ui:grid`.
local arrays = require "arrays"
local cells = require "cells"
local check = require "check"
local draft = require "draft"
local faults = require "faults"
local kernel = require "kernel"
local named = require "named"
local tables = require "tables"
local ui = require "ui"

---A grid in the world, by its name. It may be kept at the top of a file, or in `game` or `state`.
---@class Grid
---@field name string
---@field width integer
---@field height integer

---What a cell holds: one character, a whole number or a boolean. In a grid from a map, a value may
---be given by its name.
---@alias CellValue string|integer|boolean

---Lines of text, as one string or a list, or rows of values.
---@alias Rows string|string[]|CellValue[][]

---How a value looks and collides.
---@class Tile
---@field image? string|string[]
---@field color? Color
---@field solid? boolean
---@field one_way? boolean
---@field sensor? boolean
---@field part? integer[]
---@field friction? number
---@field restitution? number
---@field category? integer
---@field mask? integer
---@field reports? boolean

---For each value a tile, an image's name or "#rrggbb".
---@alias Legend table<CellValue, Tile|string>

---Where a grid is and how it shows.
---@class GridSettings
---@field legend? Legend
---@field cell_size? number|number[]
---@field at? number[]
---@field layer? integer
---@field visible? boolean

local grids, grid = {}, {}
local handle_of, name_of

local SETTINGS = "legend cell_size at layer visible"
local MAKE, CHANGE = arrays.set("cells size fill " .. SETTINGS), arrays.set(SETTINGS)
local FROM_MAP, DRAW = arrays.set("level at solid legend"), arrays.set("cell_size legend")
local AROUND = {
  { 0, -1 }, { 1, -1 }, { 1, 0 }, { 1, 1 }, { 0, 1 }, { -1, 1 }, { -1, 0 }, { -1, -1 },
}

local function options(given, known, what, name)
  local fields = arrays.options(given, known, what)
  fields.name, fields.legend = name, fields.legend and arrays.keyed(fields.legend, "the legend")
  if type(fields.at) == "table" and fields.at.x then fields.at = { fields.at.x, fields.at.y } end
  return fields
end

local function reshape(order, fields)
  draft.order("change a grid", order, fields)
  cells.forget()
end

local function rectangle(name, x, y, width, height)
  local form, at = cells.form(name), arrays.cell(x or 0, y or 0)
  width = check.integer(width or form.width - at[1], "the width")
  return at, { width, check.integer(height or form.height - at[2], "the height") }
end

local function rows_from(given)
  return name_of(given) and grid.rows(name_of(given)) or given
end

---The handle of the grid of this name, which need not exist yet. A field of a Python state is
---"State.field".
---@param name string
---@return Grid
---@api grids.get(name)
function grids.get(name)
  return handle_of(check.name(name, "a grid's name"))
end

---Makes a grid from `cells`, or of `size` and `fill`, in place of any of that name. It is drawn and
---collided with as its legend says, and ends with its scene.
---@param name string
---@param options {cells?: Rows|Grid, size?: integer[], fill?: CellValue, legend?: Legend, cell_size?: number|number[], at?: number[], layer?: integer, visible?: boolean}
---@return Grid
---@api grids.make(name, options)
function grids.make(name, given)
  local handle, fields = grids.get(name), options(given, MAKE, "grids.make", name)
  if (fields.cells == nil) == (fields.size == nil) then
    faults.raise("give a grid either `cells`, or a `size` such as {40, 23}")
  end
  fields.cells = rows_from(fields.cells)
  reshape("tw:make_grid", fields)
  return handle
end

---Makes a grid that takes the place of a map's layer. Call it before the map is loaded.
---@param name string
---@param map MapName
---@param layer string
---@param options? {level?: string, at?: number[], solid?: boolean, legend?: Legend}
---@return Grid
---@api grids.from_map(name, map, layer, options)
function grids.from_map(name, map, layer, given)
  local handle, fields = grids.get(name), options(given, FROM_MAP, "grids.from_map", name)
  fields.map = check.name(map, "the map's name"):gsub("^maps/", "")
  fields.layer = check.name(layer, "the layer's name")
  reshape("tw:grid_from_map", fields)
  return handle
end

---The names of the world's grids.
---@return string[]
---@api grids.names()
function grids.names()
  return draft.ask("grids.names", {})
end

---A cell's value, or nil outside the grid.
---@param x integer
---@param y integer
---@return CellValue?
---@api Grid:get(x, y)
grid.get = cells.get

---Sets a cell. One outside the grid is an error.
---@param x integer
---@param y integer
---@param value CellValue
---@api Grid:set(x, y, value)
grid.set = cells.set

---Sets a rectangle, by default from the top left and to the far corner.
---@param value CellValue
---@param x? integer
---@param y? integer
---@param width? integer
---@param height? integer
---@api Grid:fill(value, x, y, width, height)
function grid.fill(name, value, ...)
  local at, size = rectangle(name, ...)
  value = cells.checked(name, value)
  draft.order("change a grid", "tw:fill_grid", { name = name, value = value, at = at, size = size })
  cells.forget_cells(name)
end

---Copies cells in, with their top left at x, y. What falls outside is left out.
---@param cells Rows|Grid
---@param x? integer
---@param y? integer
---@api Grid:paste(cells, x, y)
function grid.paste(name, given, x, y)
  local fields = { name = name, cells = rows_from(given), at = arrays.cell(x or 0, y or 0) }
  draft.order("change a grid", "tw:paste_grid", fields)
  cells.forget_cells(name)
end

---A copy of a rectangle, or of all, as a list of rows. Like any lists they count from 1.
---@param x? integer
---@param y? integer
---@param width? integer
---@param height? integer
---@return CellValue[][]
---@api Grid:rows(x, y, width, height)
function grid.rows(name, ...)
  return cells.rows(name, rectangle(name, ...))
end

---A line for each row: its characters, or its numbers with spaces.
---@return string
---@api Grid:text()
function grid.text(name)
  local lines, gap = {}, cells.form(name).kind == "text" and "" or " "
  for y, row in ipairs(grid.rows(name)) do
    for x = 1, #row do row[x] = tostring(row[x]) end
    lines[y] = table.concat(row, gap)
  end
  return table.concat(lines, "\n")
end

---The cells that hold a value, row by row.
---@param value CellValue
---@return Cell[]
---@api Grid:find(value)
function grid.find(name, value)
  return arrays.cells(draft.ask("grids.find", { name = name, value = cells.checked(name, value) }))
end

---How many cells hold a value.
---@param value CellValue
---@return integer
---@api Grid:count(value)
function grid.count(name, value)
  return draft.ask("grids.count", { name = name, value = cells.checked(name, value) })
end

---The cells beside one that are within the grid, clockwise from above.
---@param x integer
---@param y integer
---@param diagonal? boolean
---@return Cell[]
---@api Grid:neighbors(x, y, diagonal)
function grid.neighbors(name, x, y, diagonal)
  local form, cell, found = cells.form(name), arrays.cell(x, y), {}
  for index = 1, #AROUND, diagonal and 1 or 2 do
    x, y = cell[1] + AROUND[index][1], cell[2] + AROUND[index][2]
    if x >= 0 and y >= 0 and x < form.width and y < form.height then
      found[#found + 1] = { x = x, y = y }
    end
  end
  return found
end

---The cell that holds a point of the world. It may be outside the grid.
---@param x number
---@param y number
---@return integer x
---@return integer y
---@api Grid:cell_at(x, y)
function grid.cell_at(name, x, y)
  local form = cells.form(name)
  return math.floor((check.number(x, "x") - form.at[1]) / form.cell_size[1]),
    math.floor((check.number(y, "y") - form.at[2]) / form.cell_size[2])
end

---A cell's top left corner in the world.
---@param x number
---@param y number
---@return number x
---@return number y
---@api Grid:corner_of(x, y)
function grid.corner_of(name, x, y)
  local form = cells.form(name)
  return form.at[1] + check.number(x, "x") * form.cell_size[1],
    form.at[2] + check.number(y, "y") * form.cell_size[2]
end

---A cell's centre in the world.
---@param x integer
---@param y integer
---@return number x
---@return number y
---@api Grid:center_of(x, y)
function grid.center_of(name, x, y)
  return grid.corner_of(name, check.number(x, "x") + 0.5, check.number(y, "y") + 0.5)
end

---In a grid from a map, the value of a tile's class, of "tileset#id" or of an IntGrid value's name.
---@param name string
---@return integer
---@api Grid:value_of(name)
grid.value_of = cells.checked

---Its `at`, `cell_size`, `layer` and `visible`.
---@return GridSettings
---@api Grid:settings()
function grid.settings(name)
  local form = cells.form(name)
  local at, size = { table.unpack(form.at) }, { table.unpack(form.cell_size) }
  return { at = at, cell_size = size, layer = form.layer, visible = form.visible }
end

---Changes some of its settings.
---@param settings GridSettings
---@api Grid:change(settings)
function grid.change(name, given)
  reshape("tw:change_grid", options(given, CHANGE, "Grid:change", name))
end

---Takes it out of the world.
---@api Grid:remove()
function grid.remove(name)
  reshape("tw:remove_grid", { name = name })
end

---Whether the world has a grid of its name.
---@return boolean
---@api Grid:exists()
function grid.exists(name)
  for _, known in ipairs(grids.names()) do
    if known == name then return true end
  end
  return false
end

handle_of, name_of = named.kind("grid", grid, {
  name = function(name) return name end,
  width = function(name) return cells.form(name).width end,
  height = function(name) return cells.form(name).height end,
})

---Draws a grid, or rows of values, among the other shapes. A grid has its own size and legend.
---@param cells Grid|Rows
---@param x number
---@param y number
---@param options? {cell_size?: number|number[], legend?: Legend}
---@api ui:grid(cells, x, y, options)
local function draw(self, given, x, y, given_options)
  if not rawequal(self, ui.api) then faults.raise("call it with a colon: ui:grid(...)") end
  ui.extend(function(setting, is_in_world)
    local fields = options(given_options, DRAW, "ui:grid", name_of(given))
    if not fields.name then fields.cells = given or check.refuse(given, "the cells", "a grid") end
    local size = tables.contents(self)
    fields.at, fields.setting = arrays.point(x, y), setting
    fields.picture = not is_in_world and { size.width, size.height } or nil
    return kernel.inquire("grids.shapes", fields)
  end)
end

local function reset()
  draft.reset()
  cells.forget()
end

return { globals = { grids = grids, ui = { grid = draw } }, reset = reset, name_of = name_of }
