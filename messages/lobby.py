"""What a viewer is told of its room and its link. None of it is in the world."""

import unicodedata
from typing import Literal

from msgspec import Struct

NAME_LENGTH_MAX = 24
RESULT_LENGTH_MAX = 200
# Controls, line breaks, surrogates, and the invisible marks that turn or hide what follows them.
_UNSHOWN = ("Cc", "Cf", "Cs", "Zl", "Zp")

# "over" follows a match, and lasts until the next begins. "failed" has an `error`.
Phase = Literal["offline", "connecting", "lobby", "playing", "reconnecting", "over", "failed"]


class Attendee(Struct, frozen=True):
    name: str
    # None for a spectator.
    player: int | None = None
    ready: bool = False
    # False while their seat is kept for them.
    present: bool = True
    you: bool = False


class NetStatus(Struct, frozen=True):
    """`screen.net`, and `ui.net` in Lua."""

    phase: Phase = "offline"
    # The room's invitation, and whether this machine serves it.
    code: str = ""
    hosting: bool = False
    error: str = ""
    # This viewer's seat, or None for a spectator, and whether it has said that it is ready.
    player: int | None = None
    ready: bool = False
    members: tuple[Attendee, ...] = ()
    # A match begins when so many players are there and all are ready.
    least: int = 0
    most: int = 0
    # Of the match that is over.
    winners: tuple[int, ...] = ()
    result: str = ""
    round_trip_ms: float = 0.0
    jitter_ms: float = 0.0
    # From 0 to 1.
    loss: float = 0.0
    # In bytes.
    sent_per_second: float = 0.0
    received_per_second: float = 0.0
    # How far the picture is ahead of what the server has told.
    predicted_ticks: int = 0


OFFLINE = NetStatus()


def plain_line(text: str, length_max: int) -> str:
    """One line that shows as it reads. Cleaning it again changes nothing."""
    spaced = (" " if each.isspace() else each for each in text[: length_max * 8])
    shown = "".join(each for each in spaced if unicodedata.category(each) not in _UNSHOWN)
    return " ".join(shown.split())[:length_max].rstrip()


def player_name(given: str, player: int | None) -> str:
    unnamed = "Spectator" if player is None else f"Player {player + 1}"
    return plain_line(given, NAME_LENGTH_MAX) or unnamed
