"""Small 3D worlds with no renderer."""

import base64
import json

import numpy as np

import tickwork as tw
from tickwork.content.files import Content


def clips_model(**seconds):
    """A glTF file with one node, and a clip of each of these lengths."""
    data = np.array([[0, end, 0, 0, 0, 0, 1, 0] for end in seconds.values()], "<f4").tobytes()
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    accessors, animations = [], []
    for number, (name, end) in enumerate(seconds.items()):
        both = {"bufferView": 0, "componentType": 5126, "count": 2}
        accessors += [
            both | {"byteOffset": 32 * number, "type": "SCALAR", "min": [0], "max": [end]},
            both | {"byteOffset": 32 * number + 8, "type": "VEC3"},
        ]
        channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
        sampler = {"input": 2 * number, "output": 2 * number + 1}
        animations.append({"name": name, "channels": [channel], "samplers": [sampler]})
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{}],
        "buffers": [{"uri": uri, "byteLength": len(data)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": accessors,
        "animations": animations,
    }
    return json.dumps(document).encode()


FILES = {"models/deer.gltf": clips_model(idle=2, walk=1, bow=0.5)}


def new_game():
    game = tw.Game("trail")
    game.content = Content(None, FILES)
    return game


def new_world(seed=0):
    return new_game().world(seed)


def hills(world, seed=3, height=12):
    return world.spawn(tw.Terrain(seed=seed, size=128, height=height, cells=64))


def level_land(world, **form):
    """Flat at 0, but for one round landform at the origin."""
    world.spawn(tw.Terrain(size=64, height=0, cells=128))
    world.spawn(tw.Transform(), tw.Landform(ragged=0, **form))


def wood(world, half=30, cell=300, **variant):
    looks = [tw.scatter.Variant(model="tw:box", exclusion_radius=120, trunk_radius=0.4, **variant)]
    layer = tw.scatter.Layer(0, cell, looks, harvestable=True)
    recipe = tw.scatter.Recipe((-half, -half, half, half), [layer], units_per_metre=100)
    return tw.scatter.spawn(world, recipe, "wood")


def walker(world, x=0, z=0, y=0, radius=0.4, **gait):
    return world.spawn(tw.Transform(x, y, z), tw.Walker(**gait), tw.Cylinder(radius))


def post(world, x, z, radius=0.5, height=3):
    return world.spawn(tw.Transform(x, 0, z), tw.Cylinder(radius, height, fixed=True))


def at(entity):
    place = entity[tw.Transform]
    return np.array([place.x, place.y, place.z])


def run(world, ticks, entity=None):
    """Where the entity is after each tick."""
    path = []
    for _ in range(ticks):
        world.step()
        path.append(entity and at(entity))
    return np.array(path)
