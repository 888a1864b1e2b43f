"""What a generator tells the game."""

from dataclasses import dataclass

from tickwork.content.worldgen.definitions import ObstacleType
from tickwork.kernel.declared import Event
from tickwork.kernel.entity import Entity


@dataclass(frozen=True)
class Layer:
    """One picture of a frame's background. `image` and `image_size` are as an obstacle's."""

    sprite: str
    image: str
    image_size: tuple[int, int]
    parallax_factor: float
    scroll_speed: float


class Placed(Event):
    """`x` is in the world. `screen_x` is in the view, on the tick that reads the event."""

    generator: Entity
    # Counts the generator's events, from 0.
    serial: int
    x: float
    screen_x: float


class FrameStart(Placed):
    """The generator has reached the start of a frame."""

    NAME = "tw:frame_start"

    frame: str
    name: str
    # Counts the generator's frames, from 0.
    number: int
    width: int
    difficulty: float
    tags: list[str]
    background: list[Layer]


class Obstacle(Placed):
    """An obstacle of a frame, for the game to spawn."""

    NAME = "tw:obstacle"

    frame: str
    y: float
    type: ObstacleType
    sprite: str
    # The name that `tw.Sprite` takes for `sprite`, or "" if the game has no such picture.
    image: str
    image_size: tuple[int, int]
    width: float
    height: float
    collides: bool
    damage: int
    # With 0 it is indestructible.
    health: int


class Enemy(Placed):
    """An enemy of a frame, for the game to spawn."""

    NAME = "tw:enemy"

    frame: str
    y: float
    tag: str
    # In seconds. It has been waited already.
    delay: float


class FrameEnd(Placed):
    """The generator has reached the end of a frame."""

    NAME = "tw:frame_end"

    frame: str
    number: int


class LevelEnd(Placed):
    """The generator has reached the end of a level's last frame."""

    NAME = "tw:level_end"

    level: str


AnyEvent = FrameStart | Obstacle | Enemy | FrameEnd | LevelEnd
"""Whatever a generator can emit."""
