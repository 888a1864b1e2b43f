"""A game's own part in its levels, and what that is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.errors import WorldError
from tickwork.kernel.streams import random_at
from tickwork.kernel.systems.routines import Routine
from tickwork.kernel.world import World
from tickwork.messages.distributions import Random
from tickwork.messages.errors import ContentError

if TYPE_CHECKING:
    from tickwork.content.worlds.document import Document
    from tickwork.kernel.systems.levels.preparing import Prepared

NO_LEVELS = "has no levels. Add levels/NAME.world.json, or build one under @game.level(NAME)."


@dataclass(frozen=True)
class Request:
    """A level that was asked for. What is made of it must follow from this and the game's files."""

    name: str
    seed: int
    args: Mapping[str, Any]

    def random_at(self, domain: str, *address: Any) -> Random:
        """The same draws as `world.random_at` gives."""
        return random_at(self.seed, domain, address)


@dataclass(frozen=True)
class Level(Request):
    """A request for a level, with the document that was read or built for it."""

    _checked: "Document" = field(repr=False)

    @cached_property
    def document(self) -> "Document":
        """This visit's own copy, so that a change to it cannot reach the next."""
        entities = [
            replace(record, components={n: type(f)(f) for n, f in record.components.items()})
            for record in self._checked.entities
        ]
        return replace(self._checked, entities=entities)


class Desk:
    """What a game holds of levels on their way. Losing it changes nothing.

    It has slots, so that the guard does not search whole documents for functions.
    """

    __slots__ = ("ahead", "complaint", "plans")

    def __init__(self) -> None:
        # What a host is preparing aside, and what gives its result.
        self.ahead: tuple[object, Callable[[], Prepared]] | None = None
        # By a file's hash, the oldest first.
        self.plans: dict[str, Any] = {}
        # The last failure in words, which stay out of the world as they may name a path.
        self.complaint = ""


class LevelCode:
    def __init__(self) -> None:
        self.first = ""
        self.builders: dict[str, Routine] = {}
        self.hooks: dict[str, list[Routine]] = {"prepare": [], "enter": [], "exit": []}
        # Whether the game has the system and the orders of levels.
        self.is_staged = False
        self.desk = Desk()

    @property
    def is_declared(self) -> bool:
        return bool(self.first or self.builders or any(self.hooks.values()))

    def set_first(self, name: str) -> None:
        if self.first not in ("", name):
            raise ContentError(f"both {self.first!r} and {name!r} are the first level. Keep one.")
        self.first = name

    def add_builder(self, name: str, builder: Routine) -> None:
        if self.builders.setdefault(name, builder) is not builder:
            raise ContentError(f"two functions build the level {name!r}. Rename one.")

    def take(self, other: "LevelCode") -> None:
        """Whatever arrives twice still runs once."""
        if other.first:
            self.set_first(other.first)
        for name, builder in other.builders.items():
            self.add_builder(name, builder)
        for moment, ours in self.hooks.items():
            ours += [hook for hook in other.hooks[moment] if hook not in ours]


def code_of(game: Blueprint) -> LevelCode:
    code: LevelCode | None = getattr(game, "level_code", None)
    if code is None or not code.is_staged:
        raise WorldError(f"this game {NO_LEVELS}")
    return code


def has_levels(world: World) -> bool:
    return bool((code := getattr(world.blueprint, "level_code", None)) and code.is_staged)
