"""Little games with a sheet, made in memory."""

import io
import json

from PIL import Image

import tickwork as tw
from tickwork.content.files import Content
from tickwork.hosts.authoring.loading import load_content

RULES = """
import tickwork as tw

class Stats(tw.Component):
    level: float = 0.0
    count: tw.u8 = 0
    pair: tuple[float, float] = (0.0, 0.0)
    label: str = ""

game = tw.Game("zoo")
"""


def tag(name, first, last, direction="forward", **more):
    return {"name": name, "from": first, "to": last, "direction": direction, **more}


def sheet(name="hero", tags=(), durations=(100,) * 4):
    image = io.BytesIO()
    Image.new("RGBA", (len(durations), 1), "white").save(image, "png")
    frames = [{"frame": {"x": x, "w": 1, "h": 1}, "duration": ms} for x, ms in enumerate(durations)]
    text = json.dumps({"frames": frames, "meta": {"frameTags": list(tags)}})
    return {f"sheets/{name}.json": text.encode(), f"sheets/{name}.png": image.getvalue()}


HERO = sheet(tags=[tag("run", 0, 3), tag("idle", 0, 1), tag("die", 2, 3, repeat="1")])


def make_game(toml="", python="", files=HERO):
    sources = {"main.py": (RULES + python).encode(), "animations/all.toml": toml.encode()}
    return load_content(Content(None, files | sources), "main.py")


def stage(toml="", python="", files=HERO):
    """A world, and a sprite in it."""
    game = make_game(toml, python, files)
    world = game.world()
    return world, world.spawn(tw.Pos(10, 20), tw.Sprite("hero"), game.types["Stats"]())


def watch(world, ticks, look=lambda: None):
    """What `look` gives after each tick."""
    return [(world.step(), look())[1] for _ in range(ticks)]


def frames(world, entity, ticks):
    return "".join(watch(world, ticks, lambda: entity[tw.Sprite].image.partition("#")[2]))


def heard(world, ticks):
    return [(event.tick, event.name) for _ in range(ticks) for event in world.step().events]
