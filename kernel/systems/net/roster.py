"""Who is in an online match and how it ended. Both enter by orders, so a recording has them."""

from dataclasses import dataclass

from tickwork.kernel.component import State
from tickwork.kernel.declared import Event, Order
from tickwork.kernel.errors import Refusal, WorldError
from tickwork.kernel.systems.typed.refusing import refusing
from tickwork.kernel.world import World
from tickwork.messages.lobby import RESULT_LENGTH_MAX, plain_line, player_name


@dataclass(frozen=True)
class Seat:
    """One that somebody has taken in this match. They may have left it since."""

    player: int
    name: str
    present: bool = True


@dataclass(frozen=True)
class Result:
    """With no `winners` it is a draw, or all have lost."""

    winners: tuple[int, ...] = ()
    text: str = ""


class Roster(State):
    """Only the world of an online match has this state."""

    _SEALED = "the server keeps it up to date"

    seats: dict[int, Seat] = {}
    result: Result | None = None


# No class of a game's can have these names.
Roster.__name__, Seat.__name__, Result.__name__ = "tw:roster", "tw:seat", "tw:result"
KINDS = (Roster, Seat, Result)


class Joined(Event):
    """`again` says that the seat was taken earlier in this match."""

    NAME = "tw:joined"
    player: int
    name: str
    again: bool = False


class Left(Event):
    """A player has left the match. Their controls are at rest."""

    NAME = "tw:left"
    player: int
    name: str


class SeatNews(Order):
    """Only the server gives it, as the player whose seat it is."""

    NAME = "tw:seat_news"
    present: bool
    name: str = ""


class Finish(Order):
    """`finish`, for a script. No client may give it."""

    NAME = "tw:finish"
    winners: list[int] = []
    text: str = ""


def roster_of(world: World) -> Roster | None:
    return world[Roster] if Roster in world.states.objects else None


def seat_count(world: World) -> int:
    return world.blueprint.players if roster_of(world) else world.blueprint.local_players


def take_news(world: World, order: SeatNews, player: int) -> None:
    if not (roster := roster_of(world)):
        raise Refusal("this world is not online")
    before = roster.seats.get(player)
    if order.present == bool(before and before.present):
        return
    name = before.name if before and not order.present else player_name(order.name, player)
    seats = roster.seats | {player: Seat(player, name, order.present)}
    roster.seats = dict(sorted(seats.items()))
    world.emit(Joined(player, name, before is not None) if order.present else Left(player, name))


def end_match(world: World, winners: list[int], text: str) -> None:
    world.check_writable("finish a match")
    count = world.blueprint.players
    if strays := [each for each in winners if each not in range(count)]:
        raise WorldError(f"winners are players, from 0 to {count - 1}, not {strays[0]!r}")
    if (roster := roster_of(world)) and not roster.result:
        players = tuple(sorted(set(map(int, winners))))
        roster.result = Result(players, plain_line(text, RESULT_LENGTH_MAX))


def take_finish(world: World, order: Finish) -> None:
    with refusing():
        end_match(world, order.winners, order.text)


HANDLERS = (take_news, take_finish)
