"""What a host may put around the ticks and the columns of a world. It can only fault a tick."""

from collections.abc import Sequence
from types import FrameType
from typing import TYPE_CHECKING, Protocol

import numpy as np

from tickwork.messages.orders import Order

if TYPE_CHECKING:
    from tickwork.kernel.world import World


class Watcher(Protocol):
    def begin(self, world: "World", orders: Sequence[Order]) -> bool:
        """The world is at rest. The other two are called only if this returns True."""

    def check(self, world: "World") -> None:
        """The systems have run. An exception faults the tick."""

    def end(self) -> None:
        """The tick is over, well or badly."""


class ColumnWatch(Protocol):
    def wants(self, frame: FrameType) -> bool:
        """Whether to watch the column that is asked for there."""

    def over(self, view: np.ndarray, key: str) -> np.ndarray:
        """The same memory, as the game gets it."""

    def assigned(self, value: object) -> None:
        """This was assigned to a whole column."""

    def recall(self) -> None:
        """The columns are taken back. An exception faults the tick."""
