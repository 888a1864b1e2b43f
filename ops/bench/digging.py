"""A grid of 1,000 by 1,000 cells that is dug, collided with and drawn."""

from collections.abc import Callable, Iterator
from statistics import mean, median
from time import process_time

import numpy as np

import tickwork as tw
from tickwork.kernel.systems.extraction import Feed
from tickwork.messages.codec import Codec
from tickwork.messages.protocol import Frame, Subscription
from tickwork.ops.bench.measure import LimitRow

SIDE, TICKS, EDITS = 1000, 600, 3
LEGEND = {kind: tw.Tile(color=(40 * kind, 90, 60), solid=True) for kind in range(1, 6)}


class Underground(tw.State):
    cells: tw.TileGrid | None = None


def caves() -> np.ndarray:
    """Five kinds of rock, mixed at random, around winding tunnels."""
    y, x = np.mgrid[:SIDE, :SIDE]
    hollow = np.sin(x / 9 + 2 * np.sin(y / 23)) * np.sin(y / 7 + 2 * np.sin(x / 31)) > 0.45
    rock = np.random.default_rng(1).integers(1, 6, (SIDE, SIDE))
    return np.where(hollow | (y < 100), 0, rock)


def nearby(world: tw.World, cells: tw.TileGrid) -> None:
    for _ in range(EDITS):
        x, y = 100 + world.tick // 4 + world.random.randint(0, 8), world.random.randint(100, 120)
        cells[x, y] = 0 if cells[x, y] else 1


def anywhere(world: tw.World, cells: tw.TileGrid) -> None:
    for _ in range(EDITS):
        cell = world.random.randint(0, SIDE - 1), world.random.randint(100, SIDE - 1)
        cells[cell] = 0 if cells[cell] else 1


def through_array(world: tw.World, cells: tw.TileGrid) -> None:
    cells.array[100:103, 100 + world.tick] = 0


def untouched(world: tw.World, cells: tw.TileGrid) -> None:
    pass


def measure(edit: Callable[[tw.World, tw.TileGrid], None]) -> LimitRow:
    game = tw.Game("digging")
    game.physics()

    @game.system(phase="intent")
    def dig(world: tw.World, ground: Underground) -> None:
        assert ground.cells
        edit(world, ground.cells)

    @game.draw
    def hud(screen: tw.Screen, world: tw.World) -> None:
        screen.text(world.tick, (0, 0))

    world, cells, codec = game.world(), caves(), Codec(Frame)
    feed, began = Feed(world, "render", Subscription(grids=True)), process_time()
    world[Underground].cells = tw.TileGrid.of(cells, LEGEND)
    for number in range(20):
        shape = tw.Collider.circle(7)
        world.spawn(tw.Pos(1600 + 40 * number, 1560), shape, tw.Body(can_sleep=False))
    world.step()
    feed.changes()
    first_s, steps_s, times_s, sizes = process_time() - began, [], [], []
    for _ in range(TICKS):
        began = process_time()
        world.step()
        steps_s.append(process_time() - began)
        world.hash()
        game.screen(world)
        sizes.append(len(codec.encode(Frame(feed.changes()))[0]))
        times_s.append(process_time() - began)
    parts = {
        "with a hash, a draw pass and a frame": round(median(times_s) * 1e3, 2),
        "the worst of those": round(max(times_s) * 1e3, 2),
        "bytes a frame": round(mean(sizes)),
        "first tick": round(first_s * 1e3),
    }
    name = f"digging-{edit.__name__}".replace("_", "-")
    return LimitRow(name, round(median(steps_s) * 1e3, 3), parts=parts)


def digging() -> Iterator[LimitRow]:
    return map(measure, (untouched, nearby, anywhere, through_array))
