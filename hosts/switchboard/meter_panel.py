"""The F3 overlay: a table of frame times, with a graph to each row."""

from tickwork.hosts.authoring.screen import Screen
from tickwork.hosts.supervision.plan import (
    GAUGE_LETTERS,
    HISTORY_READINGS,
    METER_HEADINGS,
    MeterReport,
    MeterRow,
)
from tickwork.messages.drawing import AnyShape
from tickwork.messages.protocol import TICK_MS

# Lengths are for a picture at least this high, and scaled to the game's.
_HEIGHT = 290
_MARGIN, _LINE, _TEXT = 6, 12, 9
# Where the name begins, where each figure ends, and where the graph and the gauges begin.
_NAME, _FIGURES, _GRAPH, _GAUGES, _WIDTH = 4, (86, 126, 154, 192), 200, 254, 318
_BAR = 2
_NAME_LETTERS = 12
_DIM, _NET = "#a0a8b4", "#8fd0ff"
_NET_COLUMNS, _FOOT_LINES_MAX = 3, 12


def meter_panel(size: tuple[float, float], report: MeterReport) -> list[AnyShape]:
    unit = min(size[0] / (_WIDTH + 2 * _MARGIN), size[1] / _HEIGHT)
    figures = report.footnotes()[: _NET_COLUMNS * _FOOT_LINES_MAX]
    net = [figures[at : at + _NET_COLUMNS] for at in range(0, len(figures), _NET_COLUMNS)]
    room = int((size[1] / unit - 2 * _MARGIN) / _LINE) - 3 - len(net)
    rows, panel = report.rows[:room], _Panel(size, unit)
    panel.rect(0, 0, _WIDTH, (len(rows) + len(net) + 2) * _LINE + 4, "#000000d0")
    more = f"    {len(report.rows) - room} more in `tickwork top`" * (len(report.rows) > room)
    panel.text(f"tick {report.tick:,}    entities {report.entities:,}{more}", _NAME, 0)
    for heading, right in zip(METER_HEADINGS, _FIGURES, strict=True):
        panel.text(heading, right, 1, _DIM, ends=True)
    for line, row in enumerate(rows, start=2):
        panel.text(row.name[:_NAME_LETTERS], _NAME, line)
        for figure, right in zip(row.figures(), _FIGURES, strict=True):
            panel.text(figure, right, line, ends=True)
        panel.graph(row, line)
        panel.text(row.gauges_text()[:GAUGE_LETTERS], _GAUGES, line, _DIM)
    for line, texts in enumerate(net, start=len(rows) + 2):
        for column, text in enumerate(texts):
            panel.text(text, _NAME + column * _WIDTH / _NET_COLUMNS, line, _NET)
    return panel.screen.shapes


class _Panel:
    def __init__(self, size: tuple[float, float], unit: float) -> None:
        self.screen, self._unit = Screen(size), unit

    def rect(self, x: float, y: float, width: float, height: float, color: str) -> None:
        self.screen.rect(self._at(x, y), (width * self._unit, height * self._unit), color)

    def text(
        self, text: str, x: float, line: int, color: str = "white", ends: bool = False
    ) -> None:
        if text:
            at, size = self._at(x, 2 + line * _LINE), _TEXT * self._unit
            self.screen.text(text, at, size, color, anchor="top_right" if ends else "top_left")

    def graph(self, row: MeterRow, line: int) -> None:
        """The newest is at the right. Colour compares a frame with a tick's length."""
        bottom, left = (line + 1) * _LINE, _GRAPH + (HISTORY_READINGS - len(row.history_ms)) * _BAR
        for index, (worst_ms, share) in enumerate(zip(row.history_ms, row.shares(), strict=True)):
            if worst_ms:
                height = max(share * (_LINE - 3), 1)
                self.rect(left + index * _BAR, bottom - height, _BAR, height, _color(worst_ms))

    def _at(self, x: float, y: float) -> tuple[float, float]:
        return (_MARGIN + x) * self._unit, (_MARGIN + y) * self._unit


def _color(spent_ms: float) -> str:
    return "#ff5a5a" if spent_ms > TICK_MS else "gold" if spent_ms > TICK_MS / 2 else "#5ad47a"
