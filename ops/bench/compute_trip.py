"""A dispatch as a game pays for it: from a system, through the service, to its landing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

import tickwork as tw
from tickwork.hosts.supervision.plan import Settings
from tickwork.hosts.ticking.embedded import embedded
from tickwork.launch.profile import load_profile
from tickwork.ops.bench.compute_scenes import Scene

_BUDGET = 2**40


@contextmanager
def trip(scene: Scene) -> Iterator[Callable[[], object]]:
    """Each call is a tick, which waits for one dispatch, lands it and issues the next."""
    game, kernel = tw.Game("trip"), tw.Kernel(scene.path.read_text(), scene.name)
    game.guard = False
    arguments: list[object] = []

    @game.start
    def upload(world: tw.World) -> None:
        arguments[:] = [
            tw.Buffer(world, each, each.dtype) if isinstance(each, np.ndarray) else each
            for each in scene.arguments
        ]

    @game.system
    def dispatch(world: tw.World) -> None:
        # A budget of its own makes each a new job, which no kept result can answer.
        grid, block, budget = scene.launch.grid, scene.launch.block, _BUDGET + world.tick
        kernel.dispatch(world, *arguments, grid=grid, block=block, budget=budget)

    profile = load_profile("server")
    profile.services["compute"].placement = "process"
    with embedded(Settings(paced=False), profile, game) as run:
        assert run.session.computing.name
        for _ in range(3):
            run.session.advance([])
        yield lambda: run.session.advance([])
