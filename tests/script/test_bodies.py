"""Physics and maps from Lua."""

import json
import signal

import pytest
from live import new_lab
from manual.pages import snippets
from script.stage import PHYSICS, lua_game, play, said, write

import tickwork as tw
from tickwork.messages.errors import TickworkError

YARD = """
physics:add_static_box(320, 350, 640, 20, {friction = 0.3})
physics:add_static_box(100, 280, 80, 4, {one_way = true})
state.crate = world:spawn{Pos = {x = 300, y = 300}, Body = {}, Collider = {box = {30, 20}, x = 4}}
state.ball = world:spawn{Pos = {x = 400, y = 200}, Body = {}, Collider = {circle = 9, mask = ~2}}
state.hero = world:spawn{Pos = {x = 100, y = 240}, Character = {}, Collider = {capsule = {16, 32}}}
physics:add_joint{kind = "distance", b = state.ball, at_a = {450, 150}, limits = {0, 120}}
state.wheel = world:spawn{Pos = {x = 300, y = 270}, Body = {}, Collider = {circle = 8}}
physics:add_joint{kind = "wheel", a = state.crate, b = state.wheel, motor_speed = 3}
"""
PUSHES = """
if tick == 1 then physics:apply_impulse(state.ball, 5, 0, 400, 190) end
if tick == 20 then physics:apply_impulse(state.crate, 40, -90, 290, 300) end
physics:apply_force(state.crate, 50, 0)
physics:apply_torque(state.ball, 30)
if tick == 40 then state.hero:drop_through() end
if tick == 70 then physics:set_gravity(20, 500) end
if tick > 80 and state.hero:on_floor() then state.hero:set_velocity(60, -120) end
local hit = physics:raycast(0, 335, 640, 335, nil, state.hero)
if hit then state.ball:set_velocity(nil, hit.fraction * 8) end
"""


def python_twin():
    game, made = tw.Game("twin", guard=False), {}
    game.physics()
    box, physics = tw.Collider.box, tw.physics

    def spawn(world):
        world.spawn(tw.Pos(320, 350), box(640, 20, friction=0.3))
        world.spawn(tw.Pos(100, 280), box(80, 4, one_way=True))
        crate = world.spawn(tw.Pos(300, 300), tw.Body(), box(30, 20, x=4))
        ball = world.spawn(tw.Pos(400, 200), tw.Body(), tw.Collider.circle(9, mask=~2))
        hero = world.spawn(tw.Pos(100, 240), tw.Character(), tw.Collider.capsule(16, 32))
        world.spawn(physics.distance(None, ball, (450, 150), limits=(0, 120)))
        wheel = world.spawn(tw.Pos(300, 270), tw.Body(), tw.Collider.circle(8))
        world.spawn(physics.wheel(crate, wheel, motor_speed=3))
        made.update(crate=crate, ball=ball, hero=hero)
        physics.apply_impulse(ball, 5, 0, (400, 190))

    @game.system(phase="intent")
    def pushes(world: tw.World):
        if world.tick == 1:
            spawn(world)
        crate, ball, hero = made.values()
        hit = physics.raycast(world, (0, 335), (640, 335), ignore=hero)
        if world.tick == 20:
            physics.apply_impulse(crate, 40, -90, (290, 300))
        physics.apply_force(crate, 50, 0)
        ball[tw.Body].torque += 30
        if world.tick == 40:
            hero[tw.Character].drop = True
        if world.tick == 70:
            world.spawn(tw.Gravity(20, 500))
        if world.tick > 80 and hero[tw.Character].on_floor:
            hero[tw.Character].vx, hero[tw.Character].vy = 60, -120
        if hit:
            ball[tw.Body].vy = hit.fraction * 8

    return game


def places(test):
    return sorted((pos.x, pos.y) for pos in test.world.each(tw.Pos))


def test_a_lua_game_and_its_python_twin_reach_the_same_places(tmp_path):
    lua, python = play(tmp_path, YARD, PUSHES, ticks=0), tw.Playtest(python_twin())
    for _ in range(150):
        lua.step()
        python.step()
        assert places(lua) == places(python), lua.tick
    assert lua.world.first(tw.Character)[tw.Pos].x > 130


COINS = """
state.hero = world:spawn{Pos = {}, Hero = {}, Character = {gravity_scale = 0, vx = 120},
  Collider = {box = {10, 10}}}
for _, y in ipairs{-2, 2} do
  world:spawn{Pos = {x = 30, y = y}, Coin = {}, Collider = {circle = 4, sensor = true}}
end
physics:add_static_box(60, 0, 10, 10, {sensor = true})
"""
COLLECTS = """
function main.on_contact(a, b, kind, nx, ny, impulse, contact)
  if b:has("Hero") then a, b = b, a end
  say(kind, a:has("Hero"), b:has("Coin"), b:alive(), contact.sensor)
  if b:has("Coin") then for _, coin in ipairs(world:each("Coin")) do coin:destroy() end end
  if b:has("Door") then error("it is no door") end
end
"""


def test_contacts_with_what_is_gone_are_harmless(tmp_path):
    assert said(play(tmp_path, COINS, top=COLLECTS, ticks=50)) == [
        ["begin", True, True, True, True],
        *[["end", True, False, False, True]] * 2,
        ["begin", True, False, True, True],
        ["end", True, False, True, True],
    ]


def test_a_stale_handle_raises_again_after_the_contacts(tmp_path):
    init = COINS + 'state.coin = world:find("Coin")'
    with pytest.raises(TickworkError, match="stale entity handle"):
        play(tmp_path, init, 'state.coin:has("Pos")', COLLECTS, ticks=50)


DROP = """
physics:add_static_box(0, 50, 99, 10)
world:spawn{Pos = {}, Hero = {}, Body = {}, Collider = {box = {10, 10}}}
world:spawn{Pos = {x = 30}, Body = {}, Collider = {box = {10, 10}}}
"""


def test_contacts_are_pythons_and_stay_only_on_request(tmp_path):
    top = "function main.on_contact(a, b, kind, nx, ny, push) say(kind, a, b, nx, ny, push) end"
    test = play(tmp_path, DROP, top=top + ' physics:report_stay("Hero")', ticks=0)
    hero, expected = test.game.types["Hero"], []
    for _ in range(40):
        world = test.world
        found = [*tw.physics.contacts(world, phase="begin")]
        found += tw.physics.contacts(world, hero, phase="stay")
        expected += [[c.phase, c.a, c.b, *c.normal, c.impulse] for c in found]
        test.step()
    assert said(test) == expected
    assert [row[0] for row in expected[:4]] == ["begin", "begin", "stay", "stay"]
    assert [row[0] for row in said(play(tmp_path, DROP, top=top, ticks=40))] == ["begin"] * 2


def test_a_pause_neither_loses_a_contact_nor_repeats_it(tmp_path):
    top = "function main.on_contact(a, b, kind) say(kind) end"
    pause = "return {update = function() if scene.time() > 0.1 then scene.pop() end end}"
    begun = play(tmp_path, DROP, top=top, ticks=0)
    begun.until(lambda: len(tw.physics.contacts(begun.world)))
    for tick in range(begun.tick - 1, begun.tick + 2):
        push = f'if tick == {tick} then scene.push("pause") end'
        test = play(tmp_path, DROP, push, top, files={"scenes/pause.lua": pause}, ticks=60)
        assert said(test) == [["begin"]] * 2


def test_listening_and_asking_leave_no_trace(tmp_path):
    asks = "physics:raycast(0, 0, 0, 99) physics:contacts() physics:overlap_point(0, 0)"
    plain = play(tmp_path, DROP, ticks=40).world.hash()
    assert (
        play(tmp_path, DROP, asks, "function main.on_contact() end", ticks=40).world.hash() == plain
    )


APART = 'extends = "server"\nservices.script.placement = "process"\nkernel.placement = "process"'


def test_killing_the_script_in_mid_contact_changes_nothing():
    top = """physics:report_stay() function main.on_contact(a, b, kind, nx, ny, impulse)
      state.sum = (state.sum or 0) + impulse + #kind
      if kind == "begin" and b:has("Body") then physics:apply_impulse(b, 1, -4) end end"""
    with new_lab() as lab:
        game = lua_game(lab.folder / "yard", YARD, PUSHES, top)
        test = tw.Playtest(game)
        test.until(lambda: len(tw.physics.contacts(test.world, phase="begin")))
        begun = test.tick
        test.step(60 - begun)
        profile = lab.write("p.toml", APART)
        run = lab.run_paused(game, profile, "--ticks", 60, "--seed", 0, at=begun)
        for restarts, tick in enumerate((begun + 1, begun + 9), 1):
            run.signal("script", signal.SIGKILL)
            run.step_to(tick)
            run.until_restarted("script", restarts)
        run.act("resume")
        assert run.result["hash"] == test.world.hash()


WALLS = """
state.near = physics:add_static_box(50, 0, 10, 99)
state.far = physics:add_static_box(100, 0, 10, 99, {category = 2})
physics:add_static_box(20, 0, 10, 99, {sensor = true})
"""


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ("local h = physics:raycast(0, 0, 200, 0) say(h.x, h.normal_x)", [45, -1]),
        ("say(physics:raycast(0, 0, 200, 0, ~1).x, not physics:raycast(0, 0, 9, 0))", [95, True]),
        ("say(physics:raycast(0, 0, 200, 0, nil, state.near).entity == state.far)", [True]),
        ("say(#physics:raycast_all(0, 0, 200, 0, {sensors = true}))", [3]),
        ("local h = physics:raycast_many{{0, 0, 9, 0}, {200, 0, 0, 0}} say(h[1], h[2].x)",
         [False, 105]),
        ("say(#physics:raycast_many{}, #physics:overlap_many(nil, {}))", [0, 0]),
        ("say(physics:shape_cast({circle = 5}, 0, 0, 200, 0).fraction)", [0.2]),
        ("say(#physics:shape_cast_all({box = {4, 4}}, 0, 0, 200, 0))", [2]),
        ("say(physics:shape_cast_many({capsule = {4, 9}}, {{70, 0, 0, 0}})[1].x)", [55]),
        ("say(#physics:overlap_point(50, 0), #physics:overlap_box(0, 0, 200, 5))", [1, 2]),
        ("say(#physics:overlap({polygon = {{0, 0}, {60, 0}, {0, 9}}}, 50, 0))", [2]),
        ("local l = physics:overlap_many(nil, {{0, 0}, {100, 0}}) say(#l[1], #l[2])", [0, 1]),
        ("say(physics:gravity()) ", [0, 9.81 * 32]),
        # What this tick has destroyed is gone at once, and what it has moved or made is not there.
        ("state.near:destroy() say(physics:raycast(0, 0, 200, 0).x)", [95]),
        ("state.near:destroy() say(physics:raycast_many{{0, 0, 200, 0}}[1].x)", [95]),
        ("state.near:set_position(9, 0) say(physics:raycast(0, 0, 200, 0).x)", [45]),
        ("physics:add_static_box(9, 0, 4, 4) say(physics:raycast(0, 0, 200, 0).x)", [45]),
        ("say(world:spawn{Collider = {tiles = {{1, 0}}, size = 8}}:get('Collider').width)", [8]),
    ],
)  # fmt: skip
def test_queries(tmp_path, asked, expected):
    test = play(tmp_path, WALLS, f"if tick == 2 then {asked} end", ticks=2)
    assert said(test) == [pytest.approx(expected, abs=0.01)]


def test_debug_drawing_has_the_outlines(tmp_path):
    test = play(tmp_path, WALLS, top="function main.render() physics:draw() end", ticks=2)
    assert sorted(len(lines.points) // 16 for lines in test.shapes()) == [4, 8]


def tiled(**more):
    def thing(id, kind, x, **rest):
        return {"id": id, "type": kind, "x": x, "y": 16, "width": 16, "height": 16} | rest

    def properties(kind, **given):
        return [{"name": name, "type": kind, "value": value} for name, value in given.items()]

    things = [
        thing(1, "Door", 0, name="in", properties=properties("object", to=2)),
        thing(2, "Door", 64, name="out"),
        thing(3, "", 96, properties=properties("bool", sensor=True, secret=True)),
    ]
    layers = [
        {"type": "objectgroup", "name": "solid", "objects": [thing(4, "", 0, y=64, width=160)]},
        {"type": "objectgroup", "name": "things", "objects": things},
    ]
    level = {"type": "map", "orientation": "orthogonal", "width": 10, "height": 5, "tilesets": []}
    level |= {"tilewidth": 16, "tileheight": 16, "properties": properties("color", sky="#ff102030")}
    door = "Door = true\n[children.knob]\nPos = [4, 0]"
    return {"maps/one.tmj": json.dumps(level | {"layers": layers}), "prefabs/door.toml": door}


def test_a_map_is_drawn_solid_and_peopled(tmp_path):
    init = """
    local level = map.load("maps/one", {spawn = true, at = {100, 0}, collider = {friction = 0.25}})
    local door, out = level.objects[2], level.objects[3]
    say(level.width, level.height, level.tile_width, level.properties.sky, #level.objects)
    say(door.name, door.class, door.x, door.y, door.entity:get("Door").to == out.entity)
    state.level = level"""
    update = """if tick == 2 then
      local floor = physics:raycast(110, 0, 110, 99)
      local sensor = physics:overlap_point(200, 20, {sensors = true})[1].entity
      say(floor.y, floor.collider:get("Collider").friction, map.properties(sensor).secret) end"""
    test = play(tmp_path, init, update, files=tiled(), ticks=2)
    assert said(test) == [
        [160, 80, 16, 0x102030FF, 4],
        ["in", "Door", 108, 24, True],
        [64, 0.25, True],
    ]
    assert test.world.first(tw.TileMap)[tw.TileMap].map == "one"
    assert tw.find(test.world, "out/knob")[tw.Pos] == tw.Pos(176, 24)


def test_an_ldtk_level_has_the_values_that_are_chosen(tmp_path):
    cells = {
        "__identifier": "Cells",
        "__type": "IntGrid",
        "layerDefUid": 1,
        "intGridCsv": [1, 2, 3],
    }
    cells |= {"__cWid": 3, "__cHei": 1, "__gridSize": 8}
    names = [{"value": n, "identifier": id} for n, id in enumerate(("dirt", "ladder", "air"), 1)]
    defs = {"layers": [{"uid": 1, "intGridValues": names}], "tilesets": []}
    level = {"identifier": "One", "pxWid": 24, "pxHei": 8, "layerInstances": [cells]}
    files = {"maps/m.ldtk": json.dumps({"jsonVersion": "1.5.3", "defs": defs, "levels": [level]})}
    init = 'local got = map.load("m", {level = "One", values = {"dirt", ladder = {sensor = true}}})'
    test = play(tmp_path, init + " say(got.level, got.width, got.height)", files=files)
    assert said(test) == [["One", 24, 8]]
    found = [(part.kind, shape.sensor) for part, shape in test.world.each(tw.MapPart, tw.Collider)]
    assert found == [("", False), ("ladder", True)]


def test_a_map_goes_with_its_scene(tmp_path):
    files = tiled() | {"scenes/next.lua": "return {}"}
    leave = 'if tick == 2 then scene.transition("next") end'
    test = play(tmp_path, 'map.load("one", {spawn = true})', leave, files=files)
    assert test.world.count(tw.Pos) == 7
    test.step(3)
    assert test.world.count(tw.Pos) == 0


def test_a_map_needs_no_physics(tmp_path):
    test = play(
        tmp_path, 'map.load("one")', manifest="", files={"maps/one.tmj": tiled()["maps/one.tmj"]}
    )
    assert test.world.count(tw.Pos) == 1


BODY = "world:spawn{Pos = {}, Body = {}}"


@pytest.mark.parametrize(
    ("call", "told"),
    [
        ("map.load('maps/on')", "Did you mean 'one'"),
        ("map.load('one', {solid = 'solit'})", "Did you mean 'solid'"),
        ("map.load('one', {collider = {fricton = 1}})", "Did you mean 'friction'"),
        ("map.load('one', {spawn = true, classes = {Door = 'dor'}})", "Did you mean 'door'"),
        ("world:spawn{Collider = {box = 3}}", "width, height"),
        ("world:spawn{Collider = {circle = -1}}", "above 0"),
        ("world:spawn{Pos = {}}:set_velocity(1, 1)", "no Body and no Character"),
        (f"physics:apply_force({BODY}, 0 / 0, 0)", "finite"),
        ("physics:apply_force(3, 1, 0)", "must be an entity"),
        (f"physics:add_joint{{kind = 'wled', b = {BODY}}}", "Did you mean 'weld'"),
        (f"physics:add_joint{{kind = 'weld', b = {BODY}, hurts = 1}}", "no setting of a joint"),
        (f"physics:add_joint{{kind = 'weld', b = {BODY}, axis = {{1, 0}}}}", "no option 'axis'"),
        ("physics:raycast(0, 0, 1e9, 0)", "within"),
        ("physics:raycast_many{{0, 0, 1}}", "4 numbers"),
        ("physics:overlap({cirle = 3}, 0, 0)", "Did you mean 'circle'"),
        ("physics:contacts('Coin', nil, 'began')", "Did you mean 'begin'"),
        ("physics:report_stay()", "top level"),
        ("physics:draw()", "render"),
        ("physics.raycast(0, 0, 1, 1)", "colon"),
    ],
)
def test_a_mistake_is_told_at_its_line(tmp_path, call, told):
    with pytest.raises(TickworkError, match=rf"main.lua:3: .*{told}"):
        play(tmp_path, call, files=tiled())


def test_a_game_without_physics_is_told_so(tmp_path):
    with pytest.raises(TickworkError, match=r"main.lua:3: .*Add \[physics\]"):
        play(tmp_path, "physics:raycast(0, 0, 1, 1)", manifest="")


def test_the_manuals_scene_collects_its_coin(tmp_path):
    write(
        lua_game(tmp_path, manifest=PHYSICS),
        {"scenes/main.lua": snippets("physics", "lua")[0]},
    )
    test = tw.Playtest(tmp_path)
    test.step(180)
    assert (test.world.count(test.game.types["Coin"]), test.sounds()) == (0, [880])
