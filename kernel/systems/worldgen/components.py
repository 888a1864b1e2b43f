"""The component that is a generator. Every game imports this, so the work is elsewhere."""

from typing import TypeVar

import numpy as np

from tickwork.kernel.component import Component
from tickwork.kernel.world import World

X = TypeVar("X", float, np.ndarray)


class WorldGen(Component):
    """Scrolls through frames, and tells by events what lies ahead. See `tw.worldgen.start`."""

    # A level's UUID or name. With no level and no playlist, it draws on every frame, without end.
    level: str = ""
    # In place of a level: frames' UUIDs, to be played in order, or else drawn from without end.
    playlist: tuple[str, ...] = ()
    is_endless: bool = False
    # In pixels a second. It may be changed at any time.
    speed: float = 200.0
    # A negative one is filled in: from the level, the world's seed and the game's size.
    start_difficulty: float = -1.0
    seed: int = -1
    view_width: float = -1.0
    # The world's x at the right edge of the view. The first frame begins at 0.
    scroll: float = 0.0
    # Kept by the engine: how many frames it has made, where the last ends, what the next will be
    # chosen for, and whether `LevelEnd` has been given.
    frames: int = 0
    end: float = 0.0
    difficulty: float = 0.0
    ended: bool = False
    # The ticks that it has run; the scroll and the age at which it next has work; and the rest.
    age: int = 0
    wake_scroll: float = 0.0
    wake_age: int = 0
    memory: bytes = b""

    def screen_x(self, x: X) -> X:
        """Where the world's `x` is in the view. It is small, so `tw.Pos` holds it well."""
        seen: X = x - self.scroll + self.view_width
        return seen


def step(world: World) -> None:
    from tickwork.kernel.systems.worldgen import system  # only its users pay

    system.step(world)


COMPONENTS = STEPPED = (WorldGen,)
