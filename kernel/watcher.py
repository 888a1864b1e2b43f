"""What a host may put around each tick of a world. It can fault a tick, and do nothing else."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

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
