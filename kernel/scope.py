"""Whose code is running, and what it sees. A world with no scenes has only level 0."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Protocol

from tickwork.kernel.table import Archetype, level_of

if TYPE_CHECKING:
    from tickwork.kernel.component import Component
    from tickwork.kernel.world import World
    from tickwork.messages.orders import Event

# The game is level 0, and each scene has its place on the stack, from 1.
LEVELS = 17


class Scope:
    """It is worked out from the scene stack, so it is no part of a snapshot."""

    def __init__(self) -> None:
        # The level that is given new entities and timers, and the lowest that queries see.
        self.owner = self.floor = 0
        # The lowest level that runs, and the lowest that is drawn.
        self.running = self.shown = 0
        # For each level, those that freeze and thaw together with it.
        self.bands: Sequence[range] = (range(LEVELS),)
        # The ticks that the running levels have spent frozen.
        self.lost_ticks = 0
        # The level whose events the running system reads, or None if it reads them all.
        self.hearer: int | None = None
        # By each scene's name, from the bottom; and the stack that all this was worked out from.
        self.levels = {"": 0}
        self.made_from: object = None
        # Goes up with each change to the stack, but for a restore.
        self.revision = 0
        self.tags: Sequence[type[Component]] = ()
        # Components whose entities are always the game's, and those that are seen when frozen.
        self.unowned: Archetype = frozenset()
        self.unfrozen: Archetype = frozenset()
        self._tagged: dict[tuple[Archetype, int], Archetype] = {}

    @property
    def is_frozen(self) -> bool:
        """Whether the running code is a frozen scene's, as its draw functions can be."""
        return self.owner < self.running

    @property
    def band(self) -> range:
        return self.bands[self.owner]

    def tagged(self, components: Archetype) -> Archetype:
        """Those of a new entity, with the tag of its owner."""
        found = self._tagged.get((components, self.owner))
        if found is None:
            is_settled = level_of(components) or components & self.unowned
            found = components if is_settled else components | {self.tags[self.owner - 1]}
            self._tagged[components, self.owner] = found
        return found

    @contextmanager
    def within(self, owner: int, floor: int) -> Iterator[None]:
        before, self.owner, self.floor = (self.owner, self.floor), owner, floor
        try:
            yield
        finally:
            self.owner, self.floor = before


class Conductor(Protocol):
    """What runs a game's scenes."""

    def rest(self, world: "World") -> None:
        """Set the world's scope as it is between ticks."""

    def admits(self, world: "World", system: Any) -> bool:
        """Whether the system runs on this tick. If so, the scope is now its own."""

    def heard(self, world: "World", name: str, place: int, told: "list[Event]") -> "list[Event]":
        """What the running system reads, given what it would with no scenes."""

    def shown(self, world: "World", draws: Sequence[Any]) -> Iterator[Any]:
        """Those that are drawn, from the back, each with the scope set for it."""

    def unknown(self, world: "World") -> list[str]:
        """The scenes that a restored world is in or going to, and that the game lacks."""
