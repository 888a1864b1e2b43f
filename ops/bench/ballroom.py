"""A game of balls of 352 triangles, which all bounce and spin over a floor in the sun."""

from math import atan2, ceil, sqrt
from typing import Any

import numpy as np

import tickwork as tw
from tickwork.messages.game import TICKS_PER_SECOND

BALL, HOUR, FOV, NEAR = "tw:ball", 10.0, 0.8, 0.1
# A ball is an egg, so that its spin shows.
STRETCH = 0.8, 0.8, 1.1
COLORS = 0xD94F3DFF, 0xE8B13AFF, 0x4FA35AFF, 0x3D7FD9FF, 0xE8E4DAFF
FLOOR_COLOR = 0x9A9A94FF
_SPACING = 1.4


class Dancer(tw.Component):
    phase: tw.f32


class Ballroom:
    def __init__(self, count: int, size: tuple[int, int]) -> None:
        self.count, self.size = count, size
        across = ceil(sqrt(count * 1.25))
        rows, columns = np.divmod(np.arange(count), across)
        self.x, self.z = ((each - each.max() / 2) * _SPACING for each in (columns, rows))
        self.phases: Any = np.random.default_rng(0).uniform(0, 2 * np.pi, count).astype(np.float32)
        self.colors: Any = np.resize(np.array(COLORS, np.uint32), count)
        self.width = (across + 2) * _SPACING
        # All the balls are in view, so neither side gains by culling.
        self.eye, self.target = (0.0, 0.62 * self.width, 0.8 * self.width), 0.12 * self.width

    def game(self) -> tw.Game:
        game = tw.Game("ballroom", self.size)

        @game.start
        def start(world: tw.World) -> None:
            _, y, z = self.eye
            pitch = atan2(-y, z - self.target)
            world.spawn(tw.Transform(0, y, z, np.pi, pitch), tw.Camera3D(FOV, NEAR))
            world.spawn(tw.Sky(HOUR))
            world.spawn(tw.Transform(scale=self.width), tw.Model("tw:plane", FLOOR_COLOR))
            places, balls = tw.Transform(self.x, 1.0, self.z), tw.Model(BALL, self.colors, STRETCH)
            world.spawn_many(self.count, places, balls, Dancer(self.phases))

        @game.system
        def move(world: tw.World, at: tw.Columns[tw.Transform], own: tw.Columns[Dancer]) -> None:
            at.y[:], at.yaw[:] = dance(own.phase, world.tick)

        return game


def dance(phases: np.ndarray, tick: float) -> tuple[np.ndarray, np.ndarray]:
    """The heights and the yaws."""
    angles = phases + 2 * tick / TICKS_PER_SECOND
    return 1.1 + 0.6 * np.sin(angles), angles
