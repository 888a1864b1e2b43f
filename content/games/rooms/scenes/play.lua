local hud = require("hud")
local older = require("older")

local TITLES = { ["first-room"] = "The garden", ["second-room"] = "The great hall" }
local play = {}

function play.init(args)
  level.load(args.room or older.forget_room() == 2 and "second-room" or "first-room")
end

play.update, play.unload = older.open_door, older.remove_tiles

function play.on_level_entered(name)
  state.banner = TITLES[name]
  timer.after(1.5, "hide_banner")
end

function play.on_timer(name)
  if name == "hide_banner" then state.banner = nil end
end

local function leave(room)
  local bag, number = world:state("Bag"), older.forget_room()
  game.won = bag.herbs >= bag.wanted or number == 2
  audio:play("door")
  if game.won then return scene.transition("ending", { fade = 0.4 }) end
  scene.transition("play", { fade = 0.4, args = { room = number and "second-room" or room } })
end

function play.on_event(name, data)
  if name == "tw:harvested" then
    audio:play("pick", { pitch = 1 + world:state("Bag").herbs % 5 / 12 })
    particles:burst(data.x, data.y, 14, { color = "#fff3a8", life = 0.4, size = 5, layer = 2 })
  elseif name == "hero_hurt" then
    audio:play("hurt")
    camera:shake(4, 0.2)
  elseif name == "hero_fell" then
    scene.transition("ending", { fade = 0.8 })
  elseif name == "exit_entered" and not state.left then
    state.left = true
    leave(data.next_level)
  end
end

-- The camera is the viewer's, so neither the setting nor the window's shape reaches the world.
local function frame(hero, view)
  if settings.follow_camera and hero then
    local bounds = { view.left, view.top - hud.HEIGHT, view.right, view.bottom }
    ui:look_at(hero, { fit = { view.height, view.height }, zoom = 1.5, bounds = bounds })
  else
    ui:look_at(view.x, view.y, { fit = { view.width, view.height } })
  end
end

function play.render()
  local hero, room = world:each("Hero")[1], world:each("View")[1]
  if room then frame(hero, room:get("View")) end
  hud.draw(hero and hero:get("Hero"), world:state("Bag"))
  if ui.paused then
    local menu = ui:menu("Paused")
    settings.follow_camera = menu:toggle("Follow camera", settings.follow_camera)
    menu:button("Resume", "resume")
    menu:label("P resumes, N steps, R restarts", { faint = true })
  elseif state.banner then
    hud.banner(state.banner)
  end
end

return play
