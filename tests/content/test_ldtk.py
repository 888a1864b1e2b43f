import json

import pytest

from tickwork.content.files import Content
from tickwork.content.maps import model
from tickwork.content.maps.ldtk import read_project
from tickwork.messages.errors import ContentError

TILESET = {
    "uid": 2,
    "identifier": "T",
    "relPath": "t.png",
    "pxWid": 20,
    "pxHei": 20,
    "tileGridSize": 8,
    "padding": 1,
    "spacing": 2,
    "customData": [{"tileId": 3, "data": "hot"}],
    "enumTags": [{"enumValueId": "Wall", "tileIds": [3]}],
}
LAYER = {"uid": 1, "parallaxFactorX": 0.25, "intGridValues": [{"value": 2, "identifier": "mud"}]}


def layer(kind, **more):
    sizes = {"__cWid": 2, "__cHei": 1, "__gridSize": 8, "__tilesetDefUid": 2}
    return {"layerDefUid": 1, "__identifier": kind, "__type": kind} | sizes | more


def level(*layers, **more):
    return {"identifier": "A", "pxWid": 16, "pxHei": 8, "layerInstances": layers} | more


def load(*levels, files=(), **more):
    project = {"defs": {"layers": [LAYER], "tilesets": [TILESET]}, "levels": levels} | more
    documents = {"m/a.ldtk": project, **dict(files)}
    content = Content(None, {name: json.dumps(each).encode() for name, each in documents.items()})
    return read_project("m/a.ldtk", content.read)


def test_an_int_grid_has_values_and_stacked_tiles():
    tiles = [{"px": [8, 0], "src": [11, 11], "f": 2, "a": 0.5}, {"px": [9, 0], "src": [1, 1]}]
    (found,) = load(
        level(layer("IntGrid", intGridCsv=[0, 2], autoLayerTiles=tiles), layer("Tiles"))
    )
    back, front = found.layers
    assert (back.kind, front.values.tolist(), front.value_names) == ("Tiles", [[0, 2]], {2: "mud"})
    placed = front.tiles
    assert (placed.column.tolist(), placed.x.tolist()) == ([1, 1], [8, 9])
    assert (placed.flips.tolist(), placed.opacity.tolist()) == ([model.FLIP_Y, 0], [0.5, 1])
    tile = found.tiles[placed.tile[0]]
    assert tile.picture == ("m/t.png", (11, 11, 8, 8), None)
    assert (tile.properties, front.parallax) == ({"data": "hot", "tags": ["Wall"]}, (0.75, 1))


def test_entities_have_typed_fields():
    given = {
        "Array<Point>": ([{"cx": 1, "cy": 2}, None], [model.Cell(1, 2), None]),
        "Color": ("#010203", (1, 2, 3, 255)),
        "EntityRef": ({"entityIid": "e", "levelIid": "l"}, model.ObjectRef("e", "l")),
        "FilePath": ("../x.txt", model.FileRef("x.txt")),
        "LocalEnum.Item": ("Bow", "Bow"),
        "Tile": (
            {"tilesetUid": 2, "x": 1, "y": 1, "w": 8, "h": 4},
            ("m/t.png", (1, 1, 8, 4), None),
        ),
    }
    fields = [{"__identifier": k, "__type": k, "__value": v} for k, (v, _) in given.items()]
    entity = {"__identifier": "Hero", "px": [4, 8], "__pivot": [0.5, 1], "width": 8, "height": 6}
    (found,) = load(level(layer("Entities", entityInstances=[entity | {"fieldInstances": fields}])))
    (hero,) = found.layers[0].objects
    assert (hero.kind, hero.x, hero.y, hero.pivot) == ("Hero", 4, 8, (0.5, 1))
    assert hero.properties == {name: value for name, (_, value) in given.items()}


def test_worlds_with_levels_in_files_of_their_own():
    place = {"topLeftPx": [1, 2], "scale": [2, 2], "cropRect": [0, 0, 3, 4]}
    stub = level(layerInstances=None, externalRelPath="a/A.ldtkl")
    worlds = [
        {"identifier": "Up", "worldLayout": "LinearHorizontal", "levels": [level(), stub]},
        {"identifier": "Down", "worldLayout": "Free", "levels": [level(worldX=-5, worldY=7)]},
    ]
    found = load(worlds=worlds, files={"m/a/A.ldtkl": level(bgRelPath="b.png", __bgPos=place)})
    assert [(f.world, *f.box[:2]) for f in found] == [("Up", 0, 0), ("Up", 16, 0), ("Down", -5, 7)]
    (backdrop,) = found[1].layers
    assert (backdrop.picture.image, backdrop.box) == ("m/b.png", (1, 2, 6, 8))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (level(layer("IntGrid", intGridCsv=[1])), "layer 'IntGrid': its size calls for 2"),
        (level(layer("Tiles", gridTiles=[{"px": [0, 0], "src": [21, 1]}])), "tile at 0, 0: it is"),
        (level(layer("Tiles", layerDefUid=9)), "no layer with uid 9"),
        (level(layerInstances=None, externalRelPath="../../b.ldtkl"), "not inside the game's"),
    ],
)
def test_refusals(given, message):
    with pytest.raises(ContentError, match=f"^m/a.ldtk: level 'A': .*{message}"):
        load(given)
