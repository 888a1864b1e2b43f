import json

import numpy as np
import pytest

import tickwork as tw
from tickwork.content.files import Content
from tickwork.hosts.authoring.loading import load_content
from tickwork.kernel.systems.physics.components import Collider
from tickwork.kernel.systems.physics.map_parts import MapPart
from tickwork.kernel.systems.physics.maps import map_properties, spawn_map
from tickwork.kernel.systems.physics.outlines import outline_of
from tickwork.messages.errors import TickworkError

FULL, WEDGE, PLAIN, LEDGE, SPIKES, TREE = 1, 2, 3, 4, 5, 100
FLIP_X, FLIP_Y, TRANSPOSE = 2**31, 2**30, 2**29


def says(**values):
    listed = (f'<property name="{name}" value="{value}"/>' for name, value in values.items())
    return f"<properties>{''.join(listed)}</properties>"


def shaped(number, shape, more="", kind=""):
    return f'<tile id="{number}" type="{kind}">{more}<objectgroup>{shape}</objectgroup></tile>'


TILESETS = f"""
<tileset firstgid="1" name="land" tilewidth="16" tileheight="16">
 <image source="land.png" width="80" height="16"/>
 {shaped(0, '<object width="16" height="16"/>')}
 {shaped(1, '<object><polygon points="0,0 8,0 0,4"/></object>')}
 {shaped(3, '<object y="2"><polyline points="0,0 16,0"/></object>', says(oneWay="true"))}
 {shaped(4, f'<object y="8" width="16" height="8">{says(sensor=1)}</object>', kind="spikes")}
</tileset>
<tileset firstgid="100" name="trees" tilewidth="32" tileheight="48">
 <tileoffset x="3" y="-2"/><image source="trees.png" width="32" height="48"/>
 {shaped(0, '<object x="4" y="40" width="8" height="8"/>')}
</tileset>"""


def cells(rows, name="ground", more="", inside=""):
    text = ",".join(str(gid) for row in rows for gid in row)
    size = f'width="{len(rows[0])}" height="{len(rows)}"'
    return f'<layer name="{name}" {size} {more}>{inside}<data encoding="csv">{text}</data></layer>'


def objects(text, name="Collisions"):
    return f'<objectgroup name="{name}">{text}</objectgroup>'


def world_with(path, text):
    files = {"main.py": b"import tickwork as tw\ngame = tw.Game('maps')", path: text.encode()}
    return load_content(Content(None, files), "main.py").world()


def tiled(layers, head='orientation="orthogonal"', tilesets=TILESETS):
    size = 'width="4" height="4" tilewidth="16" tileheight="16"'
    return world_with("maps/m.tmx", f"<map {head} {size}>{tilesets}{layers}</map>")


def corners(world, entity):
    it, pos = world.get(entity, Collider), world.get(entity, tw.Pos)
    shape = "loop" if it.shape.name == "polygon" else it.shape.name
    starts = outline_of(shape, 0, 0, it.points, it.data).segments[:, 1].tolist()
    return {(round(at.real + pos.x, 2), round(at.imag + pos.y, 2)) for at in starts}


def only(world, **options):
    (entity,) = spawn_map(world, "m", **options)
    return corners(world, entity)


def box(left, top, right, bottom):
    return {(left, top), (right, top), (right, bottom), (left, bottom)}


def test_tiles_of_all_layers_and_objects_join_into_one_outline():
    lower = cells([[FULL, FULL | FLIP_X, PLAIN]], more='offsety="6" visible="0"')
    layers = cells([[FULL, FULL, PLAIN]]) + f'<group offsety="10">{lower}</group>'
    layers += objects('<object x="32" width="5" height="32"/><object x="9"><point/></object>')
    layers += objects('<object width="99" height="99"/>', "rooms")
    layers += cells([[FULL] * 4], "far", 'parallaxx="0.5"')
    assert only(tiled(layers), at=(100, 200)) == box(100, 200, 137, 232)


@pytest.mark.parametrize("flips", range(8))
def test_shapes_flip_with_their_tiles(flips):
    gid, expected = WEDGE | flips << 29, [(0, 0), (8, 0), (0, 4)]
    if gid & TRANSPOSE:
        expected = [(y, x) for x, y in expected]
    expected = {(16 - x if gid & FLIP_X else x, 16 - y if gid & FLIP_Y else y) for x, y in expected}
    assert only(tiled(cells([[gid]]))) == expected


def test_a_large_tile_stands_on_its_cell_and_a_tile_object_stretches_and_turns():
    assert only(tiled(cells([[0, TREE]]))) == box(23, 6, 31, 14)
    tree = f'<object gid="{TREE}" x="100" y="100" width="64" height="96" rotation="90"/>'
    assert only(tiled(objects(tree, "things"))) == box(104, 114, 120, 130)


def test_chunks_may_lie_far_apart_and_before_the_origin():
    chunks = "".join(f'<chunk x="{x}" y="{x}" width="1" height="1">1</chunk>' for x in (-2, 50_000))
    head = 'orientation="orthogonal" infinite="1"'
    world = tiled(f'<layer><data encoding="csv">{chunks}</data></layer>', head)
    assert only(world) == box(-32, -32, -16, -16) | box(800_000, 800_000, 800_016, 800_016)


@pytest.mark.parametrize(
    ("head", "count"),
    [
        ('orientation="orthogonal"', 4),
        ('orientation="oblique" skewx="4" skewy="2"', 4),
        ('orientation="isometric"', 4),
        ('orientation="staggered"', 8),
        ('orientation="hexagonal" hexsidelength="8"', 14),
        ('orientation="hexagonal" hexsidelength="8" staggeraxis="x"', 14),
    ],
)
def test_a_named_layer_with_no_shapes_is_solid_cells_that_fit_together(head, count):
    world = tiled(cells([[PLAIN] * 2] * 2, "walls"), head)
    assert spawn_map(world, "m") == []
    assert len(only(world, layers="walls")) == count


def test_isometric_objects_and_tile_shapes_are_slanted():
    square, diamond = '<object width="16" height="16"/>', {(32, 0), (40, 8), (32, 16), (24, 8)}
    assert only(tiled(objects(square), 'orientation="isometric"')) == diamond
    blocks = f"""<tileset firstgid="1" name="blocks" tilewidth="16" tileheight="40">
        <grid orientation="isometric" width="16" height="16"/>
        <image source="blocks.png" width="16" height="40"/>{shaped(0, square)}</tileset>"""
    assert only(tiled(cells([[1]]), 'orientation="isometric"', blocks)) == diamond


@pytest.mark.parametrize("shape", ["ellipse", "capsule"])
def test_round_objects_follow_their_curves(shape):
    found = only(
        tiled(objects(f'<object x="-20" y="-40" width="40" height="80"><{shape}/></object>'))
    )
    x, y = np.abs(list(found)).T
    radii = np.hypot(x, y / 2 if shape == "ellipse" else y - 20)
    assert len(found) >= 16 and radii == pytest.approx(20, abs=0.02)
    assert (x.max(), y.max()) == (20, 40)


def test_lines_that_meet_are_one_chain():
    ramp = f'<object x="60"><polyline points="0,0 -12,2"/>{says(one_way="true")}</object>'
    world = tiled(cells([[LEDGE] * 3]) + objects(ramp, "things"))
    (entity,) = spawn_map(world, "m")
    assert corners(world, entity) == {(0, 2), (48, 2), (60, 0)}
    assert world.get(entity, Collider).one_way


def test_each_set_of_properties_is_a_collider():
    ice = cells([[0, FULL]], "ice", inside=says(Friction=0, mask=-2))
    layers = cells([[FULL]]) + f'<group name="cold">{says(friction=1, category="0x4")}{ice}</group>'
    layers += cells([[0, 0, FULL]], "ghost", inside=says(solid="false"))
    world = tiled(layers + cells([[FULL], [FULL]], "same", inside=says(friction=0.5)))
    found = [world.get(each, Collider) for each in spawn_map(world, "m", friction=0.5)]
    traits = [(it.friction, it.category, it.mask) for it in found]
    assert traits == [(0.5, 1, 2**32 - 1), (0, 4, 2**32 - 2)]
    assert only(world, layers=["cold"]) == box(16, 0, 32, 16)


def test_a_sensor_knows_its_object():
    door = '<object id="7" name="exit" type="door" x="10" width="4" height="8">'
    door += f"{says(sensor='true', target='cave')}</object>"
    world = tiled(cells([[SPIKES, SPIKES]]) + objects(door, "things"))
    spikes, exit = spawn_map(world, "m", at=(100, 0))
    assert corners(world, spikes) == box(100, 8, 132, 16)
    assert world.get(spikes, MapPart).kind == "spikes"
    part = world.get(exit, MapPart)
    assert (part.layer, part.kind, part.name, part.id) == ("things", "door", "exit", "7")
    assert (part.x, part.y) == (112, 4) and world.get(exit, Collider).sensor
    map_properties(world, exit).clear()
    assert map_properties(world, exit)["target"] == "cave"


def ldtk():
    def layer(uid, name, kind, **more):
        size = {"__cWid": 3, "__cHei": 1, "__gridSize": 8, "__pxTotalOffsetX": 2}
        return {"__identifier": name, "__type": kind, "layerDefUid": uid, **size, **more}

    gate = {"__identifier": "Gate", "iid": "g", "defUid": 9, "px": [40, 8], "__pivot": [0.5, 1]}
    layers = [
        layer(1, "Collisions", "IntGrid", intGridCsv=[1, 1, 2]),
        layer(2, "Biomes", "IntGrid", intGridCsv=[0, 0, 0]),
        layer(3, "Things", "Entities", entityInstances=[gate | {"width": 4, "height": 6}]),
    ]
    values = [{"value": 1, "identifier": "dirt"}, {"value": 2, "identifier": "ladder"}]
    defs = {"layers": [{"uid": 1, "intGridValues": values}, {"uid": 2}, {"uid": 3}]}
    defs["tilesets"] = []
    level = {"identifier": "One", "pxWid": 24, "pxHei": 8, "layerInstances": layers}
    project = {"jsonVersion": "1.5.3", "defs": defs, "levels": [level]}
    return world_with("maps/m.ldtk", json.dumps(project))


def test_int_grid_values_and_entities():
    world = ldtk()
    assert only(world, level="One") == box(2, 0, 26, 8)
    assert only(world, values="dirt") == only(world, values=[1]) == box(2, 0, 18, 8)
    assert only(world, layers="Things") == box(40, 2, 44, 8)
    _, ladder = spawn_map(world, "m", values={"dirt": {}, "ladder": {"sensor": True}})
    assert world.get(ladder, MapPart).kind == "ladder"
    assert corners(world, ladder) == box(18, 0, 26, 8)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"name": "n"}, "no map 'n'"),
        ({"level": "two"}, "no level 'two'"),
        ({"layers": "grund"}, "m.tmx.*Did you mean 'ground'"),
        ({"values": "dirt"}, "no IntGrid value 'dirt'"),
        ({"fiction": 1}, "Did you mean 'friction'"),
        ({"at": (0, float("nan"))}, "must be a number"),
        ({}, "m.tmx.*layer 'Collisions'.*object 3.*property 'friction'.*Make it a number"),
    ],
)
def test_a_mistake_is_explained_and_spawns_nothing(options, words):
    world = tiled(cells([[FULL]]) + objects(f'<object id="3">{says(friction="nan")}</object>'))
    with pytest.raises(TickworkError, match=words):
        spawn_map(world, **{"name": "m"} | options)
    assert world.count(Collider) == 0


def test_options_take_an_inverted_mask():
    world = tiled(cells([[FULL]]))
    (entity,) = spawn_map(world, "m", mask=~2)
    assert world.get(entity, Collider).mask == 2**32 - 3
