"""The kit's look, and drawing in the picture's units wherever that is: also over an actor."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple
from zlib import crc32

from tickwork.content.files import Content
from tickwork.hosts.authoring import shape_arguments as given
from tickwork.hosts.authoring.screen import Screen
from tickwork.hosts.menus.layout import Box, Metrics, Point
from tickwork.hosts.menus.painting import faded, paint_backing
from tickwork.kernel.entity import Entity
from tickwork.messages.drawing import (
    ANCHORS,
    TEXT_SIZE_MAX,
    Anchor,
    ColorLike,
    Edges,
    Rect,
    Setting,
    pack_color,
)
from tickwork.messages.menus import Theme
from tickwork.messages.window import TEXT_LENGTH_MAX

FRIEND, FOE, SHADOW = 0x4FBF67FF, 0xE0524DFF, 0x07080DD0
_PALETTE = (0x4C9AFFFF, 0xE8A33DFF, 0xB07CF2FF, 0x35BFB0FF, 0xEE7B9DFF, 0xA3C445FF)
_USUAL = {"Mana": _PALETTE[0], "Energy": _PALETTE[1], "Gold": 0xF0C419FF, "Rage": FOE}


class Perch(NamedTuple):
    """Where something stands. `half` is how far it reaches each way, in the picture's units."""

    x: float
    y: float
    half: Point = (0.0, 0.0)
    in_world: bool = False
    # The drawn entity that x and y are measured from, so as to keep up with it between ticks.
    pin: Entity | None = None


def box_at(at: Point, size: Point, anchor: Anchor) -> Box:
    (x, y), (width, height) = given.point(at), given.point(size)
    across, down = ANCHORS[given.anchor(anchor)]
    return Box(x - across * width, y - down * height, width, height)


@lru_cache(maxsize=8)
def _metrics(theme: Theme, picture: Point, content: Content | None) -> Metrics:
    ruler = Screen(picture, content=content)

    @lru_cache(maxsize=4096)
    def measure(text: str, font: str | tuple[str, ...], size: float, width: float) -> Point:
        return ruler.measure(text, size, font=font, width=width)

    return Metrics(theme, picture, measure, tight=False)


@lru_cache(maxsize=1024)
def _cut(metrics: Metrics, text: str, width: float, size: float, lines: int) -> str:
    high = metrics.height("Ag", 1e6, size) * (lines + 0.5)
    if metrics.height(text, width, size) < high:
        return text
    text = text[: int(4 * lines * width / size) + 1]
    while text and metrics.height(text + "…", width, size) >= high:
        text = text[: len(text) * 9 // 10].rstrip()
    return text + "…"


class Brush:
    def __init__(
        self,
        screen: Screen,
        theme: Theme,
        colors: Mapping[str, ColorLike],
        icons: Mapping[str, str],
    ) -> None:
        self.screen, self._colors, self._icons = screen, colors, icons
        self.theme: Any = theme
        self.m = _metrics(theme, (screen.width, screen.height), screen._content)
        self.size = size = self.m.size
        # A font that comes with a size may be a bitmap, which looks right only at that.
        self.is_scalable = not (theme.size and theme.font)
        self.small, self.tiny = (
            max(round(size * share), min(size, least)) if self.is_scalable else size
            for share, least in ((0.85, 9), (0.72, 8))
        )
        self.radius = self.size * theme.rounding
        self.cut = partial(_cut, self.m)
        self._x, self._y, self._scale = 0.0, 0.0, 1.0
        self._outer: Setting | None = None

    def color(self, name: str, tags: Sequence[str] = (), usual: int = 0) -> int:
        """The game's for it, or else one that stays the same for that name."""
        if (chosen := _looked_up(self._colors, name, tags)) is not None:
            return pack_color(chosen)
        return usual or _USUAL.get(name) or _PALETTE[crc32(name.encode()) % len(_PALETTE)]

    def icon(self, name: str, tags: Sequence[str] = ()) -> str:
        return str(_looked_up(self._icons, name, tags) or "")

    def on(self, perch: Perch, zoom: float) -> "Brush":
        """For a `with`, within which (0, 0) is the perch, and lengths are still the picture's."""
        outer = self._outer = self.screen._setting
        self._x, self._y = perch.x, perch.y
        if perch.in_world:
            # As `screen.in_world` does, at a fraction of its cost for each of a crowd.
            blend, clip = (outer.blend, outer.clip) if outer else ("alpha", None)
            self.screen._setting = Setting(blend, clip, True, perch.pin.id if perch.pin else None)
            self._scale = 1 / zoom
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, *error: object) -> None:
        self._x, self._y, self._scale, self.screen._setting = 0.0, 0.0, 1.0, self._outer

    def at(self, x: float, y: float) -> Point:
        return self._x + x * self._scale, self._y + y * self._scale

    def fill(self, box: Edges, color: int, radius: float | None = None, rim: float = 0) -> None:
        scale, (x, y, width, height) = self._scale, box
        radius = max(min(self.radius if radius is None else radius, width / 2, height / 2), 0)
        x, y, form = self._x + x * scale, self._y + y * scale, (radius * scale, rim * scale)
        self.screen._add(Rect(x, y, width * scale, height * scale, color, "top_left", *form))

    def circle(self, x: float, y: float, radius: float, color: int, rim: float = 0) -> None:
        self.screen.circle(self.at(x, y), radius * self._scale, color, outline=rim * self._scale)

    def image(self, name: str, box: Box, color: int = 0xFFFFFFFF) -> None:
        size = box.width * self._scale, box.height * self._scale
        self.screen.image(name, self.at(box.x, box.y), color=color, size=size)

    def write(
        self,
        text: str,
        at: Point,
        size: float,
        color: int,
        anchor: Anchor = "top_left",
        width: float = 0,
        shadow: bool = False,
    ) -> None:
        """With a `shadow` it can be read on any ground."""
        if shadow:
            under, shade = (at[0] + size / 16, at[1] + size / 16), (color & 0xFF) / 0xFF
            self.write(text, under, size, faded(SHADOW, shade), anchor, width)
        size, font = min(size * self._scale, TEXT_SIZE_MAX), self.theme.font
        text, wrap = text[:TEXT_LENGTH_MAX], width * self._scale
        self.screen.text(text, self.at(*at), size, color, anchor, font=font, width=wrap)

    def gauge(self, box: Box, share: float, color: int) -> None:
        x, y, width, height = box
        self.fill(box, SHADOW)
        if share > 0:
            rim = min(max(height / 8, 0.75), height / 3)
            inner = x + rim, y + rim, (width - 2 * rim) * share, height - 2 * rim
            self.fill(inner, color, self.radius - rim)

    def backing(self, panel: Box) -> None:
        paint_backing(self.screen, panel, self.theme, self.m)

    def within_picture(self, box: Box) -> Box:
        gap = self.m.gap
        x = max(min(box.x, self.screen.width - box.width - gap), gap)
        y = max(min(box.y, self.screen.height - box.height - gap), gap)
        return Box(round(x), round(y), box.width, box.height)


def _looked_up(table: Mapping[str, Any], name: str, tags: Sequence[str]) -> Any:
    """By its name, or else by its tags and their ancestors."""
    for key in (name, *tags) if table else ():
        while key:
            if key in table:
                return table[key]
            key = key.rpartition(".")[0]
    return None
