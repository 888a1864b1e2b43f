"""The two halves of a way to play: rollback, or server authority.

In both, the server's clock decides which orders each tick has. A client stamps its orders with a
tick far enough ahead that they come in time, and one that comes late goes to the next open tick.
The modes differ only in what goes back down, and in what the client does with that.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from msgspec import Struct

from tickwork.hosts.net.links import Link
from tickwork.kernel.journal import Entry
from tickwork.messages.orders import Order, Outcome

Mode = Literal["rollback", "authority"]


class Match(Struct, frozen=True):
    """What a client is told as a match begins, or as it joins one. The seed is not among it."""

    mode: Mode
    # It goes up with each rematch, and `incarnation` with each start of the server.
    number: int
    incarnation: int
    players: int
    # None for a spectator.
    player: int | None
    rate: int
    delay_ticks: int
    window_ticks: int


class Line(Protocol):
    """A mode's own messages to its other half. Those of another match are never delivered."""

    link: Link

    def send(self, data: bytes) -> None: ...
    def post(self, data: bytes) -> None: ...


@dataclass(eq=False)
class Member:
    """One connection in a room. A player who rejoins is a new member."""

    line: Line
    player: int | None
    name: str = ""
    # The highest `Follower.acknowledged` that it has told.
    acknowledged: int = 0
    # The number of its last batch of orders that the world has had, and the tick that had it.
    taken_batch: int = 0
    taken_tick: int = 0


class Downlink(Protocol):
    """The server's half, made for each match from the room's `Session`."""

    def admit(self, member: Member) -> None: ...
    def dismiss(self, member: Member) -> None: ...
    def hear(self, member: Member, data: bytes) -> None:
        """Raises `ProtocolError` at anything malformed, which ends that member's link."""

    def inward(self, member: Member, order: Order) -> Order | None:
        """One of its orders as the world must have it, or None to drop it."""

    def ticked(self, entry: Entry, from_sources: Sequence[Order]) -> None: ...

    def finish(self) -> None:
        """The last tick has been taken. Each member must come to have it, whatever is lost."""


class Pending(Struct):
    """Orders of this player's for one tick. Batches count from 1 for each member."""

    batch: int
    orders: list[Order]


class Follower(Protocol):
    """The client's half, made for each match, and each rejoining, from the client's `Session`."""

    @property
    def is_ready(self) -> bool:
        """Whether it has a world yet."""

    @property
    def confirmed_tick(self) -> int:
        """The last that the server has told of."""

    @property
    def tick(self) -> int:
        """The last that was shown."""

    @property
    def acknowledged(self) -> int:
        """Rides with each packet of orders, to `Member.acknowledged`."""

    @property
    def taken_batch(self) -> int:
        """The last of this player's batches that is in what the server has told."""

    def hear(self, data: bytes) -> None: ...

    def outward(self, order: Order) -> Order | None:
        """One of the player's orders as the server must have it, or None to drop it."""

    def take_outcomes(self) -> list[tuple[str, Outcome]] | None:
        """The server's word on the player's calls, by name, or None if it never gives any."""

    def run_to(self, tick: int, pending: Mapping[int, Sequence[Pending]]) -> None:
        """Take in what was heard, and predict on to `tick`, or as far as the window allows.

        `pending` has, by the tick that each is expected on, the batches after `taken_batch`.
        Publishing is the caller's part.
        """

    def settle(self, tick: int) -> bool:
        """The match ended on that tick. Whether the world is now that tick's, with no guess."""

    def gauges(self) -> dict[str, Any]:
        """For the overlay, such as the depth of the last rollback."""
