"""SIGTERM at the edges: before a server has a world, twice over, and with nowhere to save."""

import os
import signal
from collections.abc import Callable
from time import monotonic, strftime
from typing import TYPE_CHECKING

from tickwork.hosts.monitoring import log
from tickwork.messages.errors import TickworkError
from tickwork.messages.system.terminal import join_command

if TYPE_CHECKING:
    from tickwork.hosts.saves.save import Save

_ECHO_S = 0.25
_REPRIEVE_S = 3.0


def exit_on_sigterm() -> None:
    """Until a server takes the signal over, it has written nothing that a crash would spoil."""
    signal.signal(signal.SIGTERM, _exit_now)


def _exit_now(*_: object) -> None:
    log.note("stop", "stopped before the game had loaded", status=0)
    os._exit(0)  # an exception would be taken for a fault in the game that is loading


def keep_exit_status() -> None:
    """Call once the server has handed the signal back, and has only its result left to tell."""
    if signal.getsignal(signal.SIGTERM) is _exit_now:
        signal.signal(signal.SIGTERM, lambda *_: None)


class Echoes:
    """`timeout` signals a process and then its group. That is one request, and not two."""

    def __init__(self) -> None:
        self._first_at: float | None = None

    @property
    def was_terminated(self) -> bool:
        return self._first_at is not None

    def is_echo(self, number: int) -> bool:
        if number != signal.SIGTERM:
            return False
        if self._first_at is None:
            self._first_at = monotonic()
            return False
        return monotonic() - self._first_at < _ECHO_S


def rescue(game: str, save: Callable[[], "Save"], advice: str = "", label: str = "") -> None:
    """Save a world that was given no place, under a name that replaces no earlier one."""
    from tickwork.content.user_files import game_folder
    from tickwork.hosts.saves.files import SUFFIX, write_save

    name = f"{strftime('%Y%m%d-%H%M%S')}-{os.getpid()}{label}{SUFFIX}"
    path = game_folder(game) / "stopped" / name
    try:
        write_save(path, save().encode())
    except TickworkError as error:
        log.tell("save_failed", f"{error} {advice}".rstrip(), "error", "tickwork: ")
    else:
        quoted = join_command([str(path)])
        text = f"the world is saved, and `tickwork run` opens it with --load {quoted}"
        log.tell("save", f"{text}\n{advice}".rstrip(), "warning", "tickwork: ", path=path)


class Reprieve:
    """For a kernel's process. A signal to a whole cgroup reaches it along with its supervisor,
    whose order to stop and save is then on its way. With no such order, it dies a little late.
    """

    def __init__(self) -> None:
        self.is_stopping: Callable[[], bool] = lambda: False

    def hear(self, *_: object) -> None:
        import threading

        timer = threading.Timer(_REPRIEVE_S, self._expire)
        timer.daemon = True
        timer.start()

    def _expire(self) -> None:
        if not self.is_stopping():
            os.write(2, b"it was sent SIGTERM\n")
            os._exit(128 + signal.SIGTERM)
