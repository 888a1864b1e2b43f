-- Waves of creeps: their coming, their walk and their wounds.
local board = require("board")
local creeps = { WAVES = 6 }

local COLORS = { "#ff8787", "#ffa94d", "#f783ac", "#da77f2" }
local WAVE_TICKS = 420

function creeps.size_of(wave) return 150 * wave * wave + 250 end

function creeps.spawn(count, health)
  local x, y, pace = {}, {}, {}
  for i = 1, count do
    x[i], y[i], pace[i] = 4 + math.random() * 50, 4 + math.random() * 492, math.random(55, 90)
  end
  world:spawn_many(count, {
    Pos = { x = x, y = y },
    Creep = { health = health, speed = pace, pace = pace },
    Circle = { radius = 2, color = COLORS[state.wave % #COLORS + 1], layer = 1 },
  })
end

function creeps.call_wave()
  if state.wave == creeps.WAVES or state.waiting > 0 then return end
  state.wave = state.wave + 1
  state.waiting = creeps.size_of(state.wave)
  audio:beep(196, 0.3)
end

function creeps.hurt(victims, damage, slow)
  for _, creep in ipairs(victims) do
    local health = creep:field("Creep", "health") - damage
    if health <= 0 then
      creep:destroy()
      state.gold = state.gold + 0.5
    else
      creep:set_field("Creep", "health", health)
      if slow then creep:set("Creep", { speed = creep:field("Creep", "pace") * slow }) end
    end
  end
end

local function thaw()
  local creep, n = world:columns("Creep")
  local speed, pace = creep.speed, creep.pace
  for i = 1, n do speed[i] = math.min(speed[i] + 5, pace[i]) end
end

function creeps.update()
  local due = math.min(state.waiting, creeps.size_of(state.wave) // WAVE_TICKS + 1)
  state.waiting = state.waiting - due
  creeps.spawn(due, 3 * state.wave)
  if world:tick() % 20 == 0 then thaw() end
  board.flow:steer("Creep", { speed = "Creep.speed", separation = 5, radius = 2 })
  local home = near.entities(board.HOME, 16, "Creep")
  if #home > 0 then audio:beep(110) end
  state.lives = math.max(0, state.lives - #home)
  world:destroy(home)
end

return creeps
