"""`valley`: whole frames of the sample, from its five viewpoints and then on the autopilot's walk.

If TICKWORK_BENCH_PICTURES names a folder, a picture of each is left there.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import tickwork as tw
from tickwork.ops.bench.measure import LimitRow
from tickwork.ops.bench.watching import Watch, watched
from tickwork.services.render.gpu import open_gpu

VIEWPOINTS = "lake", "forest", "overlook", "meadow", "camp"
_FRAME_MS_MAX, _CPU_MS_MAX, _DRAWS_MAX = 1000 / 60, 3, 150


def valley() -> Iterator[LimitRow]:
    """The limits on time are for a real GPU. A software adapter draws a smaller picture."""
    is_real = not open_gpu().is_software
    size, quality = ((1920, 1080), "high") if is_real else ((320, 180), "low")
    options = {"rasterises": True, "size": size, "quality": quality}
    with watched(tw.load("valley"), False, **options) as play:
        for name in VIEWPOINTS:
            visit = tw.orders.Call("Visit", {"viewpoint": name})
            play.run.session.inbox.give([visit], lambda outcomes: None)
            yield from _rows(name, play, is_real)
    with watched(tw.load("valley"), True, **options) as play:
        yield from _rows("walk", play, is_real)


def _rows(name: str, play: Watch, is_real: bool) -> Iterator[LimitRow]:
    frames = 100 if is_real else 2
    play(frames)
    costs = [play(frames) for _ in range(5 if is_real else 1)]
    if folder := os.environ.get("TICKWORK_BENCH_PICTURES"):
        Path(folder).mkdir(parents=True, exist_ok=True)
        play.photograph(Path(folder, f"valley-{name}.png"))
    wall_ms = median(cost.wall for cost in costs)
    cpu_ms = median(cost.drawing_cpu for cost in costs)
    passes = {
        each: round(median(cost.last.passes_ms.get(each, 0) for cost in costs), 2)
        for each in costs[-1].last.passes_ms
    }
    yield LimitRow.of(f"valley-{name}", wall_ms, _FRAME_MS_MAX * is_real, parts=passes)
    if is_real:  # or else the CPU rasterises too
        yield LimitRow.of(f"valley-{name}-cpu", cpu_ms, _CPU_MS_MAX)
    draws = max(cost.last.draws for cost in costs)
    yield LimitRow.of(f"valley-{name}-draws", draws, _DRAWS_MAX, "draws")
