"""The scene stack as services read it, from the state that docs/scenes.md describes."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from tickwork.messages.game import GameInfo
from tickwork.messages.orders import Fields
from tickwork.messages.protocol import Changes

STACK = "SceneStack"
# In a view, asks for a column of this name: the place on the stack of each entity's owner.
LEVEL = "level"


class Level(NamedTuple):
    """The game, or one visit to a scene, which `number` tells from any other."""

    number: int = 0
    lost_ticks: int = 0
    frozen_at: int | None = None

    def clock(self, tick: int) -> int:
        """How many ticks it has been animated for. That is never the tick on which it froze."""
        return max((tick if self.frozen_at is None else self.frozen_at - 1) - self.lost_ticks, 0)


class Stack(NamedTuple):
    levels: Sequence[Level] = (Level(),)
    # By kind, the names and patterns that the scenes want kept loaded.
    assets: dict[str, list[str]] = {}
    # The lowest level that is drawn.
    shown: int = 0

    def has_entered_since(self, before: "Stack") -> bool:
        """Whether a scene has begun whose assets are worth waiting for."""
        return bool(self.assets) and self.levels[-1].number > before.levels[-1].number

    def wanted(self, kind: str, names: Iterable[str]) -> list[str]:
        patterns = self.assets.get(kind)
        return named(names, patterns) if patterns else []


def states_of(game: GameInfo) -> list[str]:
    """What a service subscribes to, so as to follow the stack."""
    return [STACK] if STACK in game.states else []


def stack_after(changes: Changes | None, before: Stack) -> Stack:
    """The same object, while nothing that it holds has changed."""
    state: Fields | None = changes.states.get(STACK) if changes else None
    if state is None:
        return before
    levels = [Level(*(entry[field] for field in Level._fields)) for entry in state["entries"]]
    opaque = [level for level, entry in enumerate(state["entries"]) if entry["opaque"]]
    stack = Stack(levels, state["assets"], max(opaque, default=0))
    return before if stack == before else stack


def named(names: Iterable[str], patterns: Sequence[str]) -> list[str]:
    """Only `*` is special, as a file's name may well have brackets."""
    plain = set(patterns)
    starred = [each.replace("[", "[[]").replace("?", "[?]") for each in patterns if "*" in each]
    return [name for name in names if name in plain or any(fnmatchcase(name, p) for p in starred)]
