"""What a draw function draws on."""

from typing import get_args

from tickwork.content.files import Content
from tickwork.kernel.errors import WorldError
from tickwork.messages import drawing
from tickwork.messages.drawing import Anchor, AnyShape, ColorLike, pack_color
from tickwork.messages.errors import suggest

Point = tuple[float, float]
_ANCHORS = frozenset(get_args(Anchor))


class Screen:
    """Shapes go over the world, in the order drawn. `anchor` is the point of each that is `at`."""

    def __init__(
        self, size: Point, player: int = 0, paused: bool = False, content: Content | None = None
    ) -> None:
        self._content = content
        self.width, self.height = size
        self.player, self.paused = player, paused
        self.shapes: list[AnyShape] = []

    def text(
        self,
        text: object,
        at: Point,
        size: float = 16,
        color: ColorLike = "white",
        anchor: Anchor = "top_left",
    ) -> None:
        shown = str(text).encode(errors="replace").decode()
        if len(shown) > drawing.TEXT_LENGTH_MAX or not 0 < size <= drawing.TEXT_SIZE_MAX:
            raise WorldError(
                f"text may have {drawing.TEXT_LENGTH_MAX} characters and a size above 0 and up "
                f"to {drawing.TEXT_SIZE_MAX}; this has {len(shown)} and {size}"
            )
        self._add(drawing.Text(*_point(at), shown, float(size), pack_color(color), anchor))

    def rect(
        self, at: Point, size: Point, color: ColorLike = "white", anchor: Anchor = "top_left"
    ) -> None:
        self._add(drawing.Rect(*_point(at), *_point(size), pack_color(color), anchor))

    def image(
        self,
        name: str,
        at: Point,
        scale: float = 1,
        color: ColorLike = "white",
        anchor: Anchor = "top_left",
    ) -> None:
        self._add(drawing.Image(*_point(at), str(name), float(scale), pack_color(color), anchor))

    def _add(self, shape: AnyShape) -> None:
        if shape.anchor not in _ANCHORS:
            raise WorldError(f"{shape.anchor!r} is no anchor. {suggest(shape.anchor, _ANCHORS)}")
        if len(self.shapes) == drawing.SHAPES_MAX:
            raise WorldError(f"a screen takes {drawing.SHAPES_MAX} shapes. Use entities for more.")
        self.shapes.append(shape)


def _point(point: Point) -> Point:
    try:
        x, y = point
        return float(x), float(y)
    except (TypeError, ValueError):
        raise WorldError(f"a place or a size is two numbers, (x, y), not {point!r}") from None
