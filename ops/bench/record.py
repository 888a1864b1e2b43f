"""`record`: what a recording adds to a tick that is hashed anyway."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

from tickwork.hosts.supervision.plan import Settings
from tickwork.hosts.ticking.embedded import embedded
from tickwork.launch.profile import Profile
from tickwork.ops.bench.measure import Row, row

DRIFT = str(Path(__file__).with_name("drift.py"))
_ROUNDS, _ROUND_TICKS = 200, 200


def record() -> Iterator[Row]:
    """The mean, not the median, so that the keyframes count."""
    with (
        tempfile.TemporaryDirectory() as folder,
        embedded(Settings(game=DRIFT, record=f"{folder}/drift.twrec"), Profile()) as recorded,
        embedded(Settings(game=DRIFT), Profile()) as plain,
    ):
        world = plain.session.simulation.world
        recorded_s = plain_s = 0.0
        for _ in range(_ROUNDS):
            started = perf_counter()
            for _ in range(_ROUND_TICKS):
                recorded.live.tick()
            between = perf_counter()
            for _ in range(_ROUND_TICKS):
                plain.live.tick()
                world.hash()
            recorded_s += between - started
            plain_s += perf_counter() - between
    to_ms = 1000 / (_ROUNDS * _ROUND_TICKS)
    yield row("record", recorded_s * to_ms, "tickwork", plain_s * to_ms, speedup=round(1 / 1.1, 3))
