"""The components that services draw and play. Lower layers are drawn first."""

from typing import TYPE_CHECKING, Any

from tickwork.kernel.component import Component
from tickwork.kernel.entity import Entity
from tickwork.kernel.fields import Color, Name, f32, i16

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy import ndarray


def many(values: "Sequence[object] | ndarray[Any, Any]") -> Any:
    """A value for each entity of `spawn_many`, in any field. Only a type checker needs it."""
    return values


class Pos(Component):
    """The entity's centre. The origin is the top left, and y runs down."""

    x: f32 = 0.0
    y: f32 = 0.0

    if TYPE_CHECKING:  # `spawn_many` takes a place for each entity

        def __init__(
            self,
            x: float | Sequence[float] | ndarray[Any, Any] = 0.0,
            y: float | Sequence[float] | ndarray[Any, Any] = 0.0,
        ) -> None: ...


class Box(Component):
    """A filled rectangle. `angle` is in radians, clockwise."""

    width: f32
    height: f32
    color: Color = "white"
    angle: f32 = 0.0
    layer: i16 = 0


class Circle(Component):
    """A filled disc, drawn at the entity's `Pos`."""

    radius: f32
    color: Color = "white"
    layer: i16 = 0


class Sprite(Component):
    """The picture `images/<image>`, tinted by `color`."""

    image: Name
    scale: f32 = 1.0
    color: Color = "white"
    angle: f32 = 0.0
    layer: i16 = 0
    flip_x: bool = False


class SoundLoop(Component):
    """Music or a loop, which `tw.audio` starts, changes and stops."""

    name: str
    # As tick `began` starts, the sound is `offset` seconds into its file, counting every lap.
    began: int = 1
    offset: float = 0.0
    gain: float = 1.0
    pitch: float = 1.0
    pan: float = 0.0
    bus: str = "music"
    repeats: bool = True
    # In frames of the file. An end of 0 is the file's.
    loop_start: int = 0
    loop_end: int = 0
    # The level runs straight from `fade_from` to `gain`.
    fade_from: float = 0.0
    fade_began: int = 0
    fade_ticks: int = 0
    # What the place of `source` comes to: a factor of the gain, and a term of the pan.
    near: float = 1.0
    side: float = 0.0
    source: Entity | None = None
    reach: float = 0.0
    stopped: bool = False


class SoundBus(Component):
    """A bus that has none is at full volume. Of several with one name, the last counts."""

    name: str
    volume: float = 1.0


class SoundListener(Component):
    """Sounds with a place are heard from this entity's `Pos`."""


BUILT_IN = (Pos, Box, Circle, Sprite, SoundLoop, SoundBus, SoundListener)
