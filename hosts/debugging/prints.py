"""What a game's functions print: with its tick, at once, and only the first time."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any, TextIO

from tickwork.hosts.debugging.frames import is_debuggers, is_routine_call
from tickwork.hosts.debugging.repeats import Printed, hold_print, is_repeating
from tickwork.messages.notices import stamped
from tickwork.messages.wording import fit_for


def _tick_of(frame: FrameType | None) -> int | None:
    """That of the game's function which is writing. Looked for now, so that no tick pays for it."""
    while frame and not is_debuggers(frame):
        if is_routine_call(frame):
            return int(frame.f_locals["world"].tick)
        frame = frame.f_back
    return None


class _Stamping:
    """The game's text goes out in whole lines, so that whatever follows begins its own."""

    def __init__(self, stream: TextIO, name: str) -> None:
        self.stream, self._name = stream, name
        self._tick, self._unfinished = 0, ""
        # Whether someone else, such as a game's top level, has left a line open.
        self._line_is_open = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    def write(self, text: str) -> int:
        tick = _tick_of(sys._getframe(1))
        if tick is None:
            self._release()
            self._line_is_open = not text.endswith("\n") if text else self._line_is_open
            return self.stream.write(text)
        if is_repeating():
            hold_print(self._name, text)
        else:
            self.write_for(tick, text)
        return len(text)

    def write_for(self, tick: int, text: str) -> None:
        if tick != self._tick:
            self._release()
        lines, ended, rest = (self._unfinished + text).rpartition("\n")
        self._tick, self._unfinished = tick, rest
        if ended:
            self._put(lines)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def flush(self) -> None:
        self._release()
        self.stream.flush()

    def finish(self) -> None:
        self._release()
        if self._line_is_open:
            self.stream.write("\n")

    def _release(self) -> None:
        if unfinished := self._unfinished:
            self._unfinished = ""
            self._put(unfinished)

    def _put(self, lines: str) -> None:
        opening, self._line_is_open = "\n" * self._line_is_open, False
        # Whether anybody reads must not decide whether a tick fails.
        with suppress(OSError):
            text = f"{opening}{stamped(self._tick, lines)}\n"
            self.stream.write(fit_for(self.stream, text))
            self.stream.flush()


def print_held(tick: int, held: Iterable[Printed]) -> None:
    """Call within `stamping_prints`."""
    for name, text in held:
        if isinstance(stream := getattr(sys, name), _Stamping):
            stream.write_for(tick, text)


@contextmanager
def stamping_prints() -> Iterator[None]:
    streams = {name: getattr(sys, name) for name in ("stdout", "stderr")}
    wrappers = {
        name: _Stamping(stream, name)
        for name, stream in streams.items()
        if stream is not None and not isinstance(stream, _Stamping)
    }
    for name, wrapper in wrappers.items():
        setattr(sys, name, wrapper)
    try:
        yield
    finally:
        for name, wrapper in wrappers.items():
            wrapper.finish()
            if getattr(sys, name) is wrapper:  # pytest swaps them at a breakpoint
                setattr(sys, name, wrapper.stream)
