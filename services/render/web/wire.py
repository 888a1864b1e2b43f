"""What the page and the renderer say to each other, as JSON."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from tickwork.messages.window import TEXT_LENGTH_MAX

# Of the page's width or height. A drag may leave it.
_Fraction = Annotated[float, Meta(ge=-1000, le=1000)]
_Amount = Annotated[float, Meta(ge=-1e6, le=1e6)]
_Side = Annotated[int, Meta(ge=1, le=2**20)]


class Said(Struct, tag=True, frozen=True):
    pass


class Shape(Said, frozen=True):
    """In the display's own pixels."""

    width: _Side
    height: _Side
    hidden: bool


class Drawn(Said, frozen=True):
    """The oldest picture that was on its way is on the canvas."""


class Key(Said, frozen=True):
    what: Literal["down", "up", "repeat"]
    # As `KeyboardEvent.code` has it.
    code: str


class Text(Said, frozen=True):
    text: Annotated[str, Meta(max_length=TEXT_LENGTH_MAX)]


class Point(Said, frozen=True):
    x: _Fraction
    y: _Fraction
    over: bool


class Button(Said, frozen=True):
    what: Literal["down", "up"]
    button: int


class Shift(Said, frozen=True):
    """The wheel in notches, or a locked pointer's movement."""

    what: Literal["wheel", "move"]
    x: _Amount
    y: _Amount


class Finger(Said, frozen=True):
    what: Literal["touch", "lift"]
    finger: Annotated[int, Meta(ge=0, le=2**32)]
    x: _Fraction
    y: _Fraction


class Locked(Said, frozen=True):
    locked: bool


class Filled(Said, frozen=True):
    """The page has entered or left fullscreen."""

    fullscreen: bool


class Blur(Said, frozen=True):
    pass


decode = msgspec.json.Decoder(
    Shape | Drawn | Key | Text | Point | Button | Shift | Finger | Locked | Filled | Blur
).decode


class Wishes(Struct, tag=True, frozen=True):
    """How the game would have the page, sent whenever that changes."""

    title: str
    lock: bool
    typing: bool
    fullscreen: bool


class Copy(Struct, tag=True):
    text: str
