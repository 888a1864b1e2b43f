-- A save of version 1 is in a room of tiles, whose number is `game.room`. That room plays out as
-- it did, and its door leads into the levels. older.py migrates its entities.
local older = {}

function older.open_door()
  if game.room and world:count("Guard") == 0 and not state.exit:get("Exit").open then
    state.exit:set("Exit", { open = true })
    state.exit:set("Sprite", { image = "door_open" })
    audio:play("door")
  end
end

-- The room's number, once: the game is then as any other.
function older.forget_room()
  local number = game.room
  game.room = nil
  return number
end

-- In a save from before the stack, they are not the scene's.
function older.remove_tiles()
  for _, entity in ipairs(world:each("Scenery")) do entity:destroy() end
end

return older
