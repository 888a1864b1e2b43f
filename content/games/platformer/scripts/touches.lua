-- What happens when two things meet. Each rule names a component of each, in the order that its
-- function takes them. False stands for anything.
local effects = require "effects"
local foes = require "foes"
local hero = require "hero"
local machines = require "machines"

local SPRING_SPEED = 450

local function take_coin(_, coin)
  -- Coins in quick succession go up the scale.
  state.streak = scene.time() - state.coin_time < 0.6 and math.min(state.streak + 1, 6) or 0
  state.coin_time, game.coins = scene.time(), game.coins + 1
  audio:play("coin", { pitch = 1 + state.streak / 12 })
  effects.glitter(coin:position())
  coin:destroy()
end

local function take_gem(_, gem)
  game.gems = game.gems + 1
  audio:play("gem")
  effects.flare(gem:position())
  gem:destroy()
end

local function light(_, lantern)
  if lantern:field("Lantern", "lit") then return end
  local x, y = lantern:position()
  state.checkpoint = { x = x, y = y }
  lantern:set_field("Lantern", "lit", true)
  lantern:set_animation("lit")
  world:spawn("glow", x, y - 24)
  effects.flare(x, y - 24)
  audio:play("light")
end

local function spring(wick, mushroom)
  hero.launch(wick, SPRING_SPEED, false)
  mushroom:overlay_animation("boing")
  audio:play("spring")
end

local function come_to_harm(wick, hazard)
  if hazard:field("MapPart", "kind") == "water" then effects.splash(wick:position()) end
  hero.snuff(wick)
end

local function sink(thing, hazard)
  if hazard:field("MapPart", "kind") ~= "water" then return end
  effects.splash(thing:position())
  machines.send_home(thing)
end

local function leave(wick, door) cutscene.play("leave", { wick = wick, door = door }) end

local function weigh(change)
  return function(plate) machines.weigh(plate, change) end
end

local RULES = {
  begin = {
    { "Hero", "Coin", take_coin },
    { "Hero", "Gem", take_gem },
    { "Hero", "Foe", foes.meet },
    { "Hero", "MapPart", come_to_harm },
    { "Hero", "Lantern", light },
    { "Hero", "Mushroom", spring },
    { "Hero", "Sign", function(_, sign) state.sign = sign end },
    { "Hero", "Door", leave },
    { "Foe", "Ball", foes.defeat },
    { "Pushable", "MapPart", sink },
    { "Plate", false, weigh(1) },
  },
  ["end"] = {
    { "Plate", false, weigh(-1) },
    { "Sign", false, function(sign) if state.sign == sign then state.sign = nil end end },
  },
}

local function is(entity, component)
  if component == "Hero" then return entity:has("Hero") and not entity:field("Hero", "out") end
  return not component or entity:has(component)
end

return function(a, b, kind, _, _, impulse)
  for _, rule in ipairs(RULES[kind]) do
    local first, second, act = rule[1], rule[2], rule[3]
    if is(a, first) and is(b, second) then return act(a, b) end
    if is(b, first) and is(a, second) then return act(b, a) end
  end
  if kind == "begin" and impulse > 60 then
    audio:play("thud", { gain = math.min(impulse / 250, 1) })
  end
end
