"""What a client and a server say to each other, in either mode. See docs/net-protocol.md."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from tickwork.hosts.net.links import Link
from tickwork.hosts.net.modes import Match, Mode
from tickwork.messages.codec import UNREADABLE
from tickwork.messages.errors import ProtocolError

# A message's first byte has its kind in the low two bits, and above them its epoch, which counts
# the `Begin`s on that link. So nothing that is left over from one match gets into the next.
TALK, MODE, ORDERS, PACE = range(4)
EPOCHS = 64
# The `by` of every player's order, on the server and in a prediction alike.
PLAYERS = "input"

_Text = Annotated[str, Meta(max_length=2000)]
_Count = Annotated[int, Meta(ge=0, lt=2**32)]
_Player = Annotated[int, Meta(ge=0, lt=256)]


class Talk(Struct, tag=True, array_like=True):
    """These are posted, so they arrive once and in order."""


class Hello(Talk):
    """`engine` stays first in every release, so that any two can tell that they differ."""

    engine: _Text
    game: _Text = ""
    # A digest of the game's files.
    content: _Text = ""
    name: _Text = ""
    token: Annotated[bytes, Meta(max_length=64)] = b""
    spectates: bool = False
    seat: _Player | None = None


class Sit(Talk):
    """Ask for that seat, or for any, or to give up the one that it has."""

    seat: _Player | None
    spectates: bool


class Ready(Talk):
    is_ready: bool


class Settled(Talk):
    """The client has the last tick of the match."""


class Leave(Talk):
    pass


class Files(Talk):
    """The answer to a `Hello` with another digest."""

    content: _Text
    hashes: dict[_Text, _Text]


class Seat(Struct, frozen=True, array_like=True):
    name: _Text = ""
    # One that is taken and not present is being kept for a player who has lost their link.
    is_taken: bool = False
    is_present: bool = False
    is_ready: bool = False


class Result(Talk):
    """How a match ended. `winners` and `text` are the game's, and `reason` is the server's."""

    number: _Count
    tick: _Count
    hash: _Text
    reason: _Text
    is_fault: bool = False
    winners: Annotated[tuple[_Player, ...], Meta(max_length=256)] = ()
    text: _Text = ""


class Lobby(Talk):
    phase: Literal["lobby", "playing", "over"]
    mode: Mode
    # A match begins when so many are seated, and all who are seated are ready.
    needed: _Count
    seats: Annotated[list[Seat], Meta(max_length=256)]
    spectators: Annotated[list[_Text], Meta(max_length=256)]
    # The receiver's seat, or its place among the spectators.
    player: _Player | None
    spectator: _Player | None
    # Of the last match.
    result: Result | None


class Begin(Talk):
    epoch: Annotated[int, Meta(ge=0, lt=EPOCHS)]
    match: Match
    tick: _Count


class Farewell(Talk):
    """Unless it `is_final`, the client should dial again."""

    reason: _Text
    is_final: bool = True


FromClient = Hello | Sit | Ready | Settled | Leave
FromServer = Files | Lobby | Begin | Result | Farewell
_encode = msgspec.msgpack.Encoder().encode


def head(kind: int, epoch: int = 0) -> bytes:
    return bytes((kind | epoch << 2,))


def split(message: bytes) -> tuple[int, int, bytes]:
    """Its kind, its epoch and the rest."""
    if not message:
        raise ProtocolError("a message is empty")
    return message[0] & 3, message[0] >> 2, message[1:]


def say(link: Link, talk: Talk) -> None:
    link.post(head(TALK) + _encode(talk))


def _reader(accepted: Any) -> Callable[[bytes], Any]:
    decode = msgspec.msgpack.Decoder(accepted).decode

    def read(data: bytes) -> Any:
        try:
            return decode(data)
        except UNREADABLE as error:
            raise ProtocolError(f"malformed message: {str(error)[:200]}") from None

    return read


read_client: Callable[[bytes], FromClient] = _reader(FromClient)
read_server: Callable[[bytes], FromServer] = _reader(FromServer)


@dataclass
class ModeLine:
    link: Link
    epoch: int

    def send(self, data: bytes) -> None:
        self.link.send(head(MODE, self.epoch) + data)

    def post(self, data: bytes) -> None:
        self.link.post(head(MODE, self.epoch) + data)


# A place on the server's clock is in these parts of a tick.
_PARTS = 16
_PACE = struct.Struct("<IhHhI")


class Pace(NamedTuple):
    """Where the server's clock was, in ticks, as it sent this and as a client's orders came."""

    sent_at: float
    # That packet's own stamp, from the client's clock.
    echo_ms: int
    came_at: float
    # It has every batch up to this one.
    received_batch: int

    def pack(self) -> bytes:
        tick = max(int(self.sent_at), 0)
        sent, came = (
            max(min(round((place - tick) * _PARTS), 2**15 - 1), -(2**15))
            for place in (self.sent_at, self.came_at)
        )
        return _PACE.pack(tick, sent, self.echo_ms, came, self.received_batch)

    @classmethod
    def unpack(cls, data: bytes) -> "Pace":
        if len(data) != _PACE.size:
            raise ProtocolError(f"a pace has {_PACE.size} bytes, not {len(data)}")
        tick, sent, echo_ms, came, received = _PACE.unpack(data)
        return cls(tick + sent / _PARTS, echo_ms, tick + came / _PARTS, received)
