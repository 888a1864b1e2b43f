local rooms = require("rooms")

local TILE, TOP = 32, 40
local play = {}

local function tile(image, x, y, color, layer)
  return {
    Pos = { x = x, y = y },
    Sprite = { image = image, scale = 2, color = color or "white", layer = layer or 0 },
    Scenery = {},
  }
end

local function spawn_guard(room, x, y)
  local guard = tile("guard", x + math.random(-10, 10), y + math.random(-3, 3), nil, 1)
  guard.Guard = { target = state.hero, speed = room.guard_speed + math.random() * 25 }
  guard.Velocity = {}
  world:spawn(guard)
  state.guards = state.guards + 1
end

local function build(room)
  local posts = {}
  for row, line in ipairs(room) do
    for column = 1, #line do
      local x, y, mark = (column - 0.5) * TILE, TOP + (row - 0.5) * TILE, line:sub(column, column)
      if mark == "#" then
        local wall = tile("wall", x, y)
        wall.Wall = {}
        world:spawn(wall)
      elseif mark == "E" then
        local door = tile("door_shut", x, y)
        door.Wall, door.Exit = {}, {}
        state.exit = world:spawn(door)
      else
        world:spawn(tile("floor", x, y, room.floor, -1))
      end
      if mark == "@" then
        local hero = tile("hero", x, y, nil, 2)
        hero.Hero, hero.Velocity = { hearts = game.hearts }, {}
        state.hero = world:spawn(hero)
      elseif mark == "g" then
        posts[#posts + 1] = { x, y }
      end
    end
  end
  for _, post in ipairs(posts) do spawn_guard(room, post[1], post[2]) end
end

function play.init()
  game.room, game.hearts = game.room or 1, game.hearts or 5
  state.guards, state.banner = 0, rooms[game.room].name
  build(rooms[game.room])
  timer.after(1.5, "hide_banner")
end

-- The room ends with the scene. Only one in a save from before the stack needs this.
function play.unload()
  for _, entity in ipairs(world:each("Scenery")) do entity:destroy() end
end

function play.on_timer(name)
  if name == "hide_banner" then state.banner = nil end
end

function play.on_event(name)
  if name == "guard_fell" then
    state.guards = state.guards - 1
    if state.guards == 0 then
      state.exit:set("Exit", { open = true })
      state.exit:set("Sprite", { image = "door_open" })
      audio:play("door")
    end
  elseif name == "hero_fell" then
    game.won = false
    scene.transition("ending")
  elseif name == "exit_entered" and state.hero:alive() then
    game.hearts, game.room = state.hero:get("Hero").hearts, game.room + 1
    game.won = rooms[game.room] == nil
    scene.transition(game.won and "ending" or "play")
  end
end

function play.render()
  local hearts = state.hero:alive() and state.hero:get("Hero").hearts or 0
  for heart = 1, 5 do
    ui:image("heart", heart * 22 - 10, 12, { scale = 2, color = heart <= hearts and "white" or "#ffffff30" })
  end
  local goal = state.guards > 0 and "Guards left: " .. state.guards or "The door is open"
  ui:text(goal, 320, 20, { anchor = "center", size = 18, color = state.guards > 0 and "white" or "#7dff9b" })
  ui:text("WASD, Space   Backspace rewinds", 630, 20, { anchor = "right", size = 13, color = "#8f98b3" })
  if ui.paused or state.banner then
    ui:rect(0, 96, ui.width, 52, { color = "#000000b0" })
    ui:text(ui.paused and "Paused: P resumes, N steps, R restarts" or state.banner, 320, 122,
      { anchor = "center", size = 26 })
  end
end

return play
