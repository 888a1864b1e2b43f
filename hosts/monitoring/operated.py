"""A server's command, under whatever its operator has asked for."""

import argparse
import os
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from tickwork.hosts.monitoring import log
from tickwork.messages.errors import ContentError, TickworkError

if TYPE_CHECKING:
    from tickwork.hosts.monitoring.monitor import Monitor


def operated(
    flags: argparse.Namespace, source: str, work: Callable[["Monitor | None"], int]
) -> int:
    """The exit status of `work`, which has a monitor to report to if anyone is listening."""
    as_json = getattr(flags, "log_format", "") == "json"
    if as_json and getattr(flags, "debug", False):
        raise ContentError("--debug needs the terminal, so it cannot go with --log-format json")
    address = getattr(flags, "metrics", None)
    # Taken, or a server that this one starts would answer for it.
    systemd = os.environ.pop("NOTIFY_SOCKET", "")
    if not (as_json or address or systemd):
        return work(None)
    from tickwork.hosts.monitoring.monitor import Monitor
    from tickwork.hosts.monitoring.records import scribing

    with ExitStack() as held:
        if as_json:
            held.enter_context(scribing(getattr(flags, "name", "") or _stem(flags.game), source))
        try:
            return work(held.enter_context(closing(Monitor(source, address, systemd))))
        except TickworkError as error:
            if not as_json:
                raise
            status = 2 if isinstance(error, ContentError) else 1
            log.note("fault", str(error), "error")
            log.note("stop", "it could not run", "error", status=status)
            return status


def _stem(game: str) -> str:
    path = Path(game).absolute()
    return (path.parent if path.name in ("game.toml", "main.py") else path).stem
