"""Where a page's widgets go. All lengths follow from the size of the text."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from tickwork.messages import menus
from tickwork.messages.drawing import ANCHORS
from tickwork.messages.menus import AnyWidget, Menu, Theme

Point = tuple[float, float]
# The width and height of a text, given its font, its size and a width to wrap at.
Measure = Callable[[str, str | tuple[str, ...], float, float], Point]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def center(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    def has(self, place: Point) -> bool:
        return self.x <= place[0] < self.right and self.y <= place[1] < self.bottom

    def inset(self, across: float, down: float) -> "Box":
        width, height = max(self.width - 2 * across, 1), max(self.height - 2 * down, 1)
        return Box(self.x + across, self.y + down, width, height)


class Metrics:
    def __init__(self, theme: Theme, picture: Point, measure: Measure, tight: bool) -> None:
        """`tight` is for a page that would not fit otherwise."""
        self._font, self._measure = theme.font, measure
        # A small picture gets text that is large for it, as it must stay legible.
        fitting = min(round(5 + min(picture[1], picture[0] * 0.75) / 36), menus.THEME_SIZE_MAX)
        self.size = size = theme.size or fitting
        self.title_size = size * theme.title_scale
        # A bitmap font looks right only at its own size.
        self.small_size = size if theme.size else max(round(size * 0.85), min(size, 9))
        self.line, self.list_line = round(size * (1.5 if tight else 1.75)), round(size * 1.5)
        self.gap, self.inner, self.pad = (max(round(size * n), 1) for n in (0.22, 0.6, 0.8))
        self.bar, self.image = max(round(size * 0.25), 2), round(size * 3.2)

    def width(self, text: str, size: float = 0) -> float:
        return self._measure(text, self._font, size or self.size, 0)[0] if text else 0

    def cut(self, text: str, width: float) -> str:
        if self.width(text) <= width + 1:
            return text
        fits = bisect_right(range(len(text)), width, key=lambda n: self.width(text[:n] + "…"))
        return text[: max(fits - 1, 0)].rstrip() + "…"

    def height(self, text: str, width: float, size: float = 0) -> int:
        wrapped = self._measure(text, self._font, size or self.size, max(width, 1))
        return math.ceil(wrapped[1]) if text else 0


@dataclass
class Spot:
    widget: AnyWidget
    box: Box
    # The part that has the value: a track, a text box, or a list's rows.
    control: Box
    line: int
    # How many of a list's items are on show.
    rows: int = 0


@dataclass
class Layout:
    metrics: Metrics
    # The part of the picture that is its player's.
    area: Box
    panel: Box
    title: Box
    body: Box
    footer: Box
    spots: list[Spot]
    # How far the body is scrolled, and how far it can be.
    scroll: float
    scroll_max: float
    is_bare: bool


def area_of(menu: Menu, picture: Point, players: int) -> Box:
    """One player's menu has that player's share of the picture."""
    if menu.player is None or menu.at is not None or menu.anchor != "center":
        return Box(0, 0, *picture)
    columns = math.ceil(math.sqrt(players))
    width, height = picture[0] // columns, picture[1] // math.ceil(players / columns)
    return Box(menu.player % columns * width, menu.player // columns * height, width, height)


def lay_out(
    menu: Menu, title: str, widgets: Sequence[AnyWidget], area: Box, m: Metrics, scroll: float
) -> Layout:
    lines = [list(line) for _, line in groupby(widgets, lambda widget: widget.row or widget.key)]
    is_bare = menu.hud and not title and not menu.theme.panel
    pad, room = 0 if is_bare else m.pad, area.inset(m.inner, m.inner)
    wanted = menu.width - 2 * pad if menu.width else _natural_width(menu, title, lines, m)
    width = max(math.ceil(min(wanted, room.width - 2 * pad)), m.size)
    head = m.height(title, width, m.title_size) + (m.inner if title and lines else 0)
    foot = 0 if menu.hud else _footer_height(widgets, width, m)
    body_max = max(room.height - 2 * pad - head - foot, m.line)
    spots = _stack(lines, width, body_max, m)
    whole = max((spot.box.bottom for spot in spots), default=0)
    height = min(whole, body_max)
    panel = _place(menu, room, width + 2 * pad, head + height + foot + 2 * pad)
    body = Box(panel.x + pad, panel.y + pad + head, width, height)
    scroll = min(max(scroll, 0), whole - height)
    for spot in spots:
        spot.box, spot.control = (
            box._replace(x=box.x + body.x, y=box.y + body.y - scroll)
            for box in (spot.box, spot.control)
        )
    heading, footer = Box(body.x, body.y - head, width, head), Box(body.x, body.bottom, width, foot)
    return Layout(m, area, panel, heading, body, footer, spots, scroll, whole - height, is_bare)


def is_card(widget: AnyWidget) -> bool:
    return isinstance(widget, menus.Button) and widget.card


def _place(menu: Menu, room: Box, width: float, height: float) -> Box:
    across, down = ANCHORS[menu.anchor]
    x, y = menu.at or (room.x + room.width * across, room.y + room.height * down)
    return Box(round(x - width * across), round(y - height * down), width, height)


def _natural_width(menu: Menu, title: str, lines: list[list[AnyWidget]], m: Metrics) -> float:
    widths = [
        len(line) * (math.ceil(max(_widget_width(each, m) for each in line)) + m.gap) - m.gap
        for line in lines
    ]
    heading = min(m.width(title, m.title_size) + 2, 28 * m.size)
    return max(*widths, heading, 0 if menu.hud else 11 * m.size)


def _widget_width(widget: AnyWidget, m: Metrics) -> float:
    label = m.width(widget.label) + 2 * m.inner
    match widget:
        case menus.Label():
            return min(m.width(widget.label) + 2, 22 * m.size)
        case menus.Button(card=True):
            return 9 * m.size
        case menus.Button():
            return label + (
                m.line if widget.image and widget.label else m.size * bool(widget.image)
            )
        case menus.Submenu():
            return label + 2 * m.size
        case menus.Listing():  # not by its items, or it would change as it scrolls
            return max(label, 15 * m.size)
    return label + m.size * bool(widget.label) + _control_width(widget, m)


def _control_width(widget: AnyWidget, m: Metrics) -> float:
    if isinstance(widget, menus.Choice):
        widest = max(map(m.width, sorted(widget.options, key=len)[-8:]))
        return max(widest + 2.5 * m.size, 9 * m.size)
    return (2 if isinstance(widget, menus.Toggle) else 9) * m.size


def _footer_height(widgets: Sequence[AnyWidget], width: float, m: Metrics) -> int:
    """That of the longest description, so that the panel keeps its size as the focus moves."""
    texts = [each.description for each in widgets if each.description and not is_card(each)]
    heights = [m.height(text, width, m.small_size) for text in sorted(texts, key=len)[-4:]]
    return max(heights) + m.inner if heights else 0


def _stack(lines: list[list[AnyWidget]], width: float, body_max: float, m: Metrics) -> list[Spot]:
    """Lists give up rows, down to three, before the whole page has to scroll."""
    cells = [(width - m.gap * (len(line) - 1)) / len(line) for line in lines]
    heights = [
        max(_height(widget, cell, m) for widget in line)
        for line, cell in zip(lines, cells, strict=True)
    ]
    excess = sum(heights) + m.gap * (len(lines) - 1) - body_max
    spots, y = [], 0.0
    for number, (line, cell, height) in enumerate(zip(lines, cells, heights, strict=True)):
        if excess > 0 and (rows := [each.rows for each in line if isinstance(each, menus.Listing)]):
            given_up = min(math.ceil(excess / m.list_line), max(max(rows) - 3, 0)) * m.list_line
            height, excess = height - given_up, excess - given_up
        for column, widget in enumerate(line):
            left = round(column * (cell + m.gap))
            box = Box(left, y, max(round(column * (cell + m.gap) + cell) - left, 1), height)
            spots.append(_spot(widget, box, number, m))
        y += height + m.gap
    return spots


def _height(widget: AnyWidget, width: float, m: Metrics) -> float:
    match widget:
        case menus.Label():
            return m.height(widget.label or " ", width) + m.gap
        case menus.Button(card=True):
            inside = width - 2 * m.inner
            words = m.height(widget.label, inside) + m.height(
                widget.description, inside, m.small_size
            )
            return words + m.gap + 2 * m.pad + (m.image + m.gap) * bool(widget.image)
        case menus.Listing():
            return (widget.rows + bool(widget.label)) * m.list_line
    return m.line


def _spot(widget: AnyWidget, box: Box, line: int, m: Metrics) -> Spot:
    if isinstance(widget, menus.Listing):
        heading = m.list_line * bool(widget.label)
        rows = min(max(int((box.height - heading) // m.list_line), 1), widget.rows)
        return Spot(
            widget, box, Box(box.x, box.y + heading, box.width, rows * m.list_line), line, rows
        )
    if not isinstance(widget, menus.Valued):
        return Spot(widget, box, box, line)
    box = box._replace(height=m.line)
    inside = box.inset(m.inner, m.gap)
    spare = inside.width - m.width(widget.label) - m.size * bool(widget.label)
    width = _control_width(widget, m)
    if isinstance(widget, menus.Field) or not widget.label:
        width = width if isinstance(widget, menus.Toggle) else spare
    elif not isinstance(widget, menus.Toggle):
        width = max(width, inside.width / 2)
    width = round(min(width, max(spare, inside.width / 2)))
    return Spot(widget, box, inside._replace(x=inside.right - width, width=width), line)


def track_of(spot: Spot, m: Metrics) -> Box:
    """A slider's, which leaves room at its right for the value."""
    return spot.control._replace(width=max(spot.control.width - round(3.1 * m.size), 1))
