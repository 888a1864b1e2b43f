"""Commands on a game with many files, or with long ones."""

from collections.abc import Iterator
from functools import partial
from math import isqrt

import numpy as np

from tickwork.ops.bench.scaling.commanding import (
    RUN,
    Files,
    among,
    command,
    game_of,
    level,
    pictures,
    plays,
    png,
    ruled,
    timed,
)
from tickwork.ops.bench.scaling.sweep import Work, case

_MANIFEST = 'name = "scaling"\nscene = "main"\n'
_SCENE = "local scene = {}\nfunction scene.update() end\nreturn scene\n"
_DOUBLING = """
extern "C" __global__ void twice(float* a) { a[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }
"""


def _scripted(size: int) -> Files:
    scenes = {f"scenes/room{n}.lua": _SCENE for n in range(size)}
    parts = "".join(f"[components.Part{n}]\nvalue = 0\n" for n in range(size))
    return {"game.toml": _MANIFEST + parts, "scenes/main.lua": _SCENE} | scenes


def _mapped(cells: int, objects: int = 0) -> Files:
    side = isqrt(cells)
    tiles = ",".join(str(1 + n * n % 4) for n in range(side * side))
    things = "".join(f'<object id="{n + 1}" name="a{n}" x="{n}" y="1"/>' for n in range(objects))
    square, tile = f'width="{side}" height="{side}"', 'tilewidth="2" tileheight="2"'
    text = f"""<map orientation="orthogonal" {square} {tile}>
      <tileset firstgid="1" name="tiles" {tile} tilecount="4" columns="2">
        <image source="../images/tiles.png" width="4" height="4"/></tileset>
      <layer id="1" name="ground" {square}><data encoding="csv">{tiles}</data></layer>
      <objectgroup id="2" name="things">{things}</objectgroup></map>"""
    return game_of() | {"maps/land.tmx": text, "images/tiles.png": png(4)}


@case(30)
def run_images(size: int) -> Iterator[Work]:
    yield from timed(game_of() | pictures(size), f"{RUN} --ticks 1")


@case(30)
def record_images(size: int) -> Iterator[Work]:
    yield from timed(game_of() | pictures(size), f"{RUN} --ticks 1 --record a.twrec")


@case(30)
def check_images(size: int) -> Iterator[Work]:
    yield from timed(game_of() | pictures(size), "check .")


@case(30)
def pack(size: int) -> Iterator[Work]:
    yield from timed(game_of() | pictures(size), "pack . --out a.twpack")


@case(300)
def pack_music(size: int) -> Iterator[Work]:
    """So many kilobytes that are already compressed."""
    music = {"sounds/theme.ogg": np.random.default_rng(1).bytes(1000 * size)}
    yield from timed(game_of() | music, "pack . --out a.twpack")


@case(3)
def check_scripts(size: int) -> Iterator[Work]:
    yield from timed(_scripted(size), "check .")


@case(3)
def annotate(size: int) -> Iterator[Work]:
    yield from timed(_scripted(size), "annotate .")


@case(10)
def check_prefabs(size: int) -> Iterator[Work]:
    prefabs = {f"prefabs/kind{n}.toml": f"[Unit]\nhealth = {n}\n" for n in range(size)}
    yield from timed(game_of() | prefabs, "check .")


@case(10_000)
def check_map(size: int) -> Iterator[Work]:
    yield from timed(_mapped(size, size // 100), "check .")


@case(3)
def check_rules(size: int) -> Iterator[Work]:
    yield from timed(ruled(size), "check .")


@case(3)
def check_levels(size: int) -> Iterator[Work]:
    yield from timed(game_of() | level(10, size), "check .")


@case(2)
def play(size: int) -> Iterator[Work]:
    yield from timed(ruled(0) | plays(size), "play .")


@case(100)
def world_format(size: int) -> Iterator[Work]:
    yield from timed(game_of() | level(size), "world format levels")


@case(3)
def world_format_many(size: int) -> Iterator[Work]:
    yield from timed(game_of() | level(10, size), "world format levels")


@case(100)
def world_migrate(size: int) -> Iterator[Work]:
    yield from timed(
        game_of() | level(size), "world migrate levels/room0.world.json --out b.world.json"
    )


@case(1000)
def view_map(size: int) -> Iterator[Work]:
    yield from timed(_mapped(size), "view maps/land.tmx --screenshot a.png")


@case(100)
def kernel_run(size: int) -> Iterator[Work]:
    with among({"twice.cu": _DOUBLING}):
        np.savez("a.npz", a=np.ones(256 * size, np.float32))
        flags = f"--grid {size} --block 256 --args a.npz --out b.npz"
        yield partial(command, f"kernel run twice.cu {flags}")
        assert (np.load("b.npz")["a"] == 2).all()
