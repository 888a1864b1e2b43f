"""Commands for which two things grow together, as they do in a large game."""

import json
from collections.abc import Iterator

from tickwork.ops.bench.scaling.commanding import (
    RUN,
    game_of,
    kinds,
    level,
    pictures,
    plays,
    ruled,
    timed,
)
from tickwork.ops.bench.scaling.sweep import Work, case


@case(1)
def plays_and_rules(size: int) -> Iterator[Work]:
    yield from timed(ruled(2 * size) | plays(size), "play .")


@case(1)
def worlds_and_systems(size: int) -> Iterator[Work]:
    yield from timed(game_of(more=kinds(size)), f"batch . --workers 0 --seeds {size} --ticks 2")


@case(2)
def worlds_and_images(size: int) -> Iterator[Work]:
    yield from timed(
        game_of() | pictures(10 * size), f"batch . --workers 0 --seeds {size} --ticks 2"
    )


@case(2)
def levels_and_systems(size: int) -> Iterator[Work]:
    yield from timed(game_of(more=kinds(size)) | level(10, size), "check .")


@case(2)
def formats_and_systems(size: int) -> Iterator[Work]:
    yield from timed(game_of(more=kinds(size)) | level(10, size), "world format levels")


@case(2)
def prefabs_and_systems(size: int) -> Iterator[Work]:
    prefabs = {f"prefabs/kind{n}.toml": f"[Kind{n}]\nvalue = 1\n" for n in range(size)}
    yield from timed(game_of(more=kinds(size)) | prefabs, f"{RUN} --ticks 1")


@case(10)
def prefabs_and_images(size: int) -> Iterator[Work]:
    prefabs = {f"prefabs/kind{n}.toml": f'[Sprite]\nimage = "tile{n}"\n' for n in range(size)}
    yield from timed(game_of() | pictures(size) | prefabs, "check .")


@case(10)
def missing_images(size: int) -> Iterator[Work]:
    """As after a folder is renamed."""
    prefabs = {f"prefabs/kind{n}.toml": f'[Sprite]\nimage = "tyle{n}"\n' for n in range(size)}
    yield from timed(game_of() | pictures(size) | prefabs, "check .", status=2)


@case(30)
def broken_references(size: int) -> Iterator[Work]:
    entities = [
        {"id": f"unit-{n}", "name": "Unit", "components": {"Unit": {"target": f"gone-{n}"}}}
        for n in range(size)
    ]
    text = json.dumps({"version": 1, "entities": entities})
    yield from timed(game_of() | {"levels/a.world.json": text}, "check .", status=2)


@case(5)
def misspelt_rules(size: int) -> Iterator[Work]:
    files = ruled(size)
    files["rules/all.rules"] = files["rules/all.rules"].replace("apply Sore", "apply Sour")
    yield from timed(files, "check .", status=2)
