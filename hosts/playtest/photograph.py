"""One picture of a world, by the render service itself."""

from contextlib import closing
from pathlib import Path
from typing import Any

from tickwork.hosts.simulation import Simulation
from tickwork.kernel.systems.extraction import Feed
from tickwork.messages.drawing import AnyShape
from tickwork.messages.protocol import AnyQuery, Finish, Frame, Welcome
from tickwork.services.render.service import Render


class _Host:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation

    def ask(self, query: AnyQuery) -> Any:
        return self._simulation.answer(query)

    def beat(self) -> None:
        """No watchdog is listening."""


def photograph(simulation: Simulation, shapes: list[AnyShape], path: Path, player: int = 0) -> None:
    world, options = simulation.world, {"target": "offscreen", "screenshot": str(path)}
    welcome = Welcome(simulation.info, world.seed, options, paced=False)
    with closing(Render()) as render:
        feed = Feed(world, "render", render.start(welcome, _Host(simulation)), player)
        render.handle(Frame(feed.changes(), drawing=shapes, tick=world.tick))
        render.handle(Finish())
