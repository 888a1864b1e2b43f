"""The contract that every service meets, wherever it is placed."""

import os
import runpy
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, ClassVar, Protocol, TypeVar

import msgspec

from tickwork.messages.documents import convert
from tickwork.messages.errors import ContentError, GameFault, suggest
from tickwork.messages.protocol import (
    AnyQuery,
    Fault,
    Finish,
    Finished,
    Frame,
    Kind,
    Message,
    Seen,
    Subscription,
    Welcome,
)

Options = TypeVar("Options", bound=msgspec.Struct)


class Host(Protocol):
    """What a service may call while it works."""

    def ask(self, query: AnyQuery) -> Any:
        """The answer to `query`. Raises `ProtocolError` where it names something unknown."""

    def beat(self) -> None:
        """Show life from inside a long call that is no hang. Cheap to call often."""


class Service:
    """A handler from messages to messages. It has no socket and no loop of its own.

    The constructor takes no arguments, and does the slow set-up that needs no game. Raise
    `ContentError` or `GameFault` where the game is wrong, which ends the run. Any other exception
    is the service's own failure, and it is restarted. Text for the user goes to standard error.
    """

    kind: ClassVar[Kind]
    # One that makes frames at its own pace, as a renderer does, counts them here for timing.
    frames_made: int | None = None
    # A file descriptor that a thread of its own makes readable, to have `poll` called at once.
    wakes: int | None = None

    def start(self, welcome: Welcome, host: Host) -> Subscription:
        """Get ready to serve. Called again, with a keyframe to follow, after a lost connection."""
        return Subscription()

    def handle(self, message: Message) -> Sequence[Message]:
        """Take one message. Whoever runs the service answers `Frame` and `Finish` for it."""
        return ()

    def due_ns(self) -> int | None:
        """When `poll` next has work, on the monotonic clock, or None for no such time."""
        return None

    def poll(self, now_ns: int) -> Sequence[Message]:
        """Do timed work. Called once `due_ns` has come and waiting messages are handled."""
        return ()

    def gauges(self) -> dict[str, float]:
        """Figures to show beside its frame times, such as {"voices": 12}."""
        return {}

    def trace(self) -> None:
        """Called after `start` in a run that is traced, to `probe` what is worth seeing."""

    def close(self) -> None:
        """Give back devices and files."""


def respond(service: Service, message: Message) -> Sequence[Message]:
    """All that a service sends back for one message."""
    replies = service.handle(message)
    if type(message) is Frame:
        return [*replies, Seen()]
    return [*replies, Finished()] if type(message) is Finish else replies


def as_fault(error: ContentError | GameFault) -> Fault:
    return Fault(str(error), content=isinstance(error, ContentError))


def read_options(welcome: Welcome, shape: type[Options], service: str) -> Options:
    """The profile's options for a service, checked against a msgspec struct."""
    known = [field.name for field in msgspec.structs.fields(shape)]
    for name in welcome.options.keys() - known:
        raise ContentError(f"{service}: there is no option {name!r}. {suggest(name, known)}")
    return convert(welcome.options, shape, service, "options")


def _run_file(path: str) -> dict[str, Any]:
    # Last, so that a file beside it cannot stand in for one of the engine's imports.
    if (folder := os.path.dirname(os.path.realpath(path))) not in sys.path:
        sys.path.append(folder)
    return runpy.run_path(path)


def make_service(handler: str) -> Service:
    """An instance of the class named as `package.module:Class` or `path/to/file.py:Class`."""
    source, _, name = handler.rpartition(":")
    try:
        names = _run_file(source) if source.endswith(".py") else vars(import_module(source))
    except (ModuleNotFoundError, FileNotFoundError, ValueError) as error:
        raise ContentError(f"{handler}: {error}") from error
    kind = names.get(name)
    if not (isinstance(kind, type) and issubclass(kind, Service) and hasattr(kind, "kind")):
        raise ContentError(f"{handler}: that is not a subclass of tw.Service with a `kind`")
    return kind()
