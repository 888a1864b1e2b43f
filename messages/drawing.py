"""What a viewer's pass draws over the world. Units are the game's: origin top left, y down."""

from functools import lru_cache
from numbers import Integral
from string import hexdigits
from typing import Annotated, Literal

from msgspec import Meta, Struct

from tickwork.messages.errors import suggest

SHAPES_MAX = 65_536
TEXT_LENGTH_MAX = 16_384
TEXT_SIZE_MAX = 1024

ColorLike = str | int | tuple[int, int, int] | tuple[int, int, int, int]
Rgba = Annotated[int, Meta(ge=0, le=0xFFFFFFFF)]
Anchor = Literal[
    "top_left", "top", "top_right", "left", "center", "right", "bottom_left", "bottom",
    "bottom_right",
]  # fmt: skip
Blend = Literal["alpha", "add", "multiply", "screen"]
WHITE = 0xFFFFFFFF

NAMED_COLORS = {
    "black": "000000", "blue": "0000ff", "brown": "a52a2a", "cyan": "00ffff", "gold": "ffd700",
    "gray": "808080", "green": "008000", "grey": "808080", "lime": "00ff00", "magenta": "ff00ff",
    "navy": "000080", "orange": "ffa500", "pink": "ffc0cb", "purple": "800080", "red": "ff0000",
    "silver": "c0c0c0", "teal": "008080", "transparent": "00000000", "white": "ffffff",
    "yellow": "ffff00",
}  # fmt: skip


class Shape(Struct, tag=True, omit_defaults=True, forbid_unknown_fields=True):
    """`anchor` says which point of the shape's box lies at (x, y)."""

    x: float
    y: float


class Text(Shape):
    """`size` is the font's em height. A newline starts a new line."""

    text: Annotated[str, Meta(max_length=TEXT_LENGTH_MAX)]
    size: Annotated[float, Meta(gt=0, le=TEXT_SIZE_MAX)] = 16.0
    color: Rgba = WHITE
    anchor: Anchor = "top_left"


class Rect(Shape):
    width: float
    height: float
    color: Rgba = WHITE
    anchor: Anchor = "top_left"


class Image(Shape):
    """`name` is a file under images/, without its suffix."""

    name: str
    scale: float = 1.0
    color: Rgba = WHITE
    anchor: Anchor = "top_left"


AnyShape = Text | Rect | Image


def pack_color(color: object) -> int:
    """0xRRGGBBAA from a name, "#rgb", "#rrggbb", "#rrggbbaa", 0-255 channels or 0xRRGGBBAA."""
    if isinstance(color, str):
        return _parse_color(color)
    if isinstance(color, Integral) and 0 <= int(color) <= WHITE:
        return int(color)
    if (
        isinstance(color, tuple | list)
        and len(color) in (3, 4)
        and all(isinstance(channel, Integral) and 0 <= int(channel) <= 255 for channel in color)
    ):
        return int.from_bytes(bytes((*color, 255)[:4]), "big")
    raise ValueError(
        f"{color!r} is not a colour. Use a name, '#rrggbb' or (red, green, blue) from 0 to 255."
    )


@lru_cache(maxsize=1024)
def _parse_color(text: str) -> int:
    folded = text.strip().lower()
    digits = folded[1:] if folded.startswith("#") else NAMED_COLORS.get(folded, "")
    if len(digits) in (3, 4):
        digits = "".join(digit * 2 for digit in digits)
    if len(digits) not in (6, 8) or not set(digits) <= set(hexdigits):
        raise ValueError(f"{text!r} is not '#rrggbb' or a colour. {suggest(text, NAMED_COLORS)}")
    return int(digits.ljust(8, "f"), 16)
