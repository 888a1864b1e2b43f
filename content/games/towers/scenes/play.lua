local board, creeps, towers, hud = require("board"), require("creeps"), require("towers"), require("hud")
local play = {} ---@type Scene

local function tell(notice)
  state.notice = notice
  timer.cancel("notice")
  timer.after(2, "notice")
end

function play.init()
  state.gold, state.lives, state.wave, state.waiting = 500, 100, 0, 0
  state.chosen, state.beams = "gun", {}
  board.make()
  tell("Click to build, right-click to sell. Space calls a wave")
  timer.every(12, "wave")
end

function play.on_timer(name)
  if name == "wave" then creeps.call_wave() else state.notice = nil end
end

-- A quick click is pressed and never held.
local function is_clicking(name) return input:is_held(name) or input:is_pressed(name) end

local function obey()
  for _, name in ipairs(towers.ORDER) do
    if input:is_pressed(name) then state.chosen = name end
  end
  local pointer = input:pointer()
  local x, y = board.cell_at(pointer.x, pointer.y)
  if is_clicking("build") then
    local refusal = towers.build(state.chosen, x, y)
    if refusal then tell(refusal) end
  end
  if is_clicking("sell") then towers.sell(x, y) end
  if input:is_pressed("call") then creeps.call_wave() end
  if input:is_pressed("pause") then scene.push("pause") end
end

function play.update()
  obey()
  towers.update()
  creeps.update()
  profile.best_wave = math.max(profile.best_wave, state.wave)
  local won = state.wave == creeps.WAVES and state.waiting == 0 and world:count("Creep") == 0
  if won or state.lives == 0 then
    scene.transition("title", { fade = 1, args = { result = won and "You held the line" or "Overrun" } })
  end
end

function play.invariant() assert(state.gold >= 0, "the purse is overdrawn") end

play.render, play.autopilot = hud.draw, require("pilot")

return play
