"""`chase`: 5,000 chasers follow a moving hero round a map of 256 by 256, and keep apart.

The peer is the same in numpy and scipy. Its arithmetic is ours, so both end at the same places.
"""

from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

import tickwork as tw
from tickwork.ops.bench.measure import Row, race, row

SIDE, CHASERS = 256, 5000
CELL, RADIUS, SPACING, SPEED = 16, 4, 12, 90
_CHECKED_TICKS = 120
_STEPS = np.array([(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)])
_LENGTHS = np.repeat([360_000.0, 509_116.0], 4)
_PUSH_UNIT, _SKIN = 2.0**28, 2.0**-11


class Chaser(tw.Component):
    pass


class Level(tw.State):
    walls: tw.Grid = tw.Grid(1, 1, False)


class Scene:
    """Blocks of wall in an open field, and three clear rows along which the hero runs."""

    def __init__(self, side: int = SIDE, chasers: int = CHASERS) -> None:
        random = np.random.default_rng(1)
        self.side, self.walls = side, np.zeros((side, side), bool)
        corners = random.integers(0, side, (side * side // 64, 2))
        for (x, y), (width, height) in zip(
            corners, random.integers(1, 7, corners.shape), strict=True
        ):
            self.walls[y : y + height, x : x + width] = True
        self.walls[side // 2 - 1 : side // 2 + 2] = False
        cells = random.choice(np.argwhere(~self.walls), chasers)
        self.ys, self.xs = ((cells + random.uniform(0.3, 0.7, cells.shape)) * CELL).T

    def hero(self, tick: int) -> tuple[float, float]:
        """In a new cell each tick, and back only after more fields than are remembered."""
        lap, column = divmod(tick, self.side)
        return (column + 0.5) * CELL, (self.side // 2 + lap % 3 - 0.5) * CELL


def in_tickwork(scene: Scene) -> tw.World:
    game = tw.Game("chase")

    @game.start
    def start(world: tw.World, level: Level) -> None:
        level.walls = tw.Grid.of(scene.walls)
        world.spawn_many(len(scene.xs), Chaser(), tw.Pos(scene.xs, scene.ys))

    @game.system
    def pursue(world: tw.World, level: Level, _: tw.Read[Chaser], pos: tw.Columns[tw.Pos]) -> None:
        paths = tw.Paths(level.walls, cell_size=CELL)
        to_x, to_y = paths.flow_to(scene.hero(world.tick)).directions(pos)
        push_x, push_y = tw.near.separation(pos, SPACING)
        moves = (to_x + push_x) * (SPEED * world.dt), (to_y + push_y) * (SPEED * world.dt)
        pos.x, pos.y = paths.slide_many(pos, moves, RADIUS)

    return game.world()


class InScipy:
    """All that depends only on the map is worked out here, outside the timing."""

    def __init__(self, scene: Scene) -> None:
        from scipy.sparse import csr_array

        self.scene, self.ticks = scene, count(1)
        self.xs, self.ys = scene.xs.astype(np.float32), scene.ys.astype(np.float32)
        self.walls, self.stride = np.pad(scene.walls, 1, constant_values=True), scene.side + 2
        self.offsets, is_open = _STEPS @ (1, self.stride), ~self.walls.ravel()
        shifted = [np.roll(is_open, -offset) for offset in self.offsets]
        shifted[4:] = [shifted[4 + n] & shifted[n] & shifted[(n + 1) % 4] for n in range(4)]
        allowed = np.stack(shifted, axis=1) & is_open[:, None]
        self.lengths = np.where(allowed, _LENGTHS, np.inf)
        cells, steps = allowed.nonzero()
        ends = cells.astype(np.int32), (cells + self.offsets[steps]).astype(np.int32)
        self.graph = csr_array((_LENGTHS[steps], ends), shape=(len(is_open), len(is_open)))

    def step(self) -> None:
        xs, ys = self.xs.astype(float), self.ys.astype(float)
        to_x, to_y = self._directions(xs, ys, *self.scene.hero(next(self.ticks)))
        push_x, push_y = self._pushes(xs, ys)
        xs = self._slid(self.walls, xs, ys, (to_x + push_x) * (SPEED * (1 / 60)))
        ys = self._slid(self.walls.T, ys, xs, (to_y + push_y) * (SPEED * (1 / 60)))
        self.xs, self.ys = xs.astype(np.float32), ys.astype(np.float32)

    def _directions(self, xs: np.ndarray, ys: np.ndarray, x: float, y: float) -> np.ndarray:
        from scipy.sparse.csgraph import dijkstra

        column, line = int(x / CELL), int(y / CELL)
        goal = (line + 1) * self.stride + column + 1
        costs = dijkstra(self.graph, indices=goal)
        columns, lines = (xs / CELL).astype(int), (ys / CELL).astype(int)
        cells = (lines + 1) * self.stride + columns + 1
        totals = costs[cells[:, None] + self.offsets] + self.lengths[cells]
        aims = np.outer(column - columns, _STEPS[:, 0]) + np.outer(line - lines, _STEPS[:, 1])
        aims *= np.repeat([99, 70], 4)
        best = np.where(totals == costs[cells, None], aims, -(2**62)).argmax(axis=1)
        to_x = np.where(cells == goal, x, (columns + _STEPS[best, 0] + 0.5) * CELL) - xs
        to_y = np.where(cells == goal, y, (lines + _STEPS[best, 1] + 0.5) * CELL) - ys
        lengths = np.sqrt(to_x * to_x + to_y * to_y)
        lengths[(lengths == 0) | (costs[cells] == np.inf)] = np.inf
        return np.array([to_x / lengths, to_y / lengths])

    @staticmethod
    def _pushes(xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
        from scipy.spatial import cKDTree

        tree = cKDTree(np.column_stack((xs, ys)), balanced_tree=False, compact_nodes=False)
        a, b = tree.query_pairs(SPACING, output_type="ndarray").T
        dx, dy = xs[a] - xs[b], ys[a] - ys[b]
        same = np.flatnonzero((dx == 0) & (dy == 0))
        mixed = a[same] * 40_503 + b[same] * 30_011
        dx[same], dy[same] = (mixed & 255) - 127.5, (mixed >> 8 & 255) - 127.5
        distances = np.sqrt(dx * dx + dy * dy)
        strengths = (1 / distances - 1 / SPACING) * _PUSH_UNIT
        strengths[same] = _PUSH_UNIT / distances[same]
        parts = np.trunc(dx * strengths), np.trunc(dy * strengths)
        x, y = (
            (np.bincount(a, p, len(xs)) - np.bincount(b, p, len(xs))) / _PUSH_UNIT for p in parts
        )
        shares = 1 / np.maximum(np.sqrt(x * x + y * y), 1)
        return np.array([x * shares, y * shares])

    @staticmethod
    def _slid(walls: np.ndarray, at: np.ndarray, side: np.ndarray, moves: np.ndarray) -> np.ndarray:
        """No chaser starts in a wall or moves as much as a cell, which saves it a loop."""
        reach, ahead, ends = RADIUS / CELL, np.copysign(RADIUS, moves), at + moves
        line = ((ends + ahead) / CELL + 1).astype(int)
        low, high = ((side / CELL + way * (reach - _SKIN) + 1).astype(int) for way in (-1, 1))
        is_stopped = (walls[low, line] | walls[high, line]) & (moves != 0)
        stops = (line - (moves > 0)) * CELL - ahead
        slid: np.ndarray = np.where(is_stopped, np.where((stops - at) * moves > 0, stops, at), ends)
        return slid


def sides(scene: Scene, ticks: int) -> tuple[Callable[[], object], Callable[[], object]]:
    """A step of each, after they have taken that many with the same outcome."""
    world, peer = in_tickwork(scene), InScipy(scene)
    for _ in range(ticks):
        world.step()
        peer.step()
    (pos,) = world.query(tw.Pos)
    assert np.array_equal(pos.x, peer.xs) and np.array_equal(pos.y, peer.ys), "the sides differ"
    return world.step, peer.step


def chase() -> Iterator[Row]:
    ours_ms, peer_ms = race(*sides(Scene(), _CHECKED_TICKS))
    yield row("chase", ours_ms, "scipy", peer_ms, speedup=2)
