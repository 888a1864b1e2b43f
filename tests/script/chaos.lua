-- Random calls on entities, each checked against a model that is kept in `game`.
local main = {}

local random = math.random
local QUERIES = { { "Pos" }, { "Pos", "Vel" }, { "Vel" }, { "Vel", "Stats" }, { "Stats" } }
local NAMES = { "ann", "bob", "cy" }
local NUMBERS = { 0, -0.0, 1, 0.1, 16777217, 1e-40, 1e39, -2.5, 1 / 3, 1 + 1 / 16777216 }
local RAW = { Pos = { "x", "y" }, Vel = { "x" }, Stats = { "hp", "on" } }

local function pick(list) return list[random(#list)] end

local function any_value(component, name)
  if name == "hp" then return random(-9, 9) * pick { 1, 1.0 } end
  if name == "on" then return random(2) == 1 end
  return random(2) == 1 and pick(NUMBERS) or (random() - 0.5) * 1000
end

local function stored(component, name, value)
  if component == "Pos" then return (string.unpack("f", string.pack("f", value))) end
  if component == "Vel" then return value * 1.0 end
  return name == "hp" and math.tointeger(value) or value
end

local function expect(found, wanted)
  assert(tostring(found) == tostring(wanted), tostring(found) .. " is not " .. tostring(wanted))
end

local function note(text)
  for at = 1, #text do game.sum = (game.sum * 31 + text:byte(at)) % 1000000007 end
end

local function fields_for(component)
  local given, kept = {}, {}
  for _, name in ipairs(RAW[component]) do
    given[name] = any_value(component, name)
    kept[name] = stored(component, name, given[name])
  end
  if component == "Stats" then given.tag = pick(NAMES) kept.tag = given.tag end
  return given, kept
end

local function enrol(e, model)
  game.model[e], game.all[#game.all + 1] = model, e
end

local function matches(model, query)
  for _, name in ipairs(query) do
    if not model[name] then return false end
  end
  return true
end

local acts = {}

function acts.spawn()
  local given, model = {}, {}
  for _, component in ipairs(pick(QUERIES)) do
    given[component], model[component] = fields_for(component)
  end
  enrol(world:spawn(given), model)
end

function acts.spawn_many(_, _, _, count)
  local given, models = {}, {}
  count = count or random(0, 6)
  for at = 1, count do models[at] = {} end
  for _, component in ipairs(count > 6 and { "Pos", "Vel" } or pick(QUERIES)) do
    local lists = { tag = component == "Stats" and {} or nil }
    for _, name in ipairs(RAW[component]) do lists[name] = {} end
    for at = 1, count do
      local one
      one, models[at][component] = fields_for(component)
      for name, value in pairs(one) do lists[name][at] = value end
    end
    given[component] = lists
  end
  for at, e in ipairs(world:spawn_many(count, given)) do enrol(e, models[at]) end
end

function acts.destroy(e)
  if random(2) == 1 then e:destroy() else world:destroy { e } end
  game.model[e] = nil
end

function acts.add(e, model, component)
  local given
  given, model[component] = fields_for(component)
  e:add(component, given)
end

function acts.remove(e, model, component)
  e:remove(component)
  model[component] = nil
end

function acts.write(e, model, component)
  if not model[component] then return assert(not pcall(e.set, e, component, {})) end
  local given, kept = fields_for(component)
  local name, way = pick(RAW[component]), random(4)
  if way == 1 then
    e:set_field(component, name, given[name])
    model[component][name] = kept[name]
    return
  elseif way == 3 and component == "Pos" and math.abs(model.Pos.x + model.Pos.y) < 1e30 then
    local x, y = e:move_by(given.x, given.y)
    kept.x = stored("Pos", "x", model.Pos.x + given.x + 0.0)
    kept.y = stored("Pos", "y", model.Pos.y + given.y + 0.0)
    expect(x, kept.x) expect(y, kept.y)
  elseif way == 2 and component == "Pos" then
    e:set_position(given.x, given.y)
    kept.x, kept.y = kept.x + 0.0, kept.y + 0.0
  else
    e:set(component, given)
  end
  model[component] = kept
end

function acts.read(e, model, component)
  expect(e:has(component), model[component] ~= nil)
  if not model[component] then return note(select(2, pcall(e.get, e, component))) end
  local values = e:get(component)
  for name, value in pairs(model[component]) do
    expect(values[name], value)
    expect(e:field(component, name), value)
  end
  if component == "Pos" then expect(select(2, e:position()), model.Pos.y) end
end

function acts.list()
  local query = pick(QUERIES)
  local count, first = world:count(table.unpack(query)), world:find(table.unpack(query))
  local all, wanted = world:each(table.unpack(query)), 0
  for _, model in pairs(game.model) do wanted = wanted + (matches(model, query) and 1 or 0) end
  expect(count, wanted) expect(#all, wanted) expect(first, all[1])
  for at = 1, #all, 7 do note(tostring(all[at])) end
end

function acts.columns()
  local query = pick(QUERIES)
  local found = { world:columns(table.unpack(query)) }
  local count, who, all = found[#query + 1], found[#query + 2], world:each(table.unpack(query))
  local at = random(#query)
  local component, name, step = query[at], pick(RAW[query[at]]), pick { 1, 3, 40 }
  local column = found[at][name]
  expect(count, #all) expect(#column, count)
  for row = 1, count, step do
    local values = game.model[who[row]][component]
    expect(who[row], all[row])
    expect(stored(component, name, column[row]), values[name])
    if random(4) > 1 then
      column[row] = any_value(component, name)
      values[name] = stored(component, name, column[row])
    else
      note(tostring(column[row]))
    end
  end
end

local ACTS = {
  "spawn", "spawn_many", "destroy", "destroy", "add", "remove", "list", "columns",
  "write", "write", "write", "write", "read", "read", "read", "read", "read",
}

function main.init()
  game.model, game.all, game.sum = {}, {}, 0
  acts.spawn_many(nil, nil, nil, pick { 8, 300 })
end

function main.update()
  if world:tick() % 5 == 0 then
    for _, e in ipairs(game.all) do
      if game.model[e] then acts.read(e, game.model[e], pick { "Pos", "Vel", "Stats" }) end
    end
  end
  for _ = 1, pick { 0, 3, 40 } do
    local e = game.all[random(2) == 1 and random(#game.all) or #game.all - random(0, 7)]
    expect(e:alive(), game.model[e] ~= nil)
    if game.model[e] then
      acts[pick(ACTS)](e, game.model[e], pick { "Pos", "Vel", "Stats" })
    else
      note(select(2, pcall(e.position, e)))
    end
  end
end

function main.render()
  local pos, count, who = world:columns("Pos")
  for row = 1, count, 9 do
    expect(pos.x[row], game.model[who[row]].Pos.x)
    expect(who[row]:get("Pos").y, game.model[who[row]].Pos.y)
  end
end

return main
