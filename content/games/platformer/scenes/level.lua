-- One of the three levels. `game` has the run's tallies, and `state` the level's own.
local LEVELS = require "levels"
local effects = require "effects"
local foes = require "foes"
local hero = require "hero"
local hud = require "hud"
local machines = require "machines"
local sparkles = require "sparkles"
local stage = require "stage"

local LOOK_AHEAD = 36

local level = { on_contact = require "touches" } ---@type Scene

cutscene.define("leave", {
  function(cast)
    hero.halt(cast.wick, "cheer")
    cast.wick:tween("Pos", { cast.door:position() }, 0.25, "out_quad")
    effects.flare(cast.wick:position())
    audio:adjust(state.music, { gain = 0.2, fade = 0.2 })
    audio:play("clear")
  end,
  { wait = 1.2 },
  function()
    local number = state.number + 1
    scene.transition(LEVELS[number] and "level" or "ending", stage.towards(number))
    audio:stop(state.music, 0.4)
  end,
})

local function follow(wick)
  state.wick = wick
  camera:follow(wick, { smoothing = 0.18, dead_height = 44, offset_y = -20 })
end

-- The camera drifts to show more of the way that he faces.
local function look_ahead(dt)
  local eye = camera:entity()
  local goal = state.wick:field("Sprite", "flip_x") and -LOOK_AHEAD or LOOK_AHEAD
  local offset = eye:field("Follow", "offset_x")
  eye:set_field("Follow", "offset_x", offset + (goal - offset) * 2 * dt)
end

local function respawn()
  local x, y = state.checkpoint.x, state.checkpoint.y
  state.wick:destroy()
  follow(world:spawn("hero", x, y))
  state.wick:overlay_animation("boing")
  effects.glitter(x, y - 20)
  -- A puzzle that lies ahead is set up again, in case it was spoiled.
  for _, thing in ipairs(world:each("Pushable")) do
    if thing:field("Home", "x") > x then machines.send_home(thing) end
  end
end

local function tell(notice)
  state.notice = notice
  timer.cancel("hush")
  timer.after(1.5, "hush")
end

local TIMERS = {
  respawn = respawn,
  drop = machines.drop,
  mend = machines.mend,
  hush = function() state.notice = nil end,
}

function level.init(args)
  state.number, state.began, state.streak, state.coin_time = args.number, scene.time(), 0, 0
  if args.number == 1 then
    game.ticks, game.falls = 0, 0
    game.coins, game.coins_seen, game.gems, game.gems_seen = 0, 0, 0, 0
  end
end

function level.load()
  local place = LEVELS[state.number]
  local area = stage.set(place.name, place.name)
  stage.air(area, place.air)
  for _, edge in ipairs { -8, area.width + 8 } do
    physics:add_static_box(edge, 0, 16, area.height * 2)
  end
  follow(world:find("Hero"))
  state.checkpoint = state.wick:get("Pos")
  game.coins_seen = game.coins_seen + world:count("Coin")
  game.gems_seen = game.gems_seen + world:count("Gem")
  machines.start()
end

function level.update(dt)
  local wick = state.wick
  if not cutscene.playing("leave") and not scene.in_transition() then
    game.ticks = game.ticks + 1
    if input:is_pressed("pause") then scene.push("pause") end
  end
  hero.update(wick, dt)
  foes.update(wick, dt)
  if wick:floor() then machines.tread_on(wick:floor()) end
  look_ahead(dt)
  sparkles.update()
end

function level.on_event(name)
  if name ~= "footstep" then return end
  effects.scuff(state.wick:position())
  audio:play("step", { pitch = 0.8 + math.random() * 0.4 })
end

function level.on_timer(name, data) TIMERS[name](data) end

function level.on_saved() tell("Saved") end

function level.on_loaded() tell("Loaded") end

function level.on_load_failed() tell("There is no save to load") end

function level.cover() audio:adjust(state.music, { gain = 0.4, fade = 0.2 }) end

function level.uncover(args)
  audio:adjust(state.music, { gain = 1, fade = 0.2 })
  if args.retry then hero.snuff(state.wick) end
  if args.save then save_state() end
end

function level.invariant()
  assert(game.coins <= game.coins_seen, "a coin was counted twice")
  assert(game.gems <= game.gems_seen, "a gem was counted twice")
end

function level.render() hud(LEVELS[state.number].title) end

return level
