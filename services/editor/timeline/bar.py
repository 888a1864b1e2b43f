"""The bar: the reach of the history, its jumps and events, and the tick on show."""

from zlib import crc32

from imgui_bundle import imgui

from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.history import REFUSED, Timeline, era_at
from tickwork.services.editor import theme, widgets
from tickwork.services.editor.timeline.asking import jump_words

# How near the pointer a mark must be to be named.
_NEAR_PX = 3.0
_NAMES_MAX = 6


def color_of(event: str) -> imgui.ImVec4:
    if event == REFUSED:
        return theme.REFUSAL
    # From green to violet, which leaves red for refusals and yellow for jumps.
    return imgui.ImColor.hsv(0.25 + crc32(event.encode()) % 64 / 110, 0.5, 0.9).value


def time_words(ticks: int) -> str:
    minutes, tenths = divmod(ticks * 10 // TICKS_PER_SECOND, 600)
    return f"{minutes}:{tenths / 10:04.1f}"


class Bar:
    def __init__(self) -> None:
        # Held during a drag, or a growing history would slide beneath the pointer.
        self._span = (0, 1)
        self._left = self._width = 1.0
        self._is_held = False

    def draw(self, timeline: Timeline) -> int | None:
        """Returns the position under the pointer while it is pressed."""
        if not self._is_held:
            self._span = timeline.first, max(timeline.last, timeline.first + 1)
        corner, height = imgui.get_cursor_screen_pos(), widgets.em(1.7)
        width = max(imgui.get_content_region_avail().x, 16)
        self._left, self._width = corner.x + 4, width - 8
        imgui.invisible_button("bar", (width, height))
        self._is_held = imgui.is_item_active()
        ground = imgui.get_color_u32(imgui.Col_.frame_bg)
        far = imgui.ImVec2(corner.x + width, corner.y + height)
        imgui.get_window_draw_list().add_rect_filled(corner, far, ground, 3.0)
        self._paint(timeline, corner.y, height)
        pointed = self._position_at(imgui.get_mouse_pos().x)
        if imgui.is_item_hovered() and not self._is_held:
            self._describe(timeline, pointed)
        return pointed if self._is_held else None

    def _x_of(self, position: int) -> float:
        first, last = self._span
        return self._left + min(max((position - first) / (last - first), 0), 1) * self._width

    def _position_at(self, x: float) -> int:
        first, last = self._span
        return first + round(min(max((x - self._left) / self._width, 0), 1) * (last - first))

    def _paint(self, timeline: Timeline, top: float, height: float) -> None:
        canvas = imgui.get_window_draw_list()

        def stroke(position: int, color: int, start: float, end: float, half: float = 1) -> None:
            x = round(self._x_of(position))
            near = imgui.ImVec2(x - half, top + start * height)
            canvas.add_rect_filled(near, imgui.ImVec2(x + half, top + end * height), color)

        # Each name has a lane, so that a frequent event does not hide a rare one.
        lanes = min(len(timeline.marks), 4)
        for number, (name, positions) in enumerate(timeline.marks.items()):
            color, start = imgui.get_color_u32(color_of(name)), 0.2 + number % lanes * 0.6 / lanes
            for position in positions:
                stroke(position, color, start, start + 0.6 / lanes)
        for era in timeline.eras[1:]:
            stroke(era.position, imgui.get_color_u32(theme.WARNING), 0, 1)
        stroke(timeline.now, imgui.get_color_u32(imgui.Col_.text), 0, 1)
        if timeline.visited is not None:
            stroke(timeline.visited, imgui.get_color_u32(theme.ACCENT), 0, 1, half=2)

    def _describe(self, timeline: Timeline, position: int) -> None:
        def is_near(other: int) -> bool:
            return abs(self._x_of(other) - self._x_of(position)) <= _NEAR_PX

        position = min(position, timeline.last)
        imgui.begin_tooltip()
        widgets.text(f"tick {timeline.tick_at(position):,}")
        era = era_at(timeline.eras, position)
        if era.reason not in ("start", "kept"):
            widgets.text(f"after {jump_words(era.reason)}", theme.WARNING)
        names = [name for name, marks in timeline.marks.items() if any(map(is_near, marks))]
        for name in names[:_NAMES_MAX]:
            widgets.text("a refusal" if name == REFUSED else widgets.one_line(name), color_of(name))
        imgui.end_tooltip()
