"""One line that is rewritten on a terminal, and a plain line now and then in a pipe."""

import math
import os
import sys
import threading
import time
from collections.abc import Callable

_REDRAW_S, _PIPE_S = 0.2, 10.0


class Progress:
    """It draws from a thread, so that the clock goes on while every worker is in a long job."""

    def __init__(self, line: Callable[[], str]) -> None:
        self.line = line
        # Not looked up later, as a world in this process puts its own stream there while it plays.
        self._out = sys.stderr
        self._is_terminal = self._out.isatty() and os.environ.get("TERM") != "dumb"
        self._writing, self._closing = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._keep_drawing, name="progress", daemon=True)

    def __enter__(self) -> "Progress":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join()
        self._erase()

    def say(self, text: str) -> None:
        with self._writing:
            self._erase()
            print(text, flush=True)

    def _erase(self) -> None:
        if self._is_terminal:
            print("\r\x1b[K", end="", file=self._out, flush=True)

    def _keep_drawing(self) -> None:
        start = time.monotonic()
        # A night's run would fill a log, so lines in a pipe come further and further apart.
        while not self._closing.wait(
            _REDRAW_S if self._is_terminal else max(_PIPE_S, math.sqrt(time.monotonic() - start))
        ):
            with self._writing:
                if self._is_terminal:
                    columns = os.get_terminal_size(self._out.fileno()).columns or 80
                    text = f"\r{self.line()[: columns - 1]}\x1b[K"
                else:
                    text = f"{self.line()}\n"
                print(text, end="", file=self._out, flush=True)
