"""`sprites` and `sprites-gpu`: moving sprites, from the kernel's step to another process's GPU."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.ops.bench import swarm
from tickwork.ops.bench.bare_draw import bare_draw
from tickwork.ops.bench.measure import Row, row
from tickwork.ops.bench.watching import Cost, watched
from tickwork.services.render.gpu import open_gpu

_ROUNDS = 7
_CPU_SPRITES, _GPU_SPRITES = 100_000, 250_000


@contextmanager
def _swarm(count: int, rasterises: bool, y_sort: bool = False) -> Iterator[Callable[[int], Cost]]:
    with TemporaryDirectory() as folder:
        game = swarm.make_game(count, Path(folder), y_sort)
        with watched(game, rasterises=rasterises) as play:
            yield play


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
