"""The world files that the game plays: those of Ludus, in metres and radians, with y up."""

from rules import METRE

import tickwork as tw
from tickwork import worlds

Part, Place, Rule = worlds.Part, worlds.Place, worlds.Rule
ID = "[a-z0-9-]{1,31}"
SIZE = Rule(min=1e-6)


class Transform(tw.Component):
    x: tw.f32
    y: tw.f32
    rotation: tw.f32
    scale_x: tw.f32
    scale_y: tw.f32


class Player(tw.Component):
    speed: tw.f32
    health: tw.i32
    sprite: str


class Enemy(Player):
    target: tw.Entity


class Doorway(tw.Component):
    half_x: tw.f32
    half_y: tw.f32
    next_level: str


class Collision(tw.Component):
    x: tw.f32
    y: tw.f32
    half_x: tw.f32
    half_y: tw.f32


class Room(tw.Component):
    id: str
    seed: str
    min_x: tw.f32
    min_y: tw.f32
    max_x: tw.f32
    max_y: tw.f32
    camera_x: tw.f32
    camera_y: tw.f32
    vertical_extent: tw.f32


ACTOR = {"speed": Rule(min=0), "health": Rule(min=1), "sprite": Rule(choices=["player", "guard"])}
TARGET = {"target": Rule(target="player", nullable=False)}
BOX = {"half_x": SIZE, "half_y": SIZE}
NEXT = {"next_level": Rule(choices=["first-room", "second-room"])}
ROOM = {"id": Rule(pattern=ID), "seed": Rule(uint64=True), "vertical_extent": SIZE}
# For the editor's handles.
FIGURE = Place(
    "x", "y", angle="rotation", scale_x="scale_x", scale_y="scale_y", unit=METRE, flip_y=True
)
BLOCK = Place("x", "y", scale_x="half_x", scale_y="half_y", unit=METRE, flip_y=True)
REACH = Place(scale_x="half_x", scale_y="half_y")

# None is spawned as it is written: building.py turns them into the components of rules.py.
LUDUS = worlds.Schema(
    "ludus.world-demo.v1",
    {
        "transform": Part(Transform, spawned=False, place=FIGURE),
        "player": Part(Player, fields=ACTOR, least=1, most=1, spawned=False),
        "enemy": Part(Enemy, fields=ACTOR | TARGET, spawned=False),
        "exit": Part(Doorway, fields=BOX | NEXT, spawned=False, place=REACH),
        "collision": Part(Collision, fields=BOX, spawned=False, place=BLOCK),
        "settings": Part(Room, fields=ROOM, least=1, most=1, spawned=False),
        **tw.scatter.PARTS,
    },
    required=True,
    floats=Rule(min=-100_000, max=100_000),
    id_pattern=ID,
    kinds=[
        *(["transform", kind] for kind in ("player", "enemy", "exit")),
        *([kind] for kind in ("collision", "settings", *tw.scatter.PARTS)),
    ],
)


@LUDUS.check
def check_bounds(document: worlds.Document) -> None:
    (settings,) = document.having("settings")
    room = settings.components["settings"]
    for low, high in ("min_x", "max_x"), ("min_y", "max_y"):
        if room[low] >= room[high]:
            raise worlds.Problem(
                f"the room is empty. Raise it above {low}.", settings, "settings", high
            )
    bounds = room["min_x"], room["min_y"], room["max_x"], room["max_y"]
    tw.scatter.recipe_of(document, within=bounds, harvestable_max=1)
