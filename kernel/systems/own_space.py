"""What a game declares about the space that its rules play in. Every game imports it."""

import inspect
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.routines import Routine
from tickwork.messages.errors import ContentError


class Spot(NamedTuple):
    """A place that the rules ask about. A point has no `actor`."""

    actor: Entity | None
    x: float
    y: float
    is_placed: bool


@dataclass(frozen=True)
class Fact:
    """A `routine`, which if it `is_compiled` may be given a `grid`; a `column`; or a `grid`."""

    routine: Routine | None = None
    is_compiled: bool = False
    column: str = ""
    grid: str = ""
    values: dict[Any, Any] | None = None
    along: bool = False


@dataclass
class OwnSpace:
    facts: dict[str, Fact] = field(default_factory=dict)
    commands: dict[str, Routine] = field(default_factory=dict)
    # By the archetype.
    dressers: list[tuple[str, Routine]] = field(default_factory=list)
    distance: Routine | None = None
    # Whether there is fog, or whose sight a player has. With None, the rules' `sight` decides.
    fog: bool | Routine | None = None
    # Whether a fact that nothing answers is 0, and such a command does nothing.
    is_lenient: bool = False

    def take(self, other: "OwnSpace") -> None:
        """Whatever arrives twice counts once."""
        for name, fact in other.facts.items():
            if self.facts.setdefault(name, fact) is not fact:
                raise ContentError(f"the fact {name!r} is answered twice. Keep one answer.")
        for name, command in other.commands.items():
            if self.commands.setdefault(name, command) is not command:
                raise ContentError(f"the command {name!r} is carried out twice. Keep one function.")
        if other.distance and self.distance not in (None, other.distance):
            raise ContentError("the game has two functions for distance. Keep one.")
        self.distance = self.distance or other.distance
        self.dressers += [each for each in other.dressers if each not in self.dressers]
        self.fog = self.fog if other.fog is None else other.fog


def arity(routine: Routine) -> int:
    return len(inspect.signature(routine.function).parameters)
