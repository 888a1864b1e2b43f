"""Timing a game's frames, from the kernel's step to the `Viewer` in another process."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec

import tickwork as tw
from tickwork.hosts.supervision.plan import Settings
from tickwork.hosts.ticking.embedded import Embedded, embedded
from tickwork.launch.profile import Profile, ServiceSpec
from tickwork.ops.bench.viewer import Report

WARM_UP_FRAMES = 3
# A software adapter takes long over its first picture.
_PATIENCE: dict[str, Any] = {"silence_s": 120, "answer_s": 120}


class Cost(NamedTuple):
    """In milliseconds a frame. The CPU's is that of the kernel and the renderer together."""

    wall: float
    cpu: float
    # The renderer's alone, less its waiting for the GPU.
    drawing_cpu: float
    last: Report


class Watch:
    def __init__(self, run: Embedded, report: Path) -> None:
        self.run, self._report, self._hub = run, report, run.session.hub
        (self._viewer,) = self._hub.watchers

    def __call__(self, frames: int) -> Cost:
        """No frame is skipped: the kernel waits while the renderer has no room for another."""
        first = self._settle()
        own_s, wall_s = time.process_time(), time.perf_counter()
        for _ in range(frames):
            self._wait(1)
            self.run.live.tick()
        last = self._settle()
        own_s, wall_s = time.process_time() - own_s, time.perf_counter() - wall_s
        its_s, waiting_s = last.cpu_s - first.cpu_s, last.waiting_cpu_s - first.waiting_cpu_s
        spans_s = wall_s, own_s + its_s, its_s - waiting_s
        wall, cpu, drawing_cpu = (1000 * span_s / frames for span_s in spans_s)
        return Cost(wall, cpu, drawing_cpu, last)

    def photograph(self, path: Path) -> None:
        self._hub.windows.photograph(str(path.resolve()))
        self._settle()

    def _wait(self, unseen_max: int) -> None:
        while len(self._viewer.unseen) > unseen_max:
            self._hub.pump(100)

    def _settle(self) -> Report:
        self.run.live.set_paused(True)
        self.run.session.publisher.send_frame(self._viewer, always=True)
        self._wait(0)
        self.run.live.set_paused(False)
        return msgspec.json.decode(self._report.read_bytes(), type=Report)


@contextmanager
def watched(game: tw.Game, autopilot: bool = False, **options: Any) -> Iterator[Watch]:
    """Gives what plays so many frames. The options are the viewer's."""
    with TemporaryDirectory() as folder:
        report, handler = Path(folder, "report"), f"{__package__}.viewer:Viewer"
        options["report"] = str(report)
        spec = ServiceSpec(kind="follower", handler=handler, options=options, **_PATIENCE)
        settings = Settings(paced=False, autopilot=autopilot)
        with embedded(settings, Profile(services={"render": spec}), game) as run:
            (watch := Watch(run, report))(WARM_UP_FRAMES)
            yield watch
