"""How a menu looks."""

from collections.abc import Container
from contextlib import nullcontext
from typing import Any, cast

from tickwork.hosts.authoring.screen import Screen
from tickwork.hosts.menus.layout import Box, Metrics, Spot, is_card, track_of
from tickwork.hosts.menus.opened import Opened
from tickwork.messages import menus
from tickwork.messages.drawing import Anchor


def faded(color: Any, share: float) -> int:
    return cast(int, color & ~0xFF | round((color & 0xFF) * share))


def paint_backing(screen: Screen, panel: Box, theme: Any, m: Metrics) -> None:
    if theme.panel:
        cut = {"borders": theme.panel_borders, "scale": theme.panel_scale}
        screen.panel(theme.panel, panel[:2], panel[2:], slice=theme.panel_slice, **cut)
        return
    radius = m.size * theme.rounding * 1.8
    shadow = panel._replace(y=panel.y + m.gap).inset(-1, -1)
    screen.rect(shadow[:2], shadow[2:], round((theme.background & 0xFF) * 0.25), radius=radius + 1)
    screen.rect(panel[:2], panel[2:], theme.background, radius=radius)
    rim = max(m.size // 16, 0.5)
    screen.rect(panel[:2], panel[2:], theme.item, radius=radius, outline=rim)


class Painter:
    def __init__(self, screen: Screen, shown: Opened, waiting: Container[str]) -> None:
        """`waiting` has the keys of the buttons whose orders wait out a pause."""
        self._screen, self._shown, self._waiting = screen, shown, waiting
        self._layout, self._m = shown.layout, shown.layout.metrics
        self._theme: Any = shown.data.theme
        self._radius = self._m.size * self._theme.rounding

    def paint(self) -> None:
        layout, theme, m = self._layout, self._theme, self._m
        if self._shown.shades:
            self._fill(layout.area, theme.shade, 0)
        if not layout.is_bare:
            paint_backing(self._screen, layout.panel, theme, m)
        self._wrapped(self._shown.title, layout.title, layout.title.y, m.title_size, theme.text)
        body = layout.body
        with self._screen.clip(body[:2], body[2:]) if layout.scroll_max else nullcontext():
            for spot in layout.spots:
                if spot.box.bottom > body.y and spot.box.y < body.bottom:
                    self._widget(spot)
        if layout.scroll_max:
            rail = Box(body.right + (m.pad - m.bar) // 2, body.y, m.bar, body.height)
            whole = body.height + layout.scroll_max
            self._thumb(rail, body.height / whole, layout.scroll / layout.scroll_max)
        self._remarks()

    def _remarks(self) -> None:
        layout, theme, m, spot = self._layout, self._theme, self._m, self._shown.focused
        description = spot.widget.description if spot and not is_card(spot.widget) else ""
        if layout.footer.height:
            top = layout.footer.y + m.inner
            self._wrapped(description, layout.footer, top, m.small_size, theme.faint)
        if self._shown.refusal:
            self._bubble(self._shown.refusal, theme.warning, 0xFFFFFFFF)
        elif description and not layout.footer.height:
            self._bubble(description, theme.background, theme.text)

    def _bubble(self, text: str, fill: int, ink: int) -> None:
        """Under the panel or over it, and within the picture."""
        m, panel, (wide, high) = (
            self._m,
            self._layout.panel,
            (self._screen.width, self._screen.height),
        )
        inside = min(m.width(text, m.small_size) + 2, 24 * m.size, wide - 4 * m.inner)
        width, height = inside + 2 * m.inner, m.height(text, inside, m.small_size) + 2 * m.gap
        x = min(max(panel.center[0] - width / 2, m.gap), wide - width - m.gap)
        below, above = panel.bottom + 2 * m.gap, panel.y - height - 2 * m.gap
        y = below if below + height <= high else above if above >= 0 else high - height
        box = Box(round(x), round(y), width, height)
        self._fill(box, fill)
        self._wrapped(text, box.inset(m.inner, 0), box.y + m.gap, m.small_size, ink)

    def _widget(self, spot: Spot) -> None:
        widget, box, theme, m = spot.widget, spot.box, self._theme, self._m
        is_focused = widget.key == self._shown.focus
        is_live = widget.enabled and (
            isinstance(widget, menus.Field) or widget.key not in self._waiting
        )
        ink = theme.text if is_live else faded(theme.faint, 0.6)
        lit = theme.accent if is_live else ink
        if isinstance(widget, menus.Label):
            color = theme.faint if widget.faint else theme.text
            self._wrapped(widget.label, box, box.y, m.size, color)
            return
        if self._layout.is_bare:
            self._fill(box, theme.background)
        if isinstance(widget, menus.Listing):
            self._listing(spot, widget, is_focused, ink)
            return
        is_plain = isinstance(widget, menus.Button | menus.Submenu) and not is_card(widget)
        if is_focused and is_plain and is_live:
            is_down = self._shown.held == (widget.key, None)
            self._fill(box, faded(theme.accent, 0.75 if is_down else 1))
            ink = theme.on_accent
        else:
            self._fill(box, theme.item if is_live else faded(theme.item, 0.5))
            if is_focused:
                self._fill(box, faded(lit, 0.1))
                self._ring(box, lit)
        if isinstance(widget, menus.Button | menus.Submenu):
            (self._button if is_plain else self._card)(spot, ink)
            return
        left = box.inset(m.inner, 0)
        self._line(widget.label, left._replace(width=spot.control.x - left.x), ink, "left")
        self._control(spot, ink, lit, lit if is_focused else theme.faint)

    def _button(self, spot: Spot, ink: int) -> None:
        widget, m = spot.widget, self._m
        inside = spot.box.inset(m.gap, 0)
        if isinstance(widget, menus.Submenu):
            self._chevron((spot.box.right - m.inner - m.gap, inside.center[1]), 1, ink)
        elif isinstance(widget, menus.Button) and widget.image:
            side, x = m.line - 2 * m.gap, inside.x + m.gap
            at = (x + side / 2, inside.center[1]) if widget.label else inside.center
            self._image(widget, at, side)
            inside = inside._replace(x=x + side, width=inside.width - side - m.gap)
        self._line(widget.label, inside, ink, "center")

    def _card(self, spot: Spot, ink: int) -> None:
        card, m = spot.widget, self._m
        assert isinstance(card, menus.Button)
        inside = spot.box.inset(m.inner, m.pad)
        y = inside.y
        if card.image:
            self._image(card, (inside.center[0], y + m.image / 2), m.image)
            y += m.image + m.gap
        is_lit = card.key == self._shown.focus and ink == self._theme.text
        self._wrapped(card.label, inside, y, m.size, self._theme.accent if is_lit else ink)
        y += m.height(card.label, inside.width) + m.gap
        color = self._theme.faint if card.enabled else ink
        self._wrapped(card.description, inside, y, m.small_size, color)

    def _control(self, spot: Spot, ink: int, lit: int, arrows: int) -> None:
        widget, box, m, theme = spot.widget, spot.control, self._m, self._theme
        middle, dull = box.center[1], faded(theme.faint, 0.35)
        match widget:
            case menus.Toggle():
                is_on, half = bool(self._shown.value(widget)), round(m.size * 0.5)
                self._fill(
                    Box(box.x, middle - half, box.width, 2 * half), lit if is_on else dull, half
                )
                at = box.right - half if is_on else box.x + half, middle
                self._screen.circle(at, half * 0.72, theme.on_accent if is_on else ink)
            case menus.Choice():
                self._chevron((box.x + m.gap, middle), -1, arrows)
                self._chevron((box.right - m.gap, middle), 1, arrows)
                option = widget.options[self._shown.index(widget)]
                self._line(option, box.inset(m.size, 0), ink, "center")
            case menus.Slider():
                rail = track_of(spot, m)._replace(y=middle - m.bar / 2, height=m.bar)
                share = (float(self._shown.value(widget)) - widget.low) / (widget.high - widget.low)
                filled = rail._replace(width=rail.width * min(max(share, 0), 1))
                self._fill(rail, dull, m.bar / 2)
                self._fill(filled, lit, m.bar / 2)
                self._screen.circle((filled.right, middle), m.size * 0.38, ink)
                figure = box._replace(
                    x=rail.right + m.gap * 2, width=box.right - rail.right - m.gap * 2
                )
                self._line(widget.shown, figure, ink, "right")
            case menus.Field():
                self._field(box, widget, ink)

    def _field(self, box: Box, field: menus.Field, ink: int) -> None:
        m, draft, theme = self._m, self._shown.draft, self._theme
        draft = draft if draft and draft.key == field.key else None
        well = theme.item if theme.panel else faded(theme.background, 0.9)
        self._fill(box, well, self._radius * 0.6)
        inside, text = (
            box.inset(2 * m.gap, 0),
            draft.text if draft else str(self._shown.value(field)),
        )
        if not text:
            self._line(field.placeholder, inside, faded(theme.faint, 0.7), "left")
        if draft is None:
            self._line(text, inside, ink, "left")
            return
        x = inside.x - draft.shift_in(inside.width, m.width)
        with self._screen.clip((inside.x, box.y), (inside.width, box.height)):
            self._screen.text(text, (x, box.center[1]), m.size, ink, "left", font=theme.font)
        caret = x + m.width(text[: draft.caret]), box.center[1]
        self._screen.rect(caret, (max(m.size // 12, 1), m.size), theme.accent, "left")

    def _listing(self, spot: Spot, listing: menus.Listing, is_focused: bool, ink: int) -> None:
        m, theme, box = self._m, self._theme, spot.control
        heading = spot.box._replace(height=m.list_line).inset(m.gap, 0)
        self._line(listing.label, heading, theme.faint, "left")
        self._fill(box, theme.item)
        scrolls, marked = listing.count > spot.rows, self._shown.index(listing)
        if scrolls and listing.label:
            self._line(f"{marked + 1:,} / {listing.count:,}", heading, theme.faint, "right")
        width = box.width - (m.bar + 2 * m.gap) * scrolls
        for row, item in enumerate(listing.items[: spot.rows]):
            line, color = Box(box.x, box.y + row * m.list_line, width, m.list_line), ink
            if listing.first + row == marked and listing.enabled:
                self._fill(line, faded(theme.accent, 1 if is_focused else 0.18))
                color = theme.on_accent if is_focused else ink
            self._line(item, line.inset(m.inner, 0), color, "left")
        if is_focused and not (
            listing.enabled and 0 <= marked - listing.first < len(listing.items)
        ):
            self._ring(box, theme.accent)
        if scrolls:
            rail = Box(box.right - m.bar - m.gap, box.y + m.gap, m.bar, box.height - 2 * m.gap)
            self._thumb(
                rail, spot.rows / listing.count, listing.first / (listing.count - spot.rows)
            )

    def _thumb(self, rail: Box, share: float, along: float) -> None:
        height = min(max(rail.height * share, self._m.size), rail.height)
        thumb = rail._replace(y=rail.y + (rail.height - height) * min(along, 1), height=height)
        self._fill(rail, self._theme.item, rail.width / 2)
        self._fill(thumb, self._theme.faint, rail.width / 2)

    def _image(self, button: menus.Button, at: tuple[float, float], side: float) -> None:
        tint = 0xFFFFFFFF if button.enabled else 0xFFFFFF60
        self._screen.image(button.image, at, 1, tint, "center", size=(side, side))

    def _chevron(self, at: tuple[float, float], side: int, color: int) -> None:
        (x, y), reach = at, self._m.size * 0.28
        back, tip = x - side * reach / 2, x + side * reach / 2
        points = [(back, y - reach), (tip, y), (back, y + reach)]
        self._screen.polyline(points, color, width=max(self._m.size / 9, 1))

    def _ring(self, box: Box, color: int) -> None:
        rim = max(round(self._m.size / 12), 1)
        self._screen.rect(box[:2], box[2:], color, radius=self._radius, outline=rim)

    def _fill(self, box: Box, color: int, radius: float | None = None) -> None:
        if color & 0xFF:
            radius = self._radius if radius is None else radius
            self._screen.rect(box[:2], box[2:], color, radius=radius)

    def _line(self, text: str, box: Box, color: int, side: Anchor) -> None:
        """One line, which ends in dots if it is too long."""
        if text := self._m.cut(text.replace("\n", " "), box.width):
            x = box.x if side == "left" else box.right if side == "right" else box.center[0]
            self._screen.text(
                text, (x, box.center[1]), self._m.size, color, side, font=self._theme.font
            )

    def _wrapped(self, text: str, box: Box, y: float, size: float, color: int) -> None:
        if text:
            at, font = (box.center[0], y), self._theme.font
            self._screen.text(text, at, size, color, "top", font=font, width=max(box.width, 1))
