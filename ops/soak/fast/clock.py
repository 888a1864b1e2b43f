"""Time that passes only when it is told to, for the host's code and for the game's."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import Any
from unittest.mock import patch

from tickwork.hosts.authoring.importing import GameImporter
from tickwork.hosts.guard.rules import RULES

# Those whose readings decide something. Lua's limit on an endless loop keeps the real clock.
_HOSTS = (
    "hosts.recordings.chronicle", "hosts.computing.computing", "hosts.switchboard.hub",
    "hosts.ticking.inbox", "hosts.ticking.live", "hosts.switchboard.lockstep",
    "hosts.switchboard.publisher", "hosts.ticking.session", "hosts.turns.live", "messages.loop",
)  # fmt: skip
_READINGS = ("time", "monotonic", "perf_counter", "process_time", "thread_time")
_CALENDARS = ("localtime", "gmtime", "ctime")


class Clock:
    """The game's wall clock begins at `epoch_ns`, and runs `pace` times as fast as the host's."""

    def __init__(self, epoch_ns: int, pace: int) -> None:
        self.now_ns, self.epoch_ns, self._pace = 10**9, epoch_ns, pace

    def _wall_ns(self) -> int:
        self.epoch_ns += 1009 * self._pace  # so that two readings in one tick differ
        return self.epoch_ns + self.now_ns * self._pace

    @contextmanager
    def for_hosts(self) -> Iterator[None]:
        def seconds() -> float:
            return self.now_ns / 1e9

        readings = {"monotonic_ns": lambda: self.now_ns, "monotonic": seconds}
        with ExitStack() as patches:
            for module in [import_module(f"tickwork.{name}") for name in _HOSTS]:
                for name, reading in {**readings, "perf_counter": seconds}.items():
                    if hasattr(module, name):
                        patches.enter_context(patch.object(module, name, reading))
            yield

    @contextmanager
    def for_game(self) -> Iterator[None]:
        """Not for a guarded game, whose guard knows the real functions and names the line."""
        RULES.catch_up()
        readings: dict[str, Callable[..., Any]] = {}
        for name in _READINGS:
            readings |= {name: lambda: self._wall_ns() / 1e9, f"{name}_ns": self._wall_ns}
        for name in _CALENDARS:
            readings[name] = self._calendar(getattr(time, name))
        stand_ins = {name: _for_games(getattr(time, name), own) for name, own in readings.items()}
        with patch.dict(vars(time), stand_ins):
            yield

    def _calendar(self, real: Callable[[float], Any]) -> Callable[..., Any]:
        return lambda at=None: real(self._wall_ns() / 1e9 if at is None else at)


def _for_games(real: Callable[..., Any], simulated: Callable[..., Any]) -> Callable[..., Any]:
    """Libraries and other threads go on reading the real clock."""

    def read(*arguments: Any) -> Any:
        is_game = isinstance(sys._getframe(1).f_globals.get("__loader__"), GameImporter)
        return (simulated if is_game else real)(*arguments)

    return read
