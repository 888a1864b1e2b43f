"""When a field last changed, and by what."""

from imgui_bundle import imgui

from tickwork.messages import history
from tickwork.messages.history import Change, Timeline
from tickwork.services.editor import theme, widgets
from tickwork.services.editor.bench import Bench
from tickwork.services.editor.timeline.asking import entity_words, recall, value_words, write_words


class Why:
    def __init__(self, bench: Bench, entity: int, owner: str, field: str) -> None:
        self._field = owner, field, entity
        self.title = f"{owner}.{field}" + (f" of {entity_words(entity)}" if entity else "")
        # The latest first.
        self.changes: list[Change] = []
        self.is_open, self._has_news = True, False
        self._search: history.Search = recall(bench, history.FindChange(*self._field))
        self._is_searching = True

    def draw(self, bench: Bench, timeline: Timeline) -> int | None:
        """Returns a position that the user wants to see."""
        self._follow(bench)
        self.is_open = not imgui.small_button("Close")
        imgui.same_line()
        widgets.text(self.title, theme.ACCENT)
        wanted = None
        for change in self.changes:
            if imgui.small_button(f"tick {change.tick:,}##{change.position}"):
                wanted = change.position
            widgets.hint("Show that tick")
            imgui.same_line()
            widgets.text(f"from {value_words(change.old)} to {value_words(change.new)}")
            imgui.indent()
            for write in change.writes:
                widgets.faint(write_words(write))
            imgui.unindent()
        self._draw_end(bench, timeline)
        if self._has_news:
            imgui.set_scroll_here_y(1.0)
            self._has_news = False
        return wanted

    def _follow(self, bench: Bench) -> None:
        if self._is_searching:
            self._search, bench.is_animated = recall(bench, history.ReadSearch()), True
            self._is_searching = not self._search.is_done
            if self._search.is_done and self._search.change:
                self.changes.append(self._search.change)
            self._has_news = self._search.is_done

    def _draw_end(self, bench: Bench, timeline: Timeline) -> None:
        search = self._search
        tick = timeline.tick_at(max(search.reached, timeline.first))
        if self._is_searching:
            widgets.faint(f"Searching. It has not changed since tick {tick:,}")
        elif search.error:
            widgets.text(search.error, theme.REFUSAL)
        elif search.change is None:
            is_start = timeline.eras[0].reason == "start"
            since = "the world began" if is_start else f"tick {tick:,}, where the history begins"
            widgets.faint(f"No {'earlier ' * bool(self.changes)}change since {since}.")
        elif widgets.button("Before that", tip="Find the change before this one"):
            earlier = history.FindChange(*self._field, search.change.position - 1)
            self._search, self._is_searching = recall(bench, earlier), True
