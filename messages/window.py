"""What the user did at the window."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=0, le=2**62)]
COORDINATE_MAX = 1e15
TEXT_LENGTH_MAX = 4096
_Coordinate = Annotated[float, Meta(ge=-COORDINATE_MAX, le=COORDINATE_MAX)]


class Place(Struct, frozen=True, array_like=True):
    """A point of the window: in the world, through the camera under it, and in the picture."""

    x: _Coordinate
    y: _Coordinate
    screen_x: _Coordinate
    screen_y: _Coordinate
    inside: bool = True
    # The player whose part of a split screen it is in.
    pane: Count = 0


class WindowEvent(Struct, frozen=True, array_like=True, omit_defaults=True):
    """`key` names a key or a mouse button, or has the characters of a "text" event.

    "repeat" is the system's repeat of a held key, and "blur" the loss of the focus. "point",
    "touch" and "lift" have a `place`, and so may a mouse button's "down" and "up".
    """

    what: Literal["down", "up", "blur", "repeat", "text", "point", "wheel", "move", "touch", "lift"]
    key: Annotated[str, Meta(max_length=TEXT_LENGTH_MAX)]
    at_ns: Count
    place: Place | None = None
    # In notches: right and up are positive. Of a locked pointer's "move": right and down.
    wheel: tuple[_Coordinate, _Coordinate] = (0.0, 0.0)
    # The same from a finger's first "touch" to its "lift".
    finger: Count = 0
