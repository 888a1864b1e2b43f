-- What every scene begins with: a map, a camera and a tune.
local stage = {}

-- The maps' ground is their ninth layer. That puts it on 0, with the water and false walls over
-- Wick on 2, and the backdrops and plants far below.
local BACK, STEP = -16, 2

function stage.set(name, tune, classes)
  local level = map.load(name, { layer = BACK, layer_step = STEP, spawn = true, classes = classes })
  camera:set_bounds(0, 0, level.width, level.height)
  state.music = audio:stream("music/" .. tune, { fade = 0.5 })
  return level
end

-- Fills the level with drifting motes.
function stage.air(level, motes)
  local air = world:spawn { Pos = { x = level.width / 2, y = level.height / 2 }, Emitter = motes }
  air:set("Emitter", {
    rate = level.width / 70, life = 4, prewarm = true, spread = 0.7, speed_variation = 0.5,
    width = level.width, height = level.height, layer = -1,
  })
end

-- The change of scene that leads to the level of that number.
function stage.towards(number)
  return { wipe = 0.8, color = "#1d1429", args = { number = number } }
end

return stage
