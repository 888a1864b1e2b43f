"""The contract that every service meets, wherever it is placed."""

from collections.abc import Sequence
from typing import Any, ClassVar, Protocol

from tickwork.messages.protocol import AnyQuery, Kind, Message, Subscription, Welcome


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

    def close(self) -> None:
        """Give back devices and files."""
