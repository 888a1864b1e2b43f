"""A game of one Lua scene, for the cases whose names begin with `lua`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import tickwork as tw
from tickwork.ops.bench.scaling.sweep import Work

_MANIFEST = """name = "scaling"
scene = "main"
[components.Unit]
health = 10
title = ""
[components.Burning]
ticks = 5
"""
# `side` grows with the crowd, so that each unit has as many neighbours at any size.
CROWD = """
state.units = {}
for i = 1, N do
  state.units[i] = world:spawn{Unit = {}, Pos = {x = math.random(side), y = math.random(side)}}
end
"""
_PARAMETERS = {"on_event": "name, data", "on_timer": "name, data", "on_contact": "a, b, kind"}


@contextmanager
def playing(
    size: int, top: str = "", toml: str = "", files: dict[str, str] | None = None, **callbacks: str
) -> Iterator[tw.Playtest]:
    """After its first tick. In the scene `N` is the size, and each keyword is a callback's body."""
    scene = f"local main, N, side = {{}}, {size}, {round(20 * size**0.5)} {top}\n"
    for name, body in callbacks.items():
        scene += f"function main.{name}({_PARAMETERS.get(name, 'entry')}) {body} end\n"
    texts = {"game.toml": _MANIFEST + toml, "scenes/main.lua": f"{scene}return main"}
    with TemporaryDirectory() as folder:
        for name, text in (texts | (files or {})).items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text)
        play = tw.Playtest(folder)
        play.step()
        yield play


def ticks(
    size: int, update: str, files: dict[str, str] | None = None, counts: bool = False, **parts: str
) -> Iterator[Work]:
    """The work is a tick. With `counts`, the script must have set `game.done`."""
    with playing(size, files=files, update=update, **parts) as play:
        yield play.step
        assert not counts or play["game"].get("done"), "the script's work did not happen"


def drawings(
    size: int, render: str, files: dict[str, str] | None = None, **parts: str
) -> Iterator[Work]:
    """The work is a tick and its drawing."""
    with playing(size, files=files, render=render, **parts) as play:
        yield lambda: (play.step(), play.shapes())
        assert play.shapes(), "nothing was drawn"
