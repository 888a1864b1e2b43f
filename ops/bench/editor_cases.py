"""What the benchmark `editor` does in the editor. Each `yield` waits for one picture."""

from collections.abc import Callable, Generator, Iterator
from time import perf_counter, process_time

import numpy as np
from imgui_bundle import imgui

from tickwork.messages import editing
from tickwork.messages.errors import TickworkError
from tickwork.ops.bench.measure import LimitRow
from tickwork.ops.bench.puppet import Puppet
from tickwork.services.editor.viewport.panel import Viewport

_FLOOR_MS = 16.7
_PATIENCE_S, _WARM_UP = 30, 5
# In the first layout.
_SEARCH_BOX, _ROWS = (120, 130), (120, 300)
# Typed a letter at a time. The first matches everything at each letter, and the second narrows.
_WORDS, _FRAMES_A_KEY = ("velo", "4217"), 6
_DRAGGED = "box-0"

Step = Callable[[int], Iterator[None]]


def play_through(puppet: Puppet, frames: int, report: Callable[[LimitRow], None]) -> Iterator[None]:
    bench = puppet.bench
    bench.edit(editing.OpenLevel())
    yield from _until(lambda: bench.paused and bench.shows_records, "the level")
    report((yield from _dragging(puppet, frames)))
    report((yield from _listing(puppet, frames, "editor-list-level")))
    bench.edit(editing.Play())
    yield from _until(lambda: bench.is_playing, "play")
    tick, began_s = bench.moment.tick, perf_counter()
    row = yield from _timed("editor-play", frames, _waiting, lambda: puppet.busy_s)
    rates = {"ticks": bench.moment.tick - tick, "pictures": _WARM_UP + frames}
    span_s = perf_counter() - began_s
    row.parts = (row.parts or {}) | {f"{name}/s": round(n / span_s) for name, n in rates.items()}
    report(row)
    bench.command("pause")
    yield from _until(lambda: bench.paused, "the pause")
    report((yield from _listing(puppet, frames, "editor-list-world")))
    puppet.leave()


def _timed(
    name: str, frames: int, step: Step, clock: Callable[[], float]
) -> Generator[None, None, LimitRow]:
    """The floor is for the 95th percentile, as a median would hide each key's search."""
    marks = []
    for frame in range(_WARM_UP + frames + 1):
        marks.append((clock(), process_time()))
        yield from step(frame)
    wall, cpu = 1000 * np.diff(marks[_WARM_UP:], axis=0).T
    figures = {
        "median": np.median(wall),
        "worst": wall.max(),
        "CPU median": np.median(cpu),
        "CPU 95%": np.percentile(cpu, 95),
    }
    parts = {key: round(float(figure), 2) for key, figure in figures.items()}
    return LimitRow.of(name, float(np.percentile(wall, 95)), _FLOOR_MS, parts=parts)


def _until(condition: Callable[[], object], what: str) -> Iterator[None]:
    deadline_s = perf_counter() + _PATIENCE_S
    yield
    while not condition():
        if perf_counter() > deadline_s:
            raise TickworkError(f"the editor did not show {what} in {_PATIENCE_S} s")
        yield


def _waiting(frame: int) -> Iterator[None]:
    yield


def _point(pixel: tuple[float, float]) -> Iterator[None]:
    imgui.get_io().add_mouse_pos_event(*pixel)
    yield


def _press(is_down: bool) -> Iterator[None]:
    imgui.get_io().add_mouse_button_event(0, is_down)
    yield


def _tap(key: imgui.Key) -> None:
    for is_down in True, False:
        imgui.get_io().add_key_event(key, is_down)


def _listing(puppet: Puppet, frames: int, name: str) -> Generator[None, None, LimitRow]:
    io, keys = imgui.get_io(), "".join(word + "\b" * len(word) for word in _WORDS)

    def step(frame: int) -> Iterator[None]:
        io.add_mouse_wheel_event(0, -3)
        if frame % _FRAMES_A_KEY == 0:
            key = keys[frame // _FRAMES_A_KEY % len(keys)]
            _tap(imgui.Key.backspace) if key == "\b" else io.add_input_character(ord(key))
        yield

    for each in _point(_SEARCH_BOX), _press(True), _press(False), _point(_ROWS):
        yield from each
    yield from _until(lambda: io.want_text_input, "the search box's caret")
    row = yield from _timed(name, frames, step, lambda: puppet.busy_s)
    _tap(imgui.Key.escape)  # which empties the box again
    yield from _until(lambda: not io.want_text_input, "the whole list")
    return row


def _dragging(puppet: Puppet, frames: int) -> Generator[None, None, LimitRow]:
    bench, usual_hz = puppet.bench, puppet.screen.refresh_hz
    (viewport,) = (each for each in puppet.shell.panels if isinstance(each, Viewport))
    bench.selection = [_DRAGGED]
    yield from _until(lambda: viewport.scene and viewport.scene.grips, "the handles")
    assert viewport.scene
    x, y = next(each for each in viewport.scene.grips if each.axes == (0,)).line[-1].round()
    entity = bench.edit(editing.ReadTarget(_DRAGGED)).entity
    (at,) = np.flatnonzero(bench.moment.views["Box"]["id"] == entity)

    def shown_x() -> float:
        return float(bench.moment.views["Box"]["Pos.x"][at])

    def step(frame: int) -> Iterator[None]:
        before = shown_x()
        imgui.get_io().add_mouse_pos_event(x + 10 + frame % 40, y)
        yield from _until(lambda: shown_x() != before, "the move")

    yield from _point((x, y))
    yield from _press(True)
    puppet.screen.refresh_hz = 1e6  # so that waiting for a display's next refresh is left out
    row = yield from _timed("editor-drag", frames, step, perf_counter)
    puppet.screen.refresh_hz = usual_hz
    yield from _press(False)
    return row
