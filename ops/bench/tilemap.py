"""`map`: a camera that scrolls over a map of a million tiles, against pygame-ce."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from io import BytesIO
from statistics import median
from xml.etree import ElementTree

import numpy as np
from PIL import Image

import tickwork as tw
from tickwork.content.files import Content
from tickwork.kernel.systems.extraction import Feed
from tickwork.messages.notices import Notices
from tickwork.messages.protocol import Frame
from tickwork.ops.bench.measure import Row, row
from tickwork.ops.view import Files
from tickwork.services.render.gpu import open_gpu
from tickwork.services.render.painter import Painter, subscription
from tickwork.services.render.playback import Playback
from tickwork.services.render.target import Offscreen

_CELLS, _TILE, _TILES_A_SIDE = 1000, 16, 16
_SIZE = 1280, 720
# Pixels a tick.
_SPEED = 7, 5
_ROUNDS, _FRAMES = 5, 60
_MAP = """<map orientation="orthogonal" width="{0}" height="{0}" tilewidth="{1}" tileheight="{1}">
<tileset firstgid="1" name="t" tilewidth="{1}" tileheight="{1}">
<image source="tiles.png" width="{2}" height="{2}"/></tileset>
<layer width="{0}" height="{0}"><data encoding="csv">{3}</data></layer></map>"""


def files() -> dict[str, bytes]:
    random, side = np.random.default_rng(0), _TILE * _TILES_A_SIDE
    Image.fromarray(random.integers(0, 256, (side, side, 3), np.uint8)).save(
        png := BytesIO(), "PNG"
    )
    cells = random.integers(1, _TILES_A_SIDE**2 + 1, _CELLS**2).tolist()
    text = _MAP.format(_CELLS, _TILE, side, ",".join(str(cell) for cell in cells))
    return {"maps/big.tmx": text.encode(), "maps/tiles.png": png.getvalue()}


class _Ours:
    def __init__(self, given: dict[str, bytes]) -> None:
        game = tw.Game("bench", _SIZE)
        game.content = Content(None, given)

        @game.start
        def start(world: tw.World) -> None:
            world.spawn(tw.Pos(), tw.TileMap("big"))
            self._camera = world.spawn(tw.Pos(_SIZE[0] / 2, _SIZE[1] / 2), tw.Camera())

        @game.system
        def scroll(world: tw.World) -> None:
            pos = self._camera[tw.Pos]
            pos.x, pos.y = pos.x + _SPEED[0], pos.y + _SPEED[1]

        self._info, self._host, self._world = game.info(), Files(game.content), game.world()
        self._feed = Feed(self._world, "render", subscription(self._info))
        self._gpu, self._playback = open_gpu(), Playback(paced=False)
        self._target = Offscreen(self._gpu, _SIZE)
        self._playback.push(Frame(self._feed.changes()), 0)

    def load(self) -> None:
        self._painter = Painter(self._gpu, self._info, self._host, Notices())
        self._painter.paint_whole(self._playback.newest, self._target.texture)

    def frame(self) -> None:
        self._world.step()
        self._playback.push(Frame(self._feed.changes(), tick=self._world.tick), 0)
        self._painter.paint(self._playback.newest, self._target.texture)

    def rest(self) -> None:
        while self._gpu.is_busy():
            time.sleep(0.001)

    def close(self) -> None:
        self._target.close()


class _Pygame:
    def __init__(self, given: dict[str, bytes]) -> None:
        os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
        import pygame

        self._given, self._open, self._screen = given, pygame.image.load, pygame.Surface(_SIZE)
        self._x = self._y = 0

    def load(self) -> None:
        text = ElementTree.fromstring(self._given["maps/big.tmx"]).findtext("layer/data", "")
        cells = [int(cell) for cell in text.split(",")]
        self._rows = [cells[first : first + _CELLS] for first in range(0, len(cells), _CELLS)]
        image = self._open(BytesIO(self._given["maps/tiles.png"])).convert(self._screen)
        corners = range(0, _TILE * _TILES_A_SIDE, _TILE)
        self._tiles = [
            image.subsurface(x, y, _TILE, _TILE).copy() for y in corners for x in corners
        ]
        self.frame()

    def frame(self) -> None:
        x, y = self._x, self._y = self._x + _SPEED[0], self._y + _SPEED[1]
        columns = range(x // _TILE, (x + _SIZE[0]) // _TILE + 1)
        tiles, rows = self._tiles, self._rows
        self._screen.fblits(
            [
                (tiles[rows[down][across] - 1], (across * _TILE - x, down * _TILE - y))
                for down in range(y // _TILE, (y + _SIZE[1]) // _TILE + 1)
                for across in columns
            ]
        )

    def rest(self) -> None:
        """It has drawn by the time that it returns."""


def _ms(
    side: _Ours | _Pygame, work: Callable[[], None], count: int, clock: Callable[[], float]
) -> float:
    total_s = 0.0
    for _ in range(count):
        started_s = clock()
        work()
        total_s += clock() - started_s
        side.rest()
    return 1000 * total_s / count


def map() -> Iterator[Row]:
    """A frame is this thread's CPU time, from step to submit. For pygame that includes the pixels.

    A load is the time on the clock from the file's bytes to the first whole picture.
    """
    given = files()
    with closing(_Ours(given)) as ours:
        sides = ours, _Pygame(given)
        loads, frames = [], []
        for _ in range(_ROUNDS):
            loads.append([_ms(side, side.load, 1, time.perf_counter) for side in sides])
            frames.append([_ms(side, side.frame, _FRAMES, time.thread_time) for side in sides])
    for name, rounds in (("map", frames), ("map-load", loads)):
        ours_ms, peer_ms = (median(times) for times in zip(*rounds, strict=True))
        yield row(name, ours_ms, "pygame", peer_ms)
