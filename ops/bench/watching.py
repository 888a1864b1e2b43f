"""Timing a game's frames, from the kernel's step to the `Viewer` in another process."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import tickwork as tw
from tickwork.hosts.embedded import Embedded, embedded
from tickwork.hosts.plan import Settings
from tickwork.launch.profile import Profile, ServiceSpec

WARM_UP_FRAMES = 3


class Cost(NamedTuple):
    """In milliseconds a frame. The CPU's is that of the kernel and the renderer together."""

    wall: float
    cpu: float


def _play(run: Embedded, clock: Path, frames: int) -> Cost:
    """No frame is skipped: the kernel waits while the renderer has no room for another."""
    hub = run.session.hub
    (viewer,) = hub.watchers

    def wait(unseen_max: int) -> None:
        while len(viewer.unseen) > unseen_max:
            hub.pump(100)

    def read_clock() -> float:
        run.live.set_paused(True)
        run.session.publisher.send_frame(viewer, always=True)
        wait(0)
        run.live.set_paused(False)
        return float(clock.read_text()) + time.process_time()

    cpu_s, wall_s = read_clock(), time.perf_counter()
    for _ in range(frames):
        wait(1)
        run.live.tick()
    cpu_s, wall_s = read_clock() - cpu_s, time.perf_counter() - wall_s
    return Cost(1000 * wall_s / frames, 1000 * cpu_s / frames)


@contextmanager
def watched(game: tw.Game, **options: Any) -> Iterator[Callable[[int], Cost]]:
    """Gives a function that plays so many frames. The options are the viewer's."""
    with TemporaryDirectory() as folder:
        clock, handler = Path(folder, "clock"), f"{__package__}.viewer:Viewer"
        options["clock"] = str(clock)
        spec = ServiceSpec(kind="follower", handler=handler, options=options, silence_s=60)
        with embedded(Settings(paced=False), Profile(services={"render": spec}), game) as run:
            _play(run, clock, WARM_UP_FRAMES)
            yield partial(_play, run, clock)
