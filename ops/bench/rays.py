"""`rays`: the nearest hit of one ray and of 10,000, beside Box2D v3's."""

from collections.abc import Iterator

import numpy as np

import tickwork as tw
from tickwork.ops.bench import rigid_scenes
from tickwork.ops.bench.measure import Row, race, row

_PEER = "pyb2d3"
_RAY_COUNT = 10_000


def _rows(
    name: str, scene: rigid_scenes.Scene, starts: np.ndarray, ends: np.ndarray
) -> Iterator[Row]:
    import pyb2d3

    peer_filter = pyb2d3.QueryFilter()
    world, peer = rigid_scenes.in_tickwork(scene)[0], rigid_scenes.in_box2d(scene)[0]
    ours = [(tuple(a), tuple(b)) for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]
    theirs = [(a, (b[0] - a[0], b[1] - a[1])) for a, b in ours]

    def cast_theirs() -> object:
        return [peer.cast_ray_closest(a, move, peer_filter).fraction for a, move in theirs]

    ours_ms, peer_ms = race(lambda: [tw.physics.raycast(world, *ray) for ray in ours], cast_theirs)
    yield row(f"rays-{name}-1", ours_ms / _RAY_COUNT, _PEER, peer_ms / _RAY_COUNT)
    ours_ms, peer_ms = race(lambda: tw.physics.raycast_many(world, starts, ends), cast_theirs)
    yield row(f"rays-{name}-{_RAY_COUNT}", ours_ms, _PEER, peer_ms)


def rays() -> Iterator[Row]:
    random = np.random.default_rng(3)
    starts, ends = random.uniform((-25, 0), (25, 60), (2, _RAY_COUNT, 2))
    yield from _rows("mixed", rigid_scenes.mixed(), starts, ends)
    # From the sky to under the ground, thousands of tiles away.
    starts = random.uniform((0, 30), (20_000, 60), (_RAY_COUNT, 2))
    ends = random.uniform((0, -5), (20_000, 0), (_RAY_COUNT, 2))
    yield from _rows("tiles", rigid_scenes.tiles(), starts, ends)
