-- Sparkles are entities that a kernel moves, so a rewind draws them back to where they came from.
local MOVE = kernel.load("sparkle")

local sparkles = {}

local function varied(value, share) return value * (1 + share * (2 * math.random() - 1)) end

function sparkles.burst(x, y, count, kind)
  local motion = {}
  for i = 1, count do
    local angle, speed = math.random() * 2 * math.pi, varied(kind.speed, kind.variation or 0.6)
    local vx, vy = speed * math.cos(angle), speed * math.sin(angle)
    motion[i] = { vx, vy, varied(kind.life, 0.4), kind.drag, kind.gravity or 0 }
  end
  local made = world:spawn_many(count, {
    Pos = { x = x, y = y },
    Sprite = { image = "spark", scale = kind.scale, color = kind.color, layer = kind.layer or 4 },
    Style = { blend = kind.blend },
    Sparkle = { motion = motion, color_to = kind.color_to },
  })
  state.bursts = state.bursts or {}
  table.insert(state.bursts, { made = made, ends = scene.time() + kind.life * 1.4 })
end

function sparkles.update()
  local bursts = state.bursts
  if not (bursts and bursts[1]) then return end
  kernel.dispatch(MOVE, { block = 32 },
    "Pos.x", "Pos.y", "Sprite.scale", "Sprite.color", "Sparkle.motion", "Sparkle.color_to", "rows")
  if scene.time() > bursts[1].ends then world:destroy(table.remove(bursts, 1).made) end
end

return sparkles
