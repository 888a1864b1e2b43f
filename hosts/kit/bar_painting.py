"""How an ability bar, a choice and a tooltip look."""

import math
from functools import partial
from typing import TYPE_CHECKING, cast

from tickwork.hosts.kit import tooltips, words
from tickwork.hosts.kit.brush import FOE, SHADOW, Brush, Perch, box_at
from tickwork.hosts.kit.rows import OpenChoice, Row, Target
from tickwork.hosts.kit.tooltips import Tooltip
from tickwork.hosts.menus.layout import Box, Point
from tickwork.hosts.menus.painting import faded
from tickwork.kernel.entity import Entity
from tickwork.messages.drawing import Anchor

if TYPE_CHECKING:
    from tickwork.hosts.kit.bar import Bar

_KEY_NAMES = {
    "mouse_left": "LMB", "mouse_right": "RMB", "mouse_middle": "MMB", "space": "Spc",
    "left_trigger": "LT", "right_trigger": "RT", "left_shoulder": "LB", "right_shoulder": "RB",
    "left_stick": "LS", "right_stick": "RS",
}  # fmt: skip
# A text, its size and its colour.
Line = tuple[str, float, int]


def paint_bar(bar: "Bar", at: Point | None, anchor: Anchor, tile: Point | None = None) -> None:
    brush, screen = bar.brush, bar.brush.screen
    shape = (tile[0] / brush.size, tile[1] / brush.size) if tile else (4.4, 3.1)
    tile, size, across = _grid(brush, len(bar.rows), shape)
    whole = box_at(at or (screen.width / 2, screen.height - 2 * brush.m.gap), size, anchor)
    _tiles(bar, Box(round(whole.x), round(whole.y), *size), tile, across)


def paint_choice(bar: "Bar", choice: OpenChoice, at: Point | None, anchor: Anchor) -> None:
    brush, m, theme = bar.brush, bar.brush.m, bar.brush.theme
    tile, (wide, high), across = _grid(brush, len(bar.rows), (6.2, 4.2))
    inside = min(max(wide, 14 * m.size), brush.screen.width - 2 * m.pad - 2 * m.gap)
    title = f"{choice.title} ({choice.left})" if choice.left else choice.title
    lines = _fitted(
        brush, [(title, m.size, theme.text), (choice.text, brush.small, theme.faint)], inside
    )
    head = _height(brush, lines, inside) + m.inner
    middle = brush.screen.width / 2, m.pad
    panel = box_at(at or middle, (inside + 2 * m.pad, head + high + 2 * m.pad), anchor)
    brush.backing(panel := brush.within_picture(panel))
    if not bar.stage.is_frozen:
        bar.console.declaring(brush.screen).panels.append(panel)
    _paragraphs(brush, lines, panel.inset(m.pad, m.pad), "top")
    _tiles(
        bar,
        Box(round(panel.center[0] - wide / 2), panel.y + m.pad + head, wide, high),
        tile,
        across,
    )


def _grid(brush: Brush, count: int, shape: Point) -> tuple[Point, Point, int]:
    """A tile's size, that of them all, and how many stand side by side."""
    gap, screen = brush.m.gap, brush.screen
    wide, high = round(brush.size * shape[0]), round(brush.size * shape[1])
    room = screen.width - 2 * brush.m.pad - gap
    # Narrower tiles are better than a second line, up to a point.
    wide = int(min(wide, max(room / max(count, 1) - gap, wide * 0.75)))
    across = max(min(count, int(room // (wide + gap))), 1)
    down = min(math.ceil(count / across), max(int(screen.height / 2 // (high + gap)), 1))
    return (wide, high), (across * (wide + gap) - gap, down * (high + gap) - gap), across


def _tiles(bar: "Bar", whole: Box, tile: Point, across: int) -> None:
    gap = bar.brush.m.gap
    for number, row in enumerate(bar.rows):
        at = (
            whole.x + number % across * (tile[0] + gap),
            whole.y + number // across * (tile[1] + gap),
        )
        if at[1] < whole.bottom:
            look = bar.button(row, at, tile)
            _tile(bar.brush, row, Box(*at, *tile), look.hovered, look.aiming)
            _corners(bar.brush, row, Box(*at, *tile), bar.prompts[row.identity])


def _tile(brush: Brush, row: Row, box: Box, hovered: bool, aiming: bool) -> None:
    theme, gap, tiny = brush.theme, brush.m.gap, brush.tiny
    tint, strength = brush.color(row.ability, row.tags), 1 if row.usable else 0.45
    brush.fill(box, theme.background)
    if row.cooldown:
        brush.fill(box, faded(tint, 0.3))
    elif row.is_ready:
        brush.fill(box, faded(tint, (0.34 if hovered or aiming else 0.2) * strength))
    if icon := brush.icon(row.ability, row.tags):
        # Clear of the words along the top.
        side = max(min(box.height - gap - tiny, box.width - gap), 1)
        under = box_at((box.center[0], box.bottom - gap / 2), (side, side), "bottom")
        brush.image(icon, under, faded(0xFFFFFFFF, strength))
    if row.cooldown:
        brush.screen.polygon(_sweep(box.inset(1, 1), row.cooldown_share), SHADOW)
    if not icon:
        inside = box.width - 2 * gap
        size = brush.small if brush.m.width(row.label, brush.small) <= inside else tiny
        lines = max(int((box.height - tiny * 1.5) / (size * 1.2)), 1)
        label, middle = brush.cut(row.label, inside, size, lines), box.center[1] + tiny * 0.35
        brush.write(
            label, (box.center[0], middle), size, faded(theme.text, strength), "center", inside
        )
    rim = theme.accent if aiming else theme.text if hovered else faded(tint, 0.9 * strength**2)
    brush.fill(box, rim, rim=max(brush.size / 15, 0.75) * (2 if aiming else 1))


def _corners(brush: Brush, row: Row, box: Box, key: str | None) -> None:
    """Its key, its count, and its price or, while it lasts, its cooldown."""
    theme, gap, tiny = brush.theme, brush.m.gap, brush.tiny
    if key:
        name = _KEY_NAMES.get(key) or key.rpartition("_")[2][:5].title()
        ink = theme.accent if row.usable else theme.faint
        brush.write(name, (box.x + gap + 1, box.y + 1), tiny, ink)
    if row.count > 1:
        corner = box.x + gap + 1, box.bottom - 1
        brush.write(f"x{row.count}", corner, tiny, theme.text, "bottom_left")
    # A narrow tile has no room for both at the top.
    right = box.right - gap - 1
    top = box.y + 1 if box.width > 4 * tiny else box.bottom - 1.35 * tiny
    if row.cooldown_left:
        brush.write(words.short(row.cooldown_left), (right, top), tiny, theme.text, "top_right")
        return
    for pool, cost in [pair for pair in row.price.items() if pair[1]][:2]:
        text = words.amount(cost)
        brush.write(text, (right, top), tiny, theme.text, "top_right")
        right -= brush.m.width(text, tiny) + tiny * 0.45
        brush.circle(right, top + tiny * 0.66, tiny * 0.27, brush.color(pool))
        right -= tiny * 0.55


def _sweep(box: Box, share: float) -> list[Point]:
    """The part of the box that a clock's hand has yet to pass."""
    start = (1 - share) * math.tau
    corner = math.atan2(box.width, box.height)
    corners = (corner, math.pi - corner, math.pi + corner, math.tau - corner, math.tau)
    points = [box.center]
    for angle in (start, *(each for each in corners if each > start)):
        across, up = math.sin(angle), math.cos(angle)
        reach = 0.5 / max(abs(across) / box.width, abs(up) / box.height)
        points.append((box.center[0] + across * reach, box.center[1] - up * reach))
    return points


def paint_overlay(bar: "Bar", brief: bool) -> None:
    brush, row = bar.brush, bar.aiming or bar.hovered
    boxes = list(bar.boxes.values())
    beside = bar.boxes.get(row.identity) if row else None
    if row:
        target = bar.likely_target(row)
        tooltip = _tooltip(bar, row, target)
        if row is bar.aiming or (row.option and row.option.id not in bar.stage.boxes):
            _marks(bar, row, target, tooltip.usable)
        lines = [line for line in _lines(brush, tooltip)[3 * brief :] if line[0]]
        if beside and lines:
            beside = paint_note(brush, lines, beside, is_under=bar.is_choice)
    refusal = bar.selection.refusal_now(bar.read.world)
    if refusal and bar.selection.refused_by == (bar.actor_id, bar.is_choice):
        screen = brush.screen
        middle = (
            boxes[len(boxes) // 2] if boxes else Box(screen.width / 2, screen.height * 0.8, 0, 0)
        )
        paint_note(
            brush, [(refusal, brush.small, 0xFFFFFFFF)], beside or middle, brush.theme.warning
        )


def _tooltip(bar: "Bar", row: Row, target: Target | None) -> Tooltip:
    picked = [each for each in bar.picked if each != target] if row is bar.aiming else []
    if picked:
        target = [*picked, target] if isinstance(target, Entity) else picked
    return tooltips.tooltip(bar.read, row, target, partial(bar.selection.foresight.of, bar.read))


def _marks(bar: "Bar", row: Row, target: Target | None, is_usable: bool) -> None:
    brush, stage = bar.brush, bar.stage
    color, rim = brush.theme.accent if is_usable else FOE, max(brush.size / 10, 1)
    caster = stage.perch(row.caster)
    if caster and caster.in_world and row.reach and row is bar.aiming:
        with brush.on(caster, stage.zoom):
            brush.circle(0, 0, row.reach * stage.zoom, faded(brush.theme.accent, 0.35), rim * 0.7)
    for each in (*bar.picked, target):
        if isinstance(each, Entity):
            perch = stage.perch(each)
        else:
            perch = _point(cast(Point, each)) if isinstance(each, tuple) else None
        if perch:
            across, down = (half + brush.m.gap for half in perch.half)
            with brush.on(perch, stage.zoom):
                radius = max(across, down) if perch.in_world else None
                brush.fill(Box(-across, -down, 2 * across, 2 * down), color, radius, rim)


def _point(place: Point) -> Perch:
    return Perch(float(place[0]), float(place[1]), in_world=True)


def _lines(brush: Brush, tooltip: Tooltip) -> list[Line]:
    theme, small = brush.theme, brush.small
    terms = " · ".join(filter(None, (words.price(tooltip.price), *tooltip.times)))
    return [
        (tooltip.title, brush.size, theme.accent),
        (terms, brush.tiny, theme.faint),
        (tooltip.text, small, theme.text),
        *((line, small, 0xA9DFB4FF) for line in tooltip.lines),
        (tooltip.why, small, 0xFF8F87FF),
    ]


def paint_note(
    brush: Brush, lines: list[Line], beside: Box, fill: int = 0, is_under: bool = False
) -> Box:
    """Over a box or under it, as there is room."""
    m = brush.m
    most = min(16 * m.size, brush.screen.width - 4 * m.inner)
    lines = _fitted(brush, lines, most)
    inside = min(max(m.width(text, size) for text, size, _ in lines) + 2, most)
    pad = m.gap if fill else m.inner * 0.7
    width, height = inside + 2 * m.inner, _height(brush, lines, inside) + 2 * pad
    above, below = beside.y - height - 2 * m.gap, beside.bottom + 2 * m.gap
    fits_below = below + height <= brush.screen.height
    top = below if fits_below and (is_under or above < 0) else above
    box = brush.within_picture(Box(beside.center[0] - width / 2, top, width, height))
    if fill:
        brush.fill(box, fill)
    else:
        brush.backing(box)
    _paragraphs(brush, lines, box.inset(m.inner, pad), "top_left")
    return box


def _fitted(brush: Brush, lines: list[Line], width: float) -> list[Line]:
    return [(brush.cut(text, width, size, 5), size, color) for text, size, color in lines if text]


def _height(brush: Brush, lines: list[Line], width: float) -> float:
    return sum(brush.m.height(text, width, size) for text, size, _ in lines)


def _paragraphs(brush: Brush, lines: list[Line], box: Box, anchor: Anchor) -> None:
    x, y = box.center[0] if anchor == "top" else box.x, box.y
    for text, size, color in lines:
        brush.write(text, (x, y), size, color, anchor, box.width)
        y += brush.m.height(text, box.width, size)
