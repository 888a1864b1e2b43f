"""What a game says that its players may be told, when a server has the authority."""

from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.systems.routines import Function, Routine
from tickwork.messages.errors import ContentError, suggest

Audience = Literal["all", "owner", "none"]
Spectating = Literal["common", "all"]


@dataclass
class Shares:
    """Names are checked as a match begins, when all of the game's classes are known."""

    # By the name of a component, a state or an event, or by "Class.field".
    audiences: dict[str, Audience] = field(default_factory=dict)
    sights: list[Routine] = field(default_factory=list)
    # Each is a field that holds the number of the player whose entity it is.
    owners: list[str] = field(default_factory=list)
    spectating: Spectating | None = None

    def take(self, other: "Shares") -> None:
        for name, audience in other.audiences.items():
            if (known := self.audiences.setdefault(name, audience)) != audience:
                raise ContentError(f"{name} is shared to {known!r} and to {audience!r}. Keep one.")
        self.sights += [each for each in other.sights if each not in self.sights]
        self.owners += [each for each in other.owners if each not in self.owners]
        self.spectating = other.spectating or self.spectating


class Sharing(Blueprint):
    def __init__(self) -> None:
        super().__init__()
        self.shares = Shares()

    def share(self, *what: type | str, to: Audience = "all") -> None:
        """Let a server tell of these components, states, events, or fields such as "Hero.gold".

        They go to all who see the entity, to its owner alone, or with "none" to nobody.
        """
        _check_choice(to, Audience, "share: to")
        self.shares.take(Shares(dict.fromkeys(map(self._shared_name, what), to)))

    def share_stream(self, *names: str) -> None:
        """Let predicted systems draw on these as the server does. Every client can foresee them."""
        if not all(isinstance(name, str) for name in names):
            raise ContentError(f"share_stream takes the names of random streams, not {names!r:.80}")
        self.shared_streams.update(names)

    def owner(self, field: str) -> None:
        """Name a field, such as "Ship.player", that holds the number of its entity's player."""
        if not (isinstance(field, str) and "." in field):
            raise ContentError(f'owner takes a field\'s name, such as "Ship.player", not {field!r}')
        self.shares.take(Shares(owners=[field]))

    def sight(self, function: Function) -> Function:
        """Decorate a function that gives, for each entity of its query, whether `player` sees it.

        It takes `player: int` and `tw.Read` columns, and only reads. A server tells a player of
        no entity that any such function denies them, unless it is their own.
        """
        self.shares.sights.append(Routine(function))
        return function

    def spectators_see(self, what: Spectating) -> None:
        """Only what all the players have in "common", as by default, or "all" that is in play."""
        _check_choice(what, Spectating, "spectators_see")
        self.shares.spectating = what

    def _shared_name(self, what: Any) -> str:
        if isinstance(what, str):
            return what
        if not isinstance(what, type):
            raise ContentError(f"share takes classes and names, not {what!r:.80}")
        if hasattr(what, "NAME"):
            return str(what.NAME)
        return self.name_of(what)


def _check_choice(given: object, choices: Any, place: str) -> None:
    if given not in (known := get_args(choices)):
        raise ContentError(f"{place} cannot be {given!r}. {suggest(given, known)}")
