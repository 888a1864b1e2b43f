-- Two teams fight for ever. All that the script hears goes into `game`, and so into the hash.
local main = {}

function main.init()
  rules.begin()
  state.teams = rules.having("Team")
  game.heard, game.digest, game.refused = 0, 0, 0
end

function main.on_rules(entry)
  assert(entry.number == game.heard + 1, "a row was missed or repeated")
  game.heard = entry.number
  game.digest = (game.digest * 31 + #rules.why(entry) + math.floor(entry.amount * 4)) % 1000003
end

local function recruit(team)
  local at = { math.random(90, 140), math.random(90, 110) }
  rules.create("Fighter", { at = at, links = { team = team } }):set("Circle", { color = "gold" })
end

function main.update()
  if #rules.having("Body") < 5 then recruit(state.teams[math.random(2)]) end
  for _, fighter in ipairs(rules.having("Body")) do
    local foe = rules.exists(fighter)
      and rules.nearest(fighter, nil, { having = "Body", where = function(it) return rules.foe(fighter, it) end })
    if foe and math.random(6) == 1 and not rules.activate(fighter, math.random(2) == 1 and "Strike" or "Bolt", foe) then
      game.refused = game.refused + 1
    end
  end
  if world:tick() % 25 == 0 then rules.advance(3) end
end

function main.render()
  for at, fighter in ipairs(rules.having("Body")) do ui:text(rules.get(fighter, "Health"), 8, 16 * at) end
end

return main
