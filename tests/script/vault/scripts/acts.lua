-- Random calls across the whole API. All that they give goes into `game.sum`.
local Bag = require("bag")
local R = math.random
local ground = grids.get("ground")
local ways = paths.over(ground, {walls = "#", cell_size = 32})
local flow = ways:flow_to(300, 150)
local hist = undo.history{ground, "game.bag"}
local M = {}
local function note(...)
  for i = 1, select("#", ...) do
    local v = select(i, ...)
    if type(v) == "table" and not tostring(v):find("ntity") then
      for k, x in pairs(v) do note(k, x) end
    else
      local s = tostring(v)
      for at = 1, #s do game.sum = (game.sum * 31 + s:byte(at)) % 1000000007 end
    end
  end
end
M.note = note
cutscene.define("intro", {
  {wait = 0.05, show = "a"}, function(d) game.bag:add({d.n}) end,
  {parallel = {{{wait = 0.1}}, {{event = "ping", wait = 0.2}}}},
  function(d) world:spawn("guard", 50, 50) end})
local function any(c) local l = world:each(c) return l[1] and l[R(#l)] end
local function old() local e = game.seen[R(12)] return e and e:alive() and e end
local function keep(e) game.seen[R(12)] = e return e end
local A = {
  function() keep(world:spawn("guard", R(600), R(300), {name = "g" .. R(3)})) end,
  function() keep(world:spawn("crate", R(600), 320 - R(30))) end,
  function() local p = old() if p and p:has("Pos") then keep(world:spawn("guard", 3, 3, {parent = p})) end end,
  function() keep(world:spawn_many(R(20), {Pos = {x = R(600), y = R(300)}, Foe = {tag = "m"}})[1]) end,
  function() local e = any("Foe") if e then e:destroy() note(e:alive(), (pcall(e.position, e))) end end,
  function() local e = old() if e then e:destroy() end end,
  function() local e = old() if e then note(e:position()) note(e:children(), e:parent(), e:name(), e:has("Foe")) end end,
  function() local e = old() if e then e:move_by(1, 0.1) end end,
  function() local e = old() if e and e:has("Foe") then e:set("Foe", {prey = old() or false, tag = "t" .. R(3), hp = R(9)}) end end,
  function() local e = any("Foe") if e then note(e:get("Foe")) keep(e) end end,
  function() local e, p = old(), old() if e and p and not e:has("Body") then note((pcall(e.attach, e, p))) end end,
  function() local e = old() if e and not e:has("Collider") then e:detach() end end,
  function() local e = old() if e and not e:parent() then scene.keep(e) end end,
  function() local e = old() if e then e:tween("Pos.x", R(600), 0.1) end end,
  function() local e = any("Body") if e then physics:apply_impulse(e, R(900), -R(900)) note(e:get_velocity()) end end,
  function() local e = any("Body") if e then e:set_velocity(R(90), -R(90)) note(e:get("Body")) end end,
  function() local p, f, n, who = world:columns("Pos", "Foe") for i = 1, n do p.x[i] = p.x[i] + 0.3 f.hp[i] = f.hp[i] + 1 note(f.far[i], p.y[i], who[i]) end end,
  function() local p, n = world:columns("Pos") for i = 1, n do note(p.x[i]) end end,
  function() flow:steer("Foe", {speed = "Foe.speed", separation = 8, distance = "Foe.far", without = "Child"}) end,
  function() note(world:count("Foe"), world:count("Pos"), world:find("Coin"), world:find("g1"), world:find_all("g2/lamp"), world:count("Child")) end,
  function() ground:set(R(0, 19), R(0, 9), R(3) == 1 and "#" or ".") end,
  function() note(ground:get(R(0, 19), R(0, 9)), ground:count("#"), ways:find(0, 0, 19, 9), flow:cost(3, 3)) end,
  function() hist:mark() game.bag:add({old() or 1}) end,
  function() note(hist:undo(), hist:depth()) end,
  function() note(hist:redo()) end,
  function() note(near.entities({x = 300, y = 150}, 150, "Foe"), near.closest({x = 0, y = 0}, "Foe")) end,
  function() note(physics:raycast(0, 335, 640, 335)) end,
  function() cutscene.play("intro", {n = R(5)}) end,
  function() if R(4) == 1 then cutscene.skip() end end,
  function() timer.after(R(5) / 60, "t" .. R(2), {e = old()}) end,
  function() timer.cancel("t1") end,
  function() world:emit("ping", {n = R(5)}) end,
  function() profile.best = profile.best + 1 profile.gems["g" .. R(3)] = R(5) note(profile.best, profile.gems) end,
  function() local e = old() if e then camera:follow(e) end note(camera:get()) end,
  function() state.t = {game.bag, {R(4)}} game.t = R(2) == 1 and state.t or nil end,
  function() game.bag = Bag.new() end,
  function() local e = old() if e then if e:has("Foe") then e:remove("Foe") else e:add("Foe", {hp = 7}) end end end,
  function() if R(4) == 1 then note(scene.push(({"pause", "hud"})[R(2)], {freeze = R(2) == 1, args = {e = old() or nil}})) end end,
  function() if R(2) == 1 and #scene.stack() > 1 and scene.current() == state.me then note(scene.pop{args = {n = 1}}) end end,
  function() if R(8) == 1 then note(scene.transition("main", {fade = R(2) == 1 and 0.1 or nil, clear = true})) end end,
}
function M.scene(me)
  local s = {}
  function s.init(args)
    state.me = me
    if not game.sum then game.sum, game.seen, game.bag = 0, {}, Bag.new() end
    note(args)
    if me == "main" then
      if not ground:exists() then grids.make("ground", {size = {20, 10}, fill = "."}) end
      hist:clear()
      physics:add_static_box(320, 350, 640, 20)
    end
  end
  function s.update() for _ = 1, R(0, 6) do A[R(#A)]() end end
  function s.on_contact(a, b, kind) note(a, b, kind) if kind == "begin" and a:has("Coin") and R(4) == 1 then a:destroy() end end
  function s.on_event(name, data) note(name, data) end
  function s.on_timer(name, data) note(name, data) end
  function s.cover() note("c", world:count("Pos")) end
  function s.uncover(a) note("u", a) end
  if me ~= "hud" then function s.unload() note(world:count("Pos")) A[R(10)]() end end
  function s.render()
    local p, n, who = world:columns("Pos")
    local t = 0
    for i = n, 1, -1 do t = t + p.x[i] + who[i]:position() + #who[i]:children() end
    for _, e in pairs(game.seen) do if e:alive() and e:has("Foe") then t = t + e:get("Foe").hp end end
    if ground:exists() then t = t + flow:cost(1, 1) % 7 ui:grid(ground, 0, 0) end
    ui:text(table.concat({t, world:count("Foe"), tostring(world:find("g1")), profile.best, #near.entities({x = 300, y = 150}, 150, "Foe"), hist:depth(), tostring(cutscene.showing()), camera:get()}, " "), 8, 8)
    if me == "pause" then ui:menu("P"):button("Back", orders.pop()) end
  end
  return s
end
return M
