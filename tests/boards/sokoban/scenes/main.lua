local LEVEL = [[
   #####
  ##--@###
  #-$#$.-#
  #----.-#
  ####---#
     #####
]]
local LEGEND = { ["#"] = "#5a5470", ["."] = "#2f6b4a", ["$"] = "#c98a3c", ["*"] = "#6fdc8c" }
local WAYS = { up = { 0, -1 }, down = { 0, 1 }, left = { -1, 0 }, right = { 1, 0 } }
local WITH_CRATE, WITHOUT_CRATE = { ["-"] = "$", ["."] = "*" }, { ["$"] = "-", ["*"] = "." }

local cells = grids.get("board")
local history = undo.history { cells, "state" }
local main = {}

function main.init()
  grids.make("board", { cells = LEVEL, legend = LEGEND, cell_size = 32, at = { 192, 84 } })
  state.keeper, state.moves = cells:find("@")[1], 0
  cells:set(state.keeper.x, state.keeper.y, "-")
end

local function walk(dx, dy)
  local x, y = state.keeper.x + dx, state.keeper.y + dy
  local ahead, beyond = cells:get(x, y), cells:get(x + dx, y + dy)
  if not WITH_CRATE[WITHOUT_CRATE[ahead] and beyond or ahead] then return end
  history:mark()
  state.keeper, state.moves = { x = x, y = y }, state.moves + 1
  if WITHOUT_CRATE[ahead] then
    cells:set(x, y, WITHOUT_CRATE[ahead])
    cells:set(x + dx, y + dy, WITH_CRATE[beyond])
  end
end

function main.update()
  if input:is_pressed("undo") then history:undo() end
  if input:is_pressed("redo") then history:redo() end
  if input:is_pressed("restart") then
    history:mark()
    main.init()
  end
  for name, way in pairs(WAYS) do
    if input:is_pressed(name) and cells:count("$") > 0 then walk(way[1], way[2]) end
  end
end

function main.render()
  local x, y = cells:center_of(state.keeper.x, state.keeper.y)
  ui:circle(x, y, 12, { color = "white" })
  ui:text((cells:count("$") == 0 and "Solved in " or "Moves ") .. state.moves, 16, 12)
end

return main
