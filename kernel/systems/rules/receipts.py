"""What each sort read, and why each actor fell where it did. None of this is state."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.rules.machine import Sorted
from tickwork.messages.num import Num

if TYPE_CHECKING:
    from tickwork.kernel.systems.rules.running import Running

# Past either in one tick, the oldest sorts are let go, though never the last.
SORTS_MAX, PLACES_MAX = 1024, 65_536


@dataclass(frozen=True, slots=True)
class Placing:
    """Places count from 1."""

    actor: Entity
    readings: tuple[Num, ...]
    # Its place in the set before it was sorted; and in this sort's last result, or 0.
    found: int
    was: int


@dataclass(frozen=True, slots=True)
class Sort:
    """The receipt of one sort: what was put in order, and by which keys."""

    # The definition whose steps sorted, who holds that, and where the sort is written.
    rule: str
    holder: Entity | None
    site: str
    tick: int
    # The number of the journal's row that it answered, or 0.
    cause: int
    # Each as it is written.
    keys: tuple[str, ...]
    places: tuple[Placing, ...]
    # Whether there is no earlier result to set it against.
    is_first: bool

    def lines(self, actor: Entity | None = None, name: Callable[[Entity], str] = str) -> list[str]:
        """Why each actor, or just this one, is where it is. `name` says what to call one."""
        return [
            self._line(index, name)
            for index, placing in enumerate(self.places)
            if actor in (None, placing.actor)
        ]

    def _line(self, index: int, name: Callable[[Entity], str]) -> str:
        own, place = self.places[index], index + 1
        change = "kept" if own.was == place else f"changed from {own.was}" if own.was else "new"
        reasons = [
            f"{word} {name(self.places[other].actor)} {self._reason(own, self.places[other], sign)}"
            for word, other, sign in (("after", index - 1, "later"), ("before", place, "earlier"))
            if 0 <= other < len(self.places)
        ]
        since = "" if self.is_first else f" ({change})"
        return f"{place}. {name(own.actor)}{since}: {'; '.join(reasons) or 'alone'}"

    def _reason(self, own: Placing, other: Placing, sign: str) -> str:
        for key, mine, theirs in zip(self.keys, own.readings, other.readings, strict=True):
            if mine != theirs:
                return f"by {key}, {mine} to {theirs}"
        return f"on a tie at {', '.join(map(str, own.readings))}, as it came {sign} in the set"


class Receipts:
    """One tick's sorts. A sort's last result is kept longer, to say what has changed."""

    def __init__(self, running: "Running") -> None:
        self._running = running
        self._sorts: deque[Sort] = deque()
        self._last: dict[tuple[int, int], list[int]] = {}
        self._places = self._last_places = 0
        self._loads = running.loads

    def sorts(self) -> list[Sort]:
        self._catch_up()
        return list(self._sorts)

    def note(self, read: Sorted) -> None:
        running, tables = self._running, self._running.machine.tables
        if (keys := running.catalog.sort_keys.get(read.instruction)) is None:
            return  # it is a play's own
        self._catch_up()
        doer = tables.instances[tables.doer]
        holder = int(tables.actors[doer["holder"]]["id"])
        last = self._remember((read.instruction, holder), read.result)
        sort = Sort(
            running.catalog.definitions[int(doer["definition"])].name,
            Entity(running.world, holder) if holder else None,
            *(str(running.machine.site(read.instruction)), tables.now, read.cause, tuple(keys)),
            places=self._placings(read, len(keys), last or []),
            is_first=last is None,
        )
        self._sorts.append(sort)
        self._places += len(sort.places)
        while len(self._sorts) > (SORTS_MAX if self._places <= PLACES_MAX else 1):
            self._places -= len(self._sorts.popleft().places)

    def _placings(self, read: Sorted, width: int, last: list[int]) -> tuple[Placing, ...]:
        found, was = ({actor: n for n, actor in enumerate(each, 1)} for each in (read.found, last))
        readings = tuple(map(Num.from_raw, read.keys))
        return tuple(
            Placing(
                Entity(self._running.world, actor),
                readings[(found[actor] - 1) * width : found[actor] * width],
                found[actor],
                was.get(actor, 0),
            )
            for actor in read.result
        )

    def _remember(self, key: tuple[int, int], result: list[int]) -> list[int] | None:
        last, self._last[key] = self._last.pop(key, None), result
        self._last_places += len(result) - len(last or ())
        while len(self._last) > (SORTS_MAX if self._last_places <= PLACES_MAX else 1):
            self._last_places -= len(self._last.pop(next(iter(self._last))))
        return last

    def _catch_up(self) -> None:
        """After a restore, what was kept is of a future that did not come."""
        running = self._running
        is_restored, self._loads = self._loads != running.loads, running.loads
        if is_restored:
            self._last, self._last_places = {}, 0
        if is_restored or (self._sorts and self._sorts[0].tick != running.machine.tables.now):
            self._sorts, self._places = deque(), 0
