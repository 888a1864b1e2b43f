"""`sprites` and `sprites-gpu`: moving sprites, from the kernel's step to another process's GPU."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tickwork.hosts.embedded import Embedded, embedded
from tickwork.hosts.plan import Settings
from tickwork.launch.profile import Profile, ServiceSpec
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.ops.bench import swarm
from tickwork.ops.bench.bare_draw import bare_draw
from tickwork.ops.bench.measure import Row, row
from tickwork.services.render.gpu import open_gpu

_ROUNDS = 7
_CPU_SPRITES, _GPU_SPRITES = 100_000, 250_000


class _Cost(NamedTuple):
    """In milliseconds a frame. The CPU's is that of the kernel and the renderer together."""

    wall: float
    cpu: float


def _play(run: Embedded, clock: Path, frames: int) -> _Cost:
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
    return _Cost(1000 * wall_s / frames, 1000 * cpu_s / frames)


@contextmanager
def _swarm(count: int, rasterises: bool, y_sort: bool = False) -> Iterator[Callable[[int], _Cost]]:
    with TemporaryDirectory() as folder:
        clock, game = Path(folder, "clock"), swarm.make_game(count, Path(folder), y_sort)
        options = {"rasterises": rasterises, "clock": str(clock)}
        handler = f"{__package__}.viewer:Viewer"
        spec = ServiceSpec(kind="follower", handler=handler, options=options, silence_s=60)
        with embedded(Settings(paced=False), Profile(services={"render": spec}), game) as run:
            _play(run, clock, 3)
            yield partial(_play, run, clock)


def _pygame_update(count: int) -> Callable[[], float]:
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    import pygame

    image = pygame.image.frombytes(swarm.ball().tobytes(), (swarm.SIDE, swarm.SIDE), "RGBA")

    class Ball(pygame.sprite.Sprite):  # type: ignore[misc,unused-ignore]
        def __init__(self, x: float, y: float, vx: float, vy: float) -> None:
            super().__init__()
            self.image, self.vx, self.vy = image, vx, vy
            self.rect = self.box = image.get_frect(topleft=(x, y))

        def update(self, dt: float) -> None:
            box = self.box
            box.move_ip(self.vx * dt, self.vy * dt)
            if not 0 <= box.x <= swarm.WIDTH:
                self.vx = -self.vx
            if not 0 <= box.y <= swarm.HEIGHT:
                self.vy = -self.vy

    group = pygame.sprite.Group([Ball(*each) for each in swarm.places(count).T.tolist()])

    def cpu_ms(frames: int = 5) -> float:
        began_s = time.process_time()
        for _ in range(frames):
            group.update(1 / TICKS_PER_SECOND)
        return 1000 * (time.process_time() - began_s) / frames

    return cpu_ms


def sprites() -> Iterator[Row]:
    peer = _pygame_update(_CPU_SPRITES)
    for name, y_sort in (("sprites", False), ("sprites-y-sorted", True)):
        with _swarm(_CPU_SPRITES, rasterises=False, y_sort=y_sort) as play:
            rounds = [(play(120).cpu, peer()) for _ in range(_ROUNDS)]
        ours_ms, peer_ms = map(median, zip(*rounds, strict=True))
        yield row(name, ours_ms, "pygame-ce", peer_ms, speedup=0 if y_sort else 10)


def sprites_gpu() -> Iterator[Row]:
    """The floor is for a real GPU, so a software adapter has none."""
    gpu = open_gpu()
    frames = 2 if gpu.is_software else 120
    peer = bare_draw(gpu, swarm.places(_GPU_SPRITES)[:2].T, swarm.ball(), swarm.SIZE)
    with _swarm(_GPU_SPRITES, rasterises=True) as play:
        rounds = [(play(frames).wall, peer(frames)) for _ in range(_ROUNDS)]
    ours_ms, peer_ms = map(median, zip(*rounds, strict=True))
    limit_ms = 0 if gpu.is_software else round(1000 / 60, 2)
    yield row("sprites-gpu", ours_ms, "wgpu", peer_ms, limit_ms=limit_ms)
