"""Running commands in this process, on files made for them, so that start-up hides no growth."""

import json
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from io import BytesIO, StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from tickwork.ops.bench.scaling.sweep import Work
from tickwork.ops.cli import main

Files = Mapping[str, str | bytes]
RUN = "run . --profile server --unpaced"

_GAME = """
import numpy as np
import tickwork as tw

game = tw.Game("scaling")

class Unit(tw.Component):
    health: int = 10
    title: str = ""
    target: tw.Entity | None = None

class Score(tw.State):
    points: int = 0

@game.start
def begin(world: tw.World):
    at = np.arange({units}, dtype=float)
    world.spawn_many({units}, Unit(title="grunt"), tw.Pos(at, at))

@game.system
def drift(positions: tw.Columns[tw.Pos], score: Score):
    score.points += 1
    positions.x += 1
"""
_KIND = """
class Kind{n}(tw.Component):
    value: int = {n}

@game.start
def make{n}(world: tw.World):
    world.spawn(Kind{n}())

@game.system
def count{n}(kinds: tw.Columns[Kind{n}]):
    kinds.value += 1
"""
_RULED = 'import tickwork as tw\ngame = tw.Game("scaling")\n'
_RULES = "stat Might = 2\npool Health max 10 damage\narchetype Fighter {}\n"
_ABILITY = """
ability Blow{n} {{ target actor Fighter; do {{ deal Might to target; apply Sore{n} to target }} }}
effect Sore{n} {{ lasts 5; every 2 {{ deal 1 to holder }} }}
archetype Kind{n} from Fighter {{ Might = {n}; grants Blow{n} }}
"""
_PLAY = 'play "{n}" {{\n  let ann = create Fighter\n  wait 2\n  expect ann.Might == 2\n}}\n'


def game_of(units: int = 10, more: str = "") -> dict[str, str | bytes]:
    return {"main.py": _GAME.format(units=units) + more}


def png(side: int, shade: int = 0) -> bytes:
    Image.new("RGBA", (side, side), (shade % 256, shade // 256, 0, 255)).save(
        file := BytesIO(), "png"
    )
    return file.getvalue()


def kinds(size: int) -> str:
    """So many components, each with an entity and a system."""
    return "".join(_KIND.format(n=n) for n in range(size))


def pictures(size: int) -> dict[str, bytes]:
    return {f"images/tile{n}.png": png(4, n) for n in range(size)}


def ruled(size: int) -> dict[str, str]:
    rules = _RULES + "".join(_ABILITY.format(n=n) for n in range(size))
    return {"main.py": _RULED, "rules/all.rules": rules}


def plays(size: int) -> dict[str, str]:
    return {"plays/all.play": "".join(_PLAY.format(n=n) for n in range(size))}


def level(size: int, count: int = 1) -> dict[str, str]:
    """Each entity refers to the next."""
    entities = [
        {"id": f"u{n}", "name": "Unit", "components": {"Unit": {"target": f"u{(n + 1) % size}"}}}
        for n in range(size)
    ]
    text = json.dumps({"version": 1, "entities": entities})
    return {f"levels/room{n}.world.json": text for n in range(count)}


def command(line: str, status: int = 0) -> None:
    with redirect_stdout(said := StringIO()), redirect_stderr(said):
        ended = main(line.split())
    assert ended == status, f"tickwork {line}: {said.getvalue()[-1000:]}"


@contextmanager
def among(files: Files) -> Iterator[None]:
    with TemporaryDirectory() as folder, chdir(folder):
        for name, data in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
        yield


def timed(files: Files, *lines: str, status: int = 0) -> Iterator[Work]:
    """The last line is the work, and ends with that status. Any others prepare for it."""
    with among(files):
        for line in lines[:-1]:
            command(line)
        yield partial(command, lines[-1], status)
