"""What a viewer's pass draws over the world. Units are the game's: origin top left, y down."""

from functools import lru_cache
from numbers import Integral
from string import hexdigits
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from tickwork.messages.compute import Launch
from tickwork.messages.errors import suggest
from tickwork.messages.quality import Level, Quality, changed

SHAPES_MAX = 65_536
TEXT_LENGTH_MAX = 16_384
TEXT_SIZE_MAX = 1024
TEXT_SPACING_MAX = 100
FONTS_MAX = 8
LINE_POINTS_MAX = 1 << 20
POLYGON_POINTS_MAX = 4096
# A point is x and y as little-endian float32.
POINT_BYTES = 8
# Of four bytes each, in one GPU buffer. Every adapter can bind that much.
GPU_VALUES_MAX = 1 << 25
BLOB_BYTES_MAX = 1 << 26
# For all of a drawing's dispatches, and for all of its points.
GPU_THREADS_MAX = 1 << 26
GPU_POINTS_MAX = 1 << 24

ColorLike = str | int | tuple[int, int, int] | tuple[int, int, int, int]
Rgba = Annotated[int, Meta(ge=0, le=0xFFFFFFFF)]
Anchor = Literal[
    "top_left", "top", "top_right", "left", "center", "right", "bottom_left", "bottom",
    "bottom_right",
]  # fmt: skip
Blend = Literal["alpha", "add", "multiply", "screen"]
Align = Literal["left", "center", "right"]
Path = Literal["open", "closed", "pairs"]
Dot = Literal["circle", "square", "soft"]
GpuType = Literal["float32", "int32", "uint32"]
# Left, top, right and bottom.
Edges = tuple[float, float, float, float]
WHITE = 0xFFFFFFFF

# How far across and down a box each anchor is.
ANCHORS: dict[Anchor, tuple[float, float]] = {
    "top_left": (0, 0), "top": (0.5, 0), "top_right": (1, 0),
    "left": (0, 0.5), "center": (0.5, 0.5), "right": (1, 0.5),
    "bottom_left": (0, 1), "bottom": (0.5, 1), "bottom_right": (1, 1),
}  # fmt: skip

NAMED_COLORS = {
    "black": "000000", "blue": "0000ff", "brown": "a52a2a", "cyan": "00ffff", "gold": "ffd700",
    "gray": "808080", "green": "008000", "grey": "808080", "lime": "00ff00", "magenta": "ff00ff",
    "navy": "000080", "orange": "ffa500", "pink": "ffc0cb", "purple": "800080", "red": "ff0000",
    "silver": "c0c0c0", "teal": "008080", "transparent": "00000000", "white": "ffffff",
    "yellow": "ffff00",
}  # fmt: skip


class Setting(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """Where and how a shape is drawn. A shape with none is over the picture, and not clipped."""

    blend: Blend = "alpha"
    # In the picture's units.
    clip: Edges | None = None
    # Whether the shape is in the world's units, and seen through each camera.
    world: bool = False
    # With `world`: the entity that the shape is measured from, and a clip in the shape's units.
    entity: Annotated[int, Meta(ge=0, le=2**63 - 1)] | None = None
    world_clip: Edges | None = None
    # With `world`: the shape is measured from where this 3D point is seen, from `entity` if any.
    point: tuple[float, float, float] | None = None


class _Set(Struct, kw_only=True, gc=False):
    setting: Setting | None = None


class Shape(_Set, tag=True, omit_defaults=True, forbid_unknown_fields=True):
    """An `anchor` says which point of the shape's box lies at (x, y). It turns about that point."""

    x: float
    y: float


class Text(Shape):
    """`size` is the font's em height. A newline starts a new line."""

    text: Annotated[str, Meta(max_length=TEXT_LENGTH_MAX)]
    size: Annotated[float, Meta(gt=0, le=TEXT_SIZE_MAX)] = 16.0
    color: Rgba = WHITE
    anchor: Anchor = "top_left"
    # Files under fonts/, without their suffixes. The default font follows them.
    font: Annotated[tuple[str, ...], Meta(max_length=FONTS_MAX)] = ()
    # To wrap at, or 0.
    width: Annotated[float, Meta(ge=0)] = 0.0
    # None is as the anchor is.
    align: Align | None = None
    # From line to line, in the font's own line heights.
    spacing: Annotated[float, Meta(gt=0, le=TEXT_SPACING_MAX)] = 1.0


class Rect(Shape):
    width: float
    height: float
    color: Rgba = WHITE
    anchor: Anchor = "top_left"
    radius: float = 0.0
    # How thick a rim to draw inside the edge, or 0 to fill it.
    outline: float = 0.0
    angle: float = 0.0


class Circle(Shape):
    radius: float
    color: Rgba = WHITE
    outline: float = 0.0


class Image(Shape):
    """`name` is a file under images/, without its suffix, or a frame of a sheet."""

    name: str
    scale: float = 1.0
    color: Rgba = WHITE
    anchor: Anchor = "top_left"
    # To stretch to, before `scale`.
    size: tuple[float, float] | None = None
    angle: float = 0.0
    flip_x: bool = False
    flip_y: bool = False
    # The left, top, width and height of all that is shown of it, in its pixels.
    part: tuple[float, float, float, float] | None = None


class Panel(Shape):
    """An image cut in nine, whose corners keep their size. `scale` magnifies them."""

    name: str
    width: float
    height: float
    color: Rgba = WHITE
    anchor: Anchor = "top_left"
    # In the image's pixels. None is those of the slice, or else a third of each side.
    borders: Edges | None = None
    scale: float = 1.0
    # Of the sheet that `name` is a frame of.
    slice: str = ""


class _Points(Shape):
    """The points are measured from (x, y)."""

    points: Annotated[bytes, Meta(max_length=LINE_POINTS_MAX * POINT_BYTES)]

    def __post_init__(self) -> None:
        if len(self.points) % POINT_BYTES:
            raise ValueError(f"a point has {POINT_BYTES} bytes")


class Lines(_Points):
    """A `width` of 0 is one pixel at any zoom."""

    width: float = 1.0
    color: Rgba = WHITE
    path: Path = "open"


class Polygon(_Points):
    points: Annotated[bytes, Meta(max_length=POLYGON_POINTS_MAX * POINT_BYTES)]
    color: Rgba = WHITE


class Look(Shape):
    """Where this viewer's picture is centred, in place of the camera. It draws nothing."""

    # What (x, y) is measured from.
    entity: Annotated[int, Meta(ge=0, le=2**63 - 1)] | None = None
    zoom: float = 1.0
    # The width and height of the world that are in sight at a zoom of 1, at the least.
    fit: tuple[float, float] | None = None
    bounds: Edges = (0.0, 0.0, 0.0, 0.0)


class Graphics(Shape):
    """The quality of this viewer's 3D picture. It draws nothing."""

    level: Level = "auto"
    # To the fields of the level's `Quality`.
    changes: dict[str, float | bool] = {}

    def __post_init__(self) -> None:
        if self.changes:
            changed(Quality(), self.changes)


class Widget(Shape):
    """From a script: a call of `tw.kit.Kit`, in whose place the host puts what that draws."""

    name: str
    options: dict[str, Any] = {}
    # The script's file and line, for errors.
    place: str = ""


class Resident(Struct, frozen=True, tag=True, forbid_unknown_fields=True, gc=False):
    """A buffer that a viewer keeps on its GPU for a scene, while each drawing names it."""

    name: str
    count: Annotated[int, Meta(ge=1, le=GPU_VALUES_MAX)]
    dtype: GpuType = "float32"


class Sent(Struct, frozen=True, tag=True, forbid_unknown_fields=True, gc=False):
    """The numbers in one of the drawing's blobs. They are only read."""

    key: int
    count: Annotated[int, Meta(ge=0, le=GPU_VALUES_MAX)]
    dtype: GpuType | Literal["bool", "float64"] = "float32"


Values = Resident | Sent
# One buffer of x, y, x, y, or one of xs and one of ys.
Pairs = Annotated[tuple[Values, ...], Meta(min_length=1, max_length=2)]


class Blob(Shape):
    """Bytes that other shapes name by `key`, which is their hash. It draws nothing."""

    key: int
    # None where this drawing or the one before has them already.
    data: Annotated[bytes, Meta(max_length=BLOB_BYTES_MAX)] | None = None
    # From a script: the world's buffer that the host is to take them from.
    buffer: int | None = None


class OfScene(Shape, kw_only=True):
    # The place on the stack of the scene whose buffers it names, and whose clock it keeps.
    level: Annotated[int, Meta(ge=0)] = 0


class Keep(OfScene):
    """Names a buffer, whether or not anything uses it. It draws nothing."""

    buffer: Resident


class Compute(OfScene):
    """A kernel for a viewer to run on each tick, or `once`."""

    # The blob that has its text.
    source: int
    file: str
    name: str
    launch: Launch
    arguments: tuple[bool | int | float | Values, ...]
    once: bool = False
    # It is from a frame that was skipped, and runs one time.
    missed: bool = False

    @property
    def identity(self) -> tuple[object, ...]:
        """What makes it the same dispatch as one of another drawing."""
        buffers = [each for each in self.arguments if isinstance(each, Resident)]
        return self.source, self.file, self.name, self.once, self.level, *buffers


class Points(OfScene):
    """A dot or an image at each position, which is measured from (x, y)."""

    positions: Pairs
    count: Annotated[int, Meta(ge=0, le=GPU_POINTS_MAX)]
    # None is the image's own.
    size: float | Values | None = None
    color: Rgba = WHITE
    # Packed as `color` is, or floats from 0 to 1, `channels` to a point.
    colors: Values | None = None
    channels: Literal[1, 3, 4] = 1
    angle: float | Values = 0.0
    velocities: Pairs | None = None
    image: str = ""
    dot: Dot = "circle"
    # Of the world's entities, to be drawn over. None is in its place among the shapes.
    layer: Annotated[int, Meta(ge=-(2**15), lt=2**15)] | None = None


class Pixels(OfScene):
    """An image whose `colors` are as those of `Points`, row after row from the top."""

    colors: Values
    columns: Annotated[int, Meta(ge=1, le=GPU_VALUES_MAX)]
    rows: Annotated[int, Meta(ge=1, le=GPU_VALUES_MAX)]
    width: float
    height: float
    channels: Literal[1, 3, 4] = 1
    color: Rgba = WHITE
    anchor: Anchor = "top_left"
    # None is as the game's images are.
    smooth: bool | None = None
    layer: Annotated[int, Meta(ge=-(2**15), lt=2**15)] | None = None


GpuShape = Keep | Compute | Points | Pixels
Unseen = Look | Graphics | Blob
AnyShape = Text | Rect | Circle | Image | Panel | Lines | Polygon | Widget | Unseen | GpuShape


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
