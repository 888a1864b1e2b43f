"""Prefabs in Python, in files, from maps and by order."""

import io
import json
import math
import random
from datetime import date

import numpy as np
import pytest
from PIL import Image

import tickwork as tw
from tickwork.content.files import Content
from tickwork.content.reading import Flaw
from tickwork.hosts.authoring.loading import load_content
from tickwork.hosts.ticking.simulation import Simulation
from tickwork.kernel.systems.prefabs.documents import ComponentReader
from tickwork.messages import protocol
from tickwork.messages.orders import Borrow, Call, Ref, Spawn

MAIN = """
import tickwork as tw

class Bat(tw.Component):
    speed: float = 60.0
    prey: tw.Entity | None = None
    wings: tuple[tw.Entity, ...] = ()

class Foe(tw.Component):
    pass

game = tw.Game("cave")
game.physics()
game.clip("fly", ["bat"])
game.prefab("coin", tw.Prefab(tw.Circle(4, "gold")))
"""
BAT = """
Bat = { speed = 80, wings = ["left", "right"] }
Foe = true
Sprite = "bat"

[children.left]
Pos = [-6, 0]
Box = { width = 4, height = 2, color = "#888", angle = "-90deg" }

[children.right]
Pos = [6, 0]
Box = [4, 2, "gray"]
children.tip = "coin"
"""


def game_with(others={}, **prefabs):  # noqa: B006
    Image.new("RGBA", (2, 2)).save(image := io.BytesIO(), "png")
    texts = {f"prefabs/{name}.toml": text for name, text in ({"foes/bat": BAT} | prefabs).items()}
    files = {path: text.encode() for path, text in (texts | others | {"main.py": MAIN}).items()}
    return load_content(Content(None, files | {"images/bat.png": image.getvalue()}), "main.py")


def at(entity):
    return pytest.approx((entity[tw.Pos].x, entity[tw.Pos].y), abs=1e-3)


def test_a_file_and_python_make_the_same_world():
    game = game_with()
    bat, foe, ref = game.types["Bat"], game.types["Foe"], tw.prefabs.ref
    left = tw.Prefab(tw.Pos(-6, 0), tw.Box(4, 2, "#888", -math.pi / 2))
    right = tw.Prefab(tw.Pos(6, 0), tw.Box(4, 2, "gray"), children={"tip": "coin"})
    parts = bat(80, wings=(ref("left"), ref("right"))), foe(), tw.Sprite("bat")
    worlds = game.world(), game.world()
    tw.Prefab("foes/bat").spawn(worlds[0], 10, 20)
    tw.Prefab(*parts, children={"left": left, "right": right}).spawn(worlds[1], 10, 20)
    assert worlds[0].hash() == worlds[1].hash()


def test_a_spawn_is_usable_at_once_within_a_system():
    game = game_with()

    @game.system
    def hatch(world: tw.World):
        if world.tick == 1:
            fields = {"Sprite.scale": 2, "right/tip/Circle.radius": 9, "Bat.prey": "left"}
            bat = tw.Prefab("foes/bat").spawn(
                world, 100, 50, angle=math.pi / 2, fields=fields, name="boss"
            )
            tip = tw.find(world, "boss/right/tip")
            assert (at(tip), tip[tw.Circle].radius) == ((100, 62), 9)
            assert bat[game.types["Bat"]].prey == tw.family.child(bat, "left")
            tip[tw.Pos].x += 5

    world = game.world()
    world.step()
    assert at(tw.find(world, "tip")) == (105, 62)


def test_many_at_once_are_as_one_at_a_time():
    game = game_with()
    bat, world, kind = tw.Prefab("foes/bat"), game.world(), game.types["Bat"]
    fields = {"Bat.speed": [1, 2, 3], "Sprite.flip_x": np.array([False, True, False])}
    many = bat.spawn_many(world, 3, np.arange(3) * 100, 7, fields=fields)
    assert not len(bat.spawn_many(world, 0))
    for _ in range(2):
        assert [each[kind].speed for each in many] == [1, 2, 3]
        assert [at(each[kind].wings[1]) for each in many] == [(6, 7), (94, 7), (206, 7)]
        world.step()


def test_variants():
    king = 'extends = "foes/bat"\nname = "king"\nFoe = false\nBat.wings = []\n'
    king += "children.left = false\nchildren.right.Box.width = 9"
    game = game_with(king=king)
    world = game.world()
    made = tw.Prefab("prefabs/king").spawn(world)
    assert (made.has(game.types["Foe"]), made[game.types["Bat"]].speed) == (False, 80)
    assert [each[tw.Box].width for each in tw.family.children(tw.find(world, "king"))] == [9]
    bare = tw.Prefab(tw.Prefab("king"), tw.Circle(1), without=[tw.Sprite, "right"]).spawn(world)
    assert (bare.has(tw.Sprite), bare.has(tw.Circle), world.count()) == (False, True, 4)


@pytest.mark.parametrize(
    "given",
    [
        {"fields": {"Sprite.image": "new", "right/tip/Circle.color": "nope"}},
        {"fields": {"rigth/Box.width": 1}},
        {"fields": {"Sprite.scale": "big"}},
        {"fields": {"Box.width": 1}},
        {"x": math.nan},
        {"name": "fine"},
    ],
)
def test_a_refused_spawn_changes_nothing(given):
    world = game_with().world(entities_max=3 if "name" in given else 99)
    before = world.hash()
    with pytest.raises(tw.WorldError):
        tw.Prefab("foes/bat").spawn(world, **given)
    assert world.hash() == before
    assert world.step([Call("tw:spawn", {"prefab": "foes/bat", **given})]).outcomes[0].refused
    assert world.count() == 0


def test_the_short_ways_to_write_components():
    text = """
    Body = "kinematic"
    Animator = "fly"
    Collider = { capsule = [8, 20], mask = -3, sensor = true }
    Emitter = { rate = 9, gravity = [0, 40], size = [8, 0], color = ["yellow", [255, 0, 0]] }
    [children.flap]
    Pos = [10, 0]
    Body.velocity = [1, 2]
    Collider.polygon = [[0, 0], [8, 0], [0, 8]]
    [children.hinge]
    Joint = { kind = "revolute", a = "..", b = "../flap", at = [4, 0], limits = ["-90°", 0] }
    """
    world = game_with(thing=text).world()
    thing = tw.Prefab("thing").spawn(world, 50, 50)
    flap, hinge = tw.family.children(thing)
    collider, emitter = thing[tw.Collider], thing[tw.Emitter]
    assert (collider.shape.name, collider.height, collider.mask) == ("capsule", 20, 2**32 - 3)
    assert (emitter.gravity_y, emitter.size_to, emitter.color_to) == (40, 0, 0xFF0000FF)
    assert (flap[tw.Body].vy, at(flap)) == (2, (60, 50))
    same = world.spawn(tw.physics.revolute(thing, flap, (54, 50), limits=(-math.pi / 2, 0)))
    assert hinge[tw.Joint] == same[tw.Joint]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Sprit = 'bat'", "Sprit: the game has no component 'Sprit'. Did you mean 'Sprite'"),
        ("extend = 'coin'", "Did you mean 'extends'"),
        ("Bat.sped = 1", "Bat: there is no field 'sped'. Did you mean 'speed'"),
        ("Sprite = 'bta'", "Sprite: image: there is no image 'bta'. Did you mean 'bat'"),
        ("Animator = 'fyl'", "Did you mean 'fly'"),
        ("[children.a]\nCircle = [1, 'rde']", "children.a: Circle: color: .*Did you mean 'red'"),
        ("[children.a]\nBox.width = 1", "child 'a': Box.height has no default"),
        ("Pos = [1, 2, 3]", "2 fields, and is given 3"),
        ("Pos.x = true", "Write a number"),
        ("Pos.x = nan", "cannot be nan"),
        ("Bat.prey = 'left'", "'left' leads to nothing"),
        ("Bat.prey = 3", "by a path"),
        ("extends = 'foes/bta'", "Did you mean 'foes/bat'"),
        ("extends = 'bad'", "itself: bad -> bad"),
        ("children.a.children.b = 'bad'", "itself: bad -> bad"),
        ("extends = 'coin'\nSprite = false", "inherits no 'Sprite'"),
        ("[[children]]", "each needs a name"),
        ("[children.'a/b']", "no slash"),
        ("Collider = { box = 4 }", r"box = \[width, height\]"),
        ("Collider = { box = [4, 4], circle = 2 }", "add a child"),
        ("Collider.circle = -1", "above 0"),
        ("Collider.polygon = [1, 2]", "Collider: polygon: "),
        ("Collider = { circle = 1, mask = [1, [2]] }", "mask"),
        ("Joint = { kind = 'hinge', b = '.' }", "no joint 'hinge'"),
        ("Joint = { kind = 'weld', b = '.', hetrz = 1 }", "Did you mean 'hertz'"),
        ("Joint = { kind = 'weld', b = '.' }", "Body or a Collider"),
        ("Bat = {", "not valid TOML"),
        ("[" + ".".join(["children.a"] * 70) + "]", "nested 64 deep"),
    ],
)
def test_a_bad_file_is_refused_as_the_game_loads(text, message):
    with pytest.raises(tw.ContentError, match=f"bad.toml: .*{message}"):
        game_with(bad=text)


def test_any_value_anywhere_is_taken_or_refused_with_its_place():
    reader, chance = ComponentReader(game_with()), random.Random(1)
    values = [
        0,
        -1,
        2.5,
        2**63,
        math.inf,
        True,
        "",
        "..",
        "9deg",
        "wheel",
        "distance",
        {},
        {"a": 1},
    ]
    values += [[], [1], [1, 2], ["a", "b"], [[0, 0], [9, 0], [0, 9]], [1, [2]], [{}, {}], date.min]
    keys = {
        "Collider": "box circle capsule polygon chain terrain loop radius mask shape points body",
        "Joint": "kind kind a b at at_a axis limits hertz rest collide ax motor_speed",
        "Emitter": "color size gravity blend image burst",
        "Bat": "wings prey speed",
    }
    for _ in range(4000):
        name = chance.choice(list(keys))
        table = {key: chance.choice(values) for key in chance.sample(keys[name].split(), 2)}
        if name == "Joint" and chance.random() < 0.8:
            table = {"kind": chance.choice(["wheel", "distance", "drag", "weld"]), "b": "."} | table
        try:
            assert isinstance(reader.fields(reader.kind(name), table), dict)
        except Flaw as flaw:
            assert str(flaw)


def test_prefabs_that_multiply_are_refused_quickly():
    files = {f"n{n}": "".join(f"children.c{c} = 'n{n + 1}'\n" for c in range(9)) for n in range(30)}
    with pytest.raises(tw.ContentError, match="may have 16,384"):
        game_with(**files, n30="")


def test_a_service_makes_the_same_entities_from_plain_data():
    game = game_with()
    by_order, by_hand = game.world(), game.world()
    entry = by_order.step([Call("tw:spawn", {"prefab": "foes/bat", "x": 5, "y": 6})])
    assert at(by_order.entity(entry.outcomes[0].entity)) == (5, 6)
    simulation = Simulation(game, by_hand)
    parts = json.loads(json.dumps(simulation.answer(protocol.ReadPrefab("foes/bat"))))
    ids = simulation.lend_ids(0, len(parts))
    for part in parts:
        for component, field, to in part["links"]:
            refs = [Ref(ids[n]) for n in to] if isinstance(to, list) else Ref(ids[to])
            part["components"][component][field] = refs
        for component, x, y in part["shifts"]:
            part["components"][component][x] += 5
            part["components"][component][y] += 6
    spawns = [Spawn(part["components"], entity) for part, entity in zip(parts, ids, strict=True)]
    assert not any(each.refused for each in by_hand.step([Borrow(len(ids), 0), *spawns]).outcomes)
    for entity in ids:
        ask = protocol.ReadEntity(entity)
        assert simulation.answer(ask) == Simulation(game, by_order).answer(ask)


def tiled(objects):
    size = 'width="4" height="4" tilewidth="16" tileheight="16"'
    layer = f'<objectgroup name="things" offsetx="100">{objects}</objectgroup>'
    return {"maps/m.tmx": f'<map orientation="orthogonal" {size}>{layer}</map>'}


def test_a_tiled_maps_objects_become_prefabs():
    objects = """
    <object id="1" type="Bat" name="boss" x="10" y="20" width="8" height="4"><properties>
      <property name="Speed" type="float" value="5"/><property name="prey" type="object" value="2"/>
      <property name="left/Box.color" type="color" value="#80ff0000"/></properties></object>
    <object id="2" type="coin" x="1" y="2"><point/></object>
    <object id="3" type="zone" x="0" y="0" width="20" height="10" rotation="90"/>
    <object id="4" x="0" y="0"/><object id="5" type="door"/>"""
    game = game_with(tiled(objects), zone="Collider.sensor = true")
    world = game.world()
    before = world.hash()
    with pytest.raises(tw.ContentError, match=r"m.tmx: layer 'things': object 5: .*'door'"):
        tw.prefabs.spawn_objects(world, "m")
    assert world.hash() == before
    bat, coin, zone = tw.prefabs.spawn_objects(world, "m", at=(0, 50), classes={"door": None})
    assert (tw.find(world, "boss"), at(bat), at(coin)) == (bat, (114, 72), (101, 52))
    assert (bat[game.types["Bat"]].speed, bat[game.types["Bat"]].prey) == (5, coin)
    assert tw.family.child(bat, "left")[tw.Box].color == 0xFF000080
    shape = zone[tw.Collider]
    assert (at(zone), shape.width, shape.angle) == ((95, 60), 20, pytest.approx(math.pi / 2))
    entry = world.step([Call("tw:spawn_objects", {"map": "m", "strict": False})])
    assert (entry.outcomes[0].refused, world.count(tw.Collider)) == ("", 2)


def test_ldtk_entities_become_prefabs():
    def entity(kind, iid, **fields):
        listed = [{"__identifier": k, "__type": t, "__value": v} for k, (t, v) in fields.items()]
        box = {"px": [40, 8], "__pivot": [0.5, 1], "width": 4, "height": 6}
        return {"__identifier": kind, "iid": iid, "fieldInstances": listed} | box

    refs = [{"entityIid": iid, "levelIid": "one"} for iid in "cb"]
    bat = entity("Bat", "b", wings=("Array<EntityRef>", refs), Speed=("Float", None))
    layer = {"__identifier": "Things", "__type": "Entities", "layerDefUid": 1, "__gridSize": 8}
    layer |= {"__cWid": 3, "__cHei": 1}
    layer["entityInstances"] = [bat, entity("Coin", "c", color=("Color", "#010203"))]
    level = {"identifier": "One", "iid": "one", "pxWid": 24, "pxHei": 8, "layerInstances": [layer]}
    defs = {"layers": [{"uid": 1}], "tilesets": []}
    game = game_with({"maps/m.ldtk": json.dumps({"defs": defs, "levels": [level]})})
    bat, coin = tw.prefabs.spawn_objects(game.world(), "m", "One", layers="Things")
    assert bat[game.types["Bat"]] == game.types["Bat"](80, None, (coin, bat))
    assert (at(coin), coin[tw.Circle].color) == ((40, 5), 0x010203FF)


def test_a_property_that_is_no_field_is_named():
    bat = '<object id="1" type="bat"><properties><property name="sped"/></properties></object>'
    with pytest.raises(tw.ContentError, match=r"property 'sped': .*Did you mean 'speed'"):
        tw.prefabs.spawn_objects(game_with(tiled(bat)).world(), "m")
