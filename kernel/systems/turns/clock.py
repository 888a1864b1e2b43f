"""Time as a viewer feels it: the ticks, and the waits between them. It is no part of the state."""

from bisect import bisect_left, bisect_right
from math import inf
from weakref import WeakKeyDictionary, proxy

from tickwork.kernel.errors import WorldError
from tickwork.kernel.world import World
from tickwork.messages.game import TICKS_PER_SECOND

# Earlier waits count as having come before any tick that is asked about.
WAITS_MAX = 4096


class ViewerClock:
    def __init__(self, world: World) -> None:
        self._world: World = proxy(world)
        # The ticks after which the world waited, and the seconds of all waits to the end of each.
        self._ticks, self._totals = [-inf], [0.0]
        # Whether something that was drawn would look different a moment later.
        self.is_watched = False

    @property
    def time(self) -> float:
        self.is_watched = True
        return self._world.time + self._totals[-1]

    def since(self, tick: int, at_most: float = inf) -> float:
        if self._world.is_stepping:
            raise WorldError("the viewer's clock is for draw functions. A system has world.time.")
        earlier = self._totals[max(bisect_left(self._ticks, tick) - 1, 0)]
        seconds = (self._world.tick - tick) / TICKS_PER_SECOND + (self._totals[-1] - earlier)
        self.is_watched |= seconds < at_most
        return min(seconds, at_most)

    def wait(self, seconds: float) -> None:
        if self._ticks[-1] != self._world.tick:
            self.go_back(self._world.tick - 1)
            self._ticks = [*self._ticks[-WAITS_MAX:], self._world.tick]
            self._totals = [*self._totals[-WAITS_MAX:], self._totals[-1]]
        self._totals[-1] += seconds

    def go_back(self, tick: int) -> None:
        """Forget the waits after later ticks."""
        kept = bisect_right(self._ticks, tick)
        self._ticks, self._totals = self._ticks[:kept] or [-inf], self._totals[: max(kept, 1)]


_CLOCKS: WeakKeyDictionary[World, ViewerClock] = WeakKeyDictionary()


def clock_of(world: World) -> ViewerClock:
    return _CLOCKS.get(world) or _CLOCKS.setdefault(world, ViewerClock(world))
