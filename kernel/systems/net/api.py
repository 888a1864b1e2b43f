"""`tw.net`: what systems may know of an online match. None of it changes an offline world."""

from collections.abc import Iterable

from tickwork.kernel.systems.net.roster import Joined, Left, Result, Seat, end_match, roster_of
from tickwork.kernel.world import World
from tickwork.messages.lobby import player_name

__all__ = [
    "Joined", "Left", "Result", "Seat", "finish", "is_online", "name", "players", "result", "seats",
]  # fmt: skip


def is_online(world: World) -> bool:
    """Whether this world is a match on a server."""
    return roster_of(world) is not None


def seats(world: World) -> list[Seat]:
    """Those that have been taken in this match, in order. Offline, all the game's are."""
    if roster := roster_of(world):
        return list(roster.seats.values())
    return [Seat(n, player_name("", n)) for n in range(world.blueprint.local_players)]


def players(world: World) -> list[int]:
    """Those who are here now."""
    return [seat.player for seat in seats(world) if seat.present]


def name(world: World, player: int) -> str:
    """Of whoever last had that seat, or else such as "Player 1"."""
    roster = roster_of(world)
    seat = roster.seats.get(player) if roster else None
    return seat.name if seat else player_name("", player)


def finish(world: World, winners: int | Iterable[int] | None = None, text: str = "") -> None:
    """End the match with this tick. The first call counts, and offline none does."""
    if winners is None:
        winners = ()
    elif isinstance(winners, str) or not isinstance(winners, Iterable):
        winners = [winners]
    end_match(world, list(winners), str(text))


def result(world: World) -> Result | None:
    """What `finish` was given, or None before that and offline."""
    roster = roster_of(world)
    return roster.result if roster else None
