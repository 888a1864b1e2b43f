"""Pictures of a world, by the render service itself."""

from pathlib import Path
from typing import Any

import numpy as np

from tickwork.hosts.ticking.simulation import Simulation
from tickwork.kernel.systems.extraction import Feed
from tickwork.messages.drawing import AnyShape
from tickwork.messages.protocol import AnyQuery, Frame, Welcome
from tickwork.services.render.screenshot import check_screenshot_path, write_screenshot
from tickwork.services.render.service import Render


class Photographer:
    """It is the `Host` of its renderer."""

    def __init__(self, simulation: Simulation, player: int) -> None:
        self._simulation, self._render, world = simulation, Render(), simulation.world
        welcome = Welcome(simulation.info, world.seed, {"target": "offscreen"}, paced=False)
        self._feed = Feed(world, "render", self._render.start(welcome, self), player)

    def pixels(self, shapes: list[AnyShape]) -> np.ndarray:
        """Rows of RGB."""
        simulation = self._simulation
        frame = Frame(self._feed.changes(), drawing=shapes, tick=simulation.world.tick)
        frame.timeline = simulation.timeline
        self._render.handle(frame)
        return self._render.still(simulation.info.size)

    def write(self, shapes: list[AnyShape], path: Path) -> None:
        check_screenshot_path(str(path))
        write_screenshot(str(path), self.pixels(shapes))

    def ask(self, query: AnyQuery) -> Any:
        return self._simulation.answer(query)

    def beat(self) -> None:
        """No watchdog is listening."""

    def close(self) -> None:
        self._render.close()
