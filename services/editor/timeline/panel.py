"""The timeline: scrubbing, a tick's orders and events, and a field's changes."""

import time

from imgui_bundle import imgui

from tickwork.messages import history
from tickwork.messages.errors import ProtocolError
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.protocol import Frame, Message
from tickwork.services.editor import theme, widgets
from tickwork.services.editor.bench import Bench, Panel
from tickwork.services.editor.timeline.asking import jump_words, recall
from tickwork.services.editor.timeline.bar import Bar, color_of, time_words
from tickwork.services.editor.timeline.why import Why

# While the run plays, so that an open editor costs a server little.
_REFRESH_S = 0.1


class Timeline(Panel):
    title, dock = "Timeline", "below"

    def __init__(self) -> None:
        self.why: Why | None = None
        self._bar, self._search = Bar(), ""
        # None if the host has no history to give, for the reason in `_trouble`.
        self.timeline: history.Timeline | None = None
        self._happenings = history.Happenings(0, [])
        self._trouble, self._read_at = "", (-1, "")
        self._read_s = 0.0

    def hear(self, bench: Bench, message: Message) -> None:
        """The host keeps history from the first question, so that must not wait to be drawn.

        Nor must the news that a visit has ended.
        """
        if isinstance(message, Frame) and (self._read_at[0] < 0 or bench.is_past):
            self._refresh(bench)

    def _refresh(self, bench: Bench) -> None:
        is_seeking = self.timeline is not None and self.timeline.is_seeking
        if self._read_at == (now := (bench.revision, self._search)) and not is_seeking:
            return
        self._read_at, self._read_s = now, time.monotonic()
        try:
            self._take(bench, recall(bench, history.ReadTimeline(self._search)))
            self._happenings = recall(bench, history.ReadTick(self._search))
        except ProtocolError as error:
            self.timeline, self._trouble = None, str(error)

    def _take(self, bench: Bench, timeline: history.Timeline) -> None:
        if timeline.notice and not (self.timeline and self.timeline.notice == timeline.notice):
            bench.say(timeline.notice, is_refusal=True)
        self.timeline, bench.is_past = timeline, timeline.visited is not None

    def draw(self, bench: Bench) -> None:
        if bench.paused or bench.is_past or time.monotonic() - self._read_s > _REFRESH_S:
            self._refresh(bench)
        if (timeline := self.timeline) is None:
            widgets.faint(self._trouble)
            return
        bench.is_animated |= timeline.is_seeking
        if about := bench.asked_about:
            bench.asked_about, self.why = None, None
            self.why = Why(bench, *about)
        self._draw_steps(bench, timeline)
        self._draw_state(bench, timeline)
        if (pointed := self._bar.draw(timeline)) is not None:
            self._visit(bench, pointed)
        width = imgui.get_content_region_avail().x * 0.45 if self.why else 0
        imgui.begin_child("happenings", (width, 0))
        self._draw_happenings()
        imgui.end_child()
        if self.why:
            imgui.same_line()
            self._draw_why(bench, self.why, timeline)

    def _visit(self, bench: Bench, position: int | None) -> None:
        assert self.timeline
        if position is not None:
            position = min(max(position, self.timeline.first), self.timeline.last)
            if position == self.timeline.last == self.timeline.now:
                position = None
        if position != self.timeline.visited:
            recall(bench, history.Visit(position))
            bench.revise()
            self._refresh(bench)

    def _draw_steps(self, bench: Bench, timeline: history.Timeline) -> None:
        at, key = timeline.now if timeline.visited is None else timeline.visited, imgui.Key
        stride = TICKS_PER_SECOND if imgui.get_io().key_shift else 1
        back = at - stride if at > timeline.first else None
        on = at + stride if at < timeline.last else None
        steps = [
            ("|<", "The oldest tick (Home)", key.home, None if back is None else timeline.first),
            ("<<", "The previous event ([)", key.left_bracket, timeline.previous_mark),
            ("<", "One tick back, or a second with Shift (comma)", key.comma, back),
            (">", "One tick on, or a second with Shift (full stop)", key.period, on),
            (">>", "The next event (])", key.right_bracket, timeline.next_mark),
        ]
        for label, tip, shortcut, goal in steps:
            is_asked = widgets.button(label, goal is not None, tip, widgets.em(1.7))
            if goal is not None and (is_asked or _is_pressed(bench, shortcut)):
                self._visit(bench, goal)
            imgui.same_line(0, widgets.em(0.15))
        is_asked = widgets.button("Now", bench.is_past, "Back to the present (End)")
        if is_asked or _is_pressed(bench, key.end):
            self._visit(bench, None)
        imgui.same_line()

    def _draw_state(self, bench: Bench, timeline: history.Timeline) -> None:
        is_there = timeline.visited is not None and not timeline.is_seeking
        tip = "Take the run itself to this tick"
        tip += "" if timeline.is_recording else ". What came after it is lost"
        if widgets.button("Go on from here", is_there, tip):
            recall(bench, history.GoOn())
            bench.revise()
        imgui.same_line()
        imgui.set_next_item_width(widgets.em(7))
        _, search = imgui.input_text_with_hint("##filter", "Filter", self._search)
        self._search = search[:200]
        imgui.same_line()
        reach = time_words(timeline.last - timeline.first)
        if timeline.visited is None:
            widgets.faint(f"tick {timeline.tick_at(timeline.now):,}   {reach} kept")
            return
        widgets.text(f"tick {timeline.tick_at(timeline.visited):,}", theme.ACCENT)
        imgui.same_line()
        gone = time_words(max(timeline.visited - timeline.first, 0))
        widgets.faint("seeking" if timeline.is_seeking else f"{gone} of {reach}")

    def _draw_happenings(self) -> None:
        happenings = self._happenings
        for line in happenings.lines:
            if line.kind == "jump":
                widgets.text(f"The world is as {jump_words(line.text)} made it", theme.WARNING)
                continue
            if line.kind == "event":
                widgets.text("event", color_of(line.text.partition(": ")[0]))
            else:
                widgets.faint(line.by or "host")
            imgui.same_line(max(widgets.em(4.5), imgui.get_item_rect_size().x + widgets.em(0.5)))
            widgets.text(line.text)
            widgets.hint(line.text)
            if line.refused:
                imgui.set_cursor_pos_x(widgets.em(4.5))
                widgets.text(f"refused: {line.refused}", theme.REFUSAL)
                widgets.hint(line.refused)
        if happenings.left_out:
            widgets.faint(f"and up to {happenings.left_out:,} more")
        elif not happenings.lines:
            matching = " that match" * bool(self._search)
            widgets.faint(f"No orders or events{matching} on tick {happenings.tick:,}")

    def _draw_why(self, bench: Bench, why: Why, timeline: history.Timeline) -> None:
        imgui.begin_child("why")
        imgui.push_text_wrap_pos(0)
        wanted = why.draw(bench, timeline)
        imgui.pop_text_wrap_pos()
        imgui.end_child()
        if wanted is not None:
            self._visit(bench, wanted)
        if not why.is_open:
            self.why = None


def _is_pressed(bench: Bench, key: imgui.Key) -> bool:
    """While the game plays, the keys are its own."""
    io = imgui.get_io()
    is_free = not (bench.is_playing or io.want_text_input or io.key_ctrl or io.key_alt)
    return is_free and imgui.is_key_pressed(key)
