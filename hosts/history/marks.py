"""Which positions of a history have which events."""

from array import array
from bisect import bisect_left, bisect_right

from tickwork.kernel.journal import Entry
from tickwork.messages.history import REFUSED

# Further names get no marks.
NAMES_MAX = 256
# The most that are told of for one name, and for all.
_SPREAD, _SPREAD_IN_ALL = 256, 2048


class Marks:
    def __init__(self) -> None:
        self._positions: dict[str, array[int]] = {}

    def note(self, position: int, entry: Entry) -> None:
        names = {event.name for event in entry.events}
        if any(outcome.refused for outcome in entry.outcomes):
            names.add(REFUSED)
        for name in names:
            if name in self._positions or len(self._positions) < NAMES_MAX:
                self._positions.setdefault(name, array("q")).append(position)

    def keep(self, first: int, last: int) -> None:
        for name, positions in list(self._positions.items()):
            del positions[bisect_right(positions, last) :]
            del positions[: bisect_left(positions, first)]
            if not positions:
                del self._positions[name]

    def _matching(self, search: str) -> dict[str, "array[int]"]:
        wanted = search.casefold()
        return {name: each for name, each in self._positions.items() if wanted in name.casefold()}

    def spread(self, search: str, reach: int) -> dict[str, list[int]]:
        """Of marks too close to tell apart on a bar, the first."""
        matching, spread = self._matching(search), dict[str, list[int]]()
        gap = reach // min(_SPREAD, _SPREAD_IN_ALL // (len(matching) or 1)) + 1
        for name, positions in sorted(matching.items()):
            at, spread[name] = 0, []
            while at < len(positions):
                spread[name].append(positions[at])
                at = bisect_left(positions, positions[at] + gap, at)
        return spread

    def around(self, search: str, position: int) -> tuple[int | None, int | None]:
        before, after = list[int](), list[int]()
        for positions in self._matching(search).values():
            start, end = bisect_left(positions, position), bisect_right(positions, position)
            before += positions[max(start - 1, 0) : start]
            after += positions[end : end + 1]
        return max(before, default=None), min(after, default=None)
