"""What a side world needs to know of the past, whether that is in memory or in a recording."""

from collections.abc import Iterator
from typing import TypeAlias

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.history.marks import Marks
from tickwork.kernel.journal import Entry
from tickwork.kernel.snapshot import Snapshot
from tickwork.messages.errors import TickworkError
from tickwork.messages.history import Era, era_at
from tickwork.messages.orders import Order

# Long work, which yields wherever the run may take a tick of its own.
Work: TypeAlias = Iterator[None]


class Forgotten(TickworkError):
    def __init__(self) -> None:
        super().__init__("that tick has passed out of the history")


class Course:
    """Each era begins with a keyframe, and each other position is one tick on from the last."""

    # Whether `orders` has the lockstep services' too. If not, a side world asks its own script.
    is_whole = True

    def __init__(self) -> None:
        self.eras: list[Era] = []
        self.last = 0
        self.marks = Marks()

    @property
    def first(self) -> int:
        return self.eras[0].position

    @property
    def now(self) -> int:
        """Where the run itself is."""
        return self.last

    def era_at(self, position: int) -> Era:
        if position < self.first:
            raise Forgotten
        return era_at(self.eras, position)

    def tick_at(self, position: int) -> int:
        era = self.era_at(position)
        return era.tick + position - era.position

    def game_at(self, position: int) -> Game:
        raise NotImplementedError

    def keyframe_before(self, position: int) -> int:
        """The last at or before it."""
        raise NotImplementedError

    def keyframe(self, position: int) -> Snapshot:
        raise NotImplementedError

    def orders(self, position: int) -> list[Order]:
        """Those of the tick that leads to it."""
        raise NotImplementedError

    def entry(self, position: int) -> Entry | None:
        """That tick as the run had it, if that was kept."""
        return None

    def kept_around(self, position: int) -> tuple[Snapshot, Snapshot] | None:
        """The keyframes on both sides of the tick that leads to it, if they share columns."""
        return None
