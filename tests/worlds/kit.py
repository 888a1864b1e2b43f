"""A game with a field of every kind, and a named schema over it."""

import json
from enum import Enum

import tickwork as tw

worlds = tw.worlds
Part, Rule = worlds.Part, worlds.Rule
game = tw.Game("kit")


class Mood(Enum):
    calm = 1
    angry = 2


class Foe(tw.Component):
    """It follows its target."""

    health: tw.u8
    speed: tw.f32 = 0.1
    mood: Mood = Mood.calm
    target: tw.Entity | None = None
    cooldown: int = 7


class Hero(tw.Component):
    pass


class Misc(tw.Component):
    weight: float = 0.0
    count: int = 0
    lit: bool = False
    text: str = ""
    kind: tw.Name = "plain"
    tint: tw.Color = "white"
    blob: bytes = b""
    pair: tuple[tw.f32, tw.f32] = (0.0, 0.0)
    ends: tuple[tw.Entity | None, tw.Entity | None] = (None, None)
    path: tuple[tw.Entity | None, ...] = ()
    moods: tuple[Mood, ...] = ()
    words: tuple[tw.Name, ...] = ()
    steps: tuple[tw.f32, ...] = ()


class Setup(tw.Component):
    seed: str
    sky: str = "day"
    slot: int = 0


STRICT = game.world_schema(
    worlds.Schema(
        "kit.v1",
        {
            "at": tw.Pos,
            "hero": Part(Hero, least=1, most=1, needs=["at"], excludes=["foe"]),
            "foe": Part(
                Foe,
                fields={
                    "speed": Rule(min=0.1, max=9),
                    "mood": Rule(required=False),
                    "target": Rule(target="hero", nullable=False),
                    "cooldown": Rule(hidden=True),
                },
            ),
            "setup": Part(
                Setup,
                spawned=False,
                fields={
                    "seed": Rule(uint64=True),
                    "sky": Rule(choices=["day", "night"]),
                    "slot": Rule(unique=True),
                },
            ),
        },
        required=True,
        floats=Rule(min=-1000, max=1000),
        id_pattern="[a-z0-9-]{1,31}",
        kinds=[["at", "hero"], ["at", "foe"], ["setup"]],
    )
)


@STRICT.check
def no_foe_at_home(document):
    for record in document.having("foe"):
        if record.components["at"]["x"] == 0:
            raise worlds.Problem("it stands at home. Move it.", record, "at", "x")


def strict_tree():
    components = {
        "setup": {"setup": {"seed": "18446744073709551615", "sky": "day", "slot": 1}},
        "guard": {"at": {"x": 3, "y": 4}, "foe": {"health": 2, "speed": 0.1, "target": "hero"}},
        "hero": {"at": {"x": 0, "y": 0}, "hero": {}},
    }
    entities = [{"id": id, "name": id.title(), "components": c} for id, c in components.items()]
    return {"version": 1, "schema": "kit.v1", "entities": entities}


def text_of(tree):
    return json.dumps(tree, indent=2)


def hash_of(document, of=game):
    world = of.world()
    worlds.spawn(world, document)
    return world.hash()
