-- A player who builds a maze of towers, gate by gate, with the pointer.
local board, towers = require("board"), require("towers")

local MIX = { "gun", "wall", "wall", "mortar", "wall", "gun", "wall", "frost", "wall" }

-- Fences that leave a gap at the top and the bottom in turn.
local PLAN = {}
for fence, x in ipairs { 16, 22, 28, 34, 40 } do
  for step = 2, board.ROWS - 1 do
    local y = fence % 2 == 0 and step or board.ROWS - 1 - step
    PLAN[#PLAN + 1] = { x = x, y = y, kind = MIX[(step - 2) % #MIX + 1] }
  end
end

return function()
  local wanted = {}
  for _, site in ipairs(PLAN) do
    if board.is_free(site.x, site.y) then
      wanted.pointer, wanted[site.kind] = { board.center_of(site.x, site.y) }, true
      wanted.build = state.gold >= towers.KINDS[site.kind].price
      wanted.call = not wanted.build and world:count("Creep") == 0
      break
    end
  end
  return wanted
end
