"""`endless`: one unbroken run of the sample `shooter`, a million ticks long."""

import os
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

import tickwork as tw
from tickwork.ops.bench.measure import MemoryRow
from tickwork.ops.bench.memory import MILLION, memory_row, resident_mb

# The journal keeps 16,384 events, which this game takes about 54,000 ticks to emit.
_WARM_TICKS = 70_000
_SAMPLE_TICKS, _LINE_TICKS = 500, 50_000
_GROWTH_MB_MAX = 2.0
# By then, all that was made before a boss held the scroll has gone by.
_SETTLED_PIXELS = 5000


class Sample(NamedTuple):
    entities: int
    snapshot_bytes: int
    # How far any obstacle is from where its frame put it.
    stray_pixels: float


class EndlessRun:
    """The autopilot plays, and never runs out of ships."""

    def __init__(self, game: tw.Game) -> None:
        self.game, self.world = game, game.world(seed=1)
        self.world.step([tw.scenes.Switch("play", {"course": "endless"})])
        self.run: Any = game.type_named("Run")
        self.world[self.run].spares = MILLION
        self._held_at = -_SETTLED_PIXELS

    def play(self, ticks: int) -> Sample:
        for _ in range(ticks):
            # The autopilot moves the stick on every sixth tick, so it is asked only then.
            self.world.step([] if self.world.tick % 6 else self.game.autopilot_orders(self.world))
        return Sample(self.world.count(tw.Pos), self.world.snapshot().size_bytes, self._stray())

    def generator(self) -> Any:
        return self.world[self.run].generator[tw.WorldGen]

    def _stray(self) -> float:
        """Frames put obstacles on whole pixels of the world."""
        generator = self.generator()
        scroll = generator.scroll
        if generator.speed == 0:
            self._held_at = scroll
        if scroll < self._held_at + _SETTLED_PIXELS:
            return 0
        kind: Any = self.game.type_named("Thing")
        (thing,) = self.world.query(kind)
        lefts = (thing.x - thing.half_width + scroll)[np.isin(thing.kind, ["static", "hazard"])]
        return float(abs(lefts - np.round(lefts)).max(initial=0))


def endless() -> Iterator[MemoryRow]:
    run, sizes = EndlessRun(tw.load("shooter")), []
    run.play(_WARM_TICKS)
    sizes.append(resident_mb(os.getpid()))
    for _ in range(MILLION // _LINE_TICKS):
        started = time.process_time()
        samples = [run.play(_SAMPLE_TICKS) for _ in range(_LINE_TICKS // _SAMPLE_TICKS)]
        tick_ms = (time.process_time() - started) * 1000 / _LINE_TICKS
        sizes.append(resident_mb(os.getpid()))
        entities, snapshot_bytes, stray = map(max, zip(*samples, strict=True))
        print(
            f"tick {run.world.tick:,}: {run.generator().frames:,} frames, {sizes[-1]:.1f} MB, "
            f"{tick_ms:.2f} ms a tick; at most {entities} entities, a snapshot of "
            f"{snapshot_bytes:,} bytes and {stray:.1e} pixels astray",
            flush=True,
        )
    yield memory_row("endless", max(sizes) - sizes[0], _GROWTH_MB_MAX)
