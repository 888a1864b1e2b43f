"""What the hosts need of a network. `transport` has the real one, and a simulated one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

# Nanoseconds, from any start.
Clock = Callable[[], int]
Address = tuple[str, int]


class Network(Protocol):
    """One datagram socket, which never blocks."""

    address: Address

    def send(self, data: bytes, to: Address) -> None: ...
    def receive(self) -> list[tuple[bytes, Address]]: ...
    def close(self) -> None: ...


@dataclass(slots=True)
class LinkStats:
    """Bytes are as on the wire, with IP and UDP headers. Rates and loss are of the last seconds."""

    round_trip_ns: int = 0
    jitter_ns: int = 0
    loss: float = 0.0
    sent_per_second: float = 0.0
    received_per_second: float = 0.0
    sent_bytes: int = 0
    received_bytes: int = 0


class Link(Protocol):
    """An authenticated, encrypted connection. Nothing forged or repeated comes out of it."""

    stats: LinkStats
    is_open: bool
    # Why it has ended, or nothing while it opens or is open.
    ended: str

    def send(self, message: bytes) -> None:
        """It arrives whole or not at all, in any order, and is not sent again."""

    def post(self, message: bytes) -> None:
        """It arrives once, after all that was posted before it. It never holds up a `send`."""

    def receive(self) -> list[bytes]: ...

    def close(self, reason: str) -> None:
        """What was posted goes first, if it can. The other end is told the reason."""
