-- Bursts of particles and sparkles, by name: effects.dust(x, y).
local sparkles = require "sparkles"

local UP = -math.pi / 2

local function burst(count, emitter)
  emitter.layer, emitter.size_to = 3, 0
  emitter.life_variation, emitter.speed_variation = 0.4, 0.6
  return function(x, y) particles:burst(x, y, count, emitter) end
end

local function sparkle(count, kind)
  return function(x, y) sparkles.burst(x, y, count, kind) end
end

return {
  scuff = burst(2, {
    image = "puff", size = 3, life = 0.3, speed = 14, direction = UP, spread = 2,
  }),
  dust = burst(8, {
    image = "puff", size = 5, life = 0.35, speed = 45, drag = 5, direction = UP, spread = 3.4,
    color_to = "#ffffffa0",
  }),
  smoke = burst(16, {
    image = "puff", size = 9, life = 0.55, speed = 70, drag = 5, gravity_y = -70,
  }),
  glitter = sparkle(8, {
    scale = 1.2, life = 0.45, speed = 70, drag = 5, color = "#ffe873", color_to = "white",
  }),
  flare = sparkle(40, {
    scale = 1.4, life = 0.9, speed = 130, drag = 3.5, gravity = 60,
    color = "#ffe873", color_to = "#e8434f",
  }),
  splash = burst(20, {
    image = "puff", size = 4, life = 0.6, speed = 120, gravity_y = 450, direction = UP,
    spread = 1.1, color = "#e6fbff", color_to = "#45aee6",
  }),
}
