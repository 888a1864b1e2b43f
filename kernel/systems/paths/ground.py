"""A grid as the compiled code takes it, and the searches over it. Callers check every cell."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from tickwork.content.recent import Recent
from tickwork.kernel.systems.paths.loading import load
from tickwork.kernel.systems.paths.units import FAR, SLANT_BITS, STEP_X, STEP_Y, WALL

Cell = tuple[int, int]
Corners = Literal["avoid", "cut", "squeeze"]

# Both are found by their contents, so it changes nothing to lose them or to share them.
GROUNDS: "Recent[Ground]" = Recent(count_max=32, bytes_max=128 << 20)
FIELDS: Recent[np.ndarray] = Recent(count_max=256, bytes_max=64 << 20)
# `spread` looks at a cell once for each cheapest step in its cost. Past this, a heap is quicker.
_LOOKS_MAX = 24


class _Scratch(NamedTuple):
    spent: np.ndarray
    heap: np.ndarray
    places: np.ndarray
    touched: np.ndarray


class Ground:
    def __init__(
        self, key: Hashable, costs: np.ndarray, ways: int, corners: Corners, diagonal: float
    ) -> None:
        self.key = key
        self.height, self.width = costs.shape
        self.stride = self.width + 2
        bordered = np.zeros((self.height + 2, self.stride), np.int64)
        bordered[1:-1, 1:-1] = costs
        self.costs, is_open = bordered.ravel(), bordered.ravel() > 0
        self.moves = _moves(is_open, self.stride, ways, corners)
        self.cheapest = int(self.costs.min(where=is_open, initial=self.costs.max() or 1))
        slant = round((diagonal if ways == 8 else 2) * (1 << SLANT_BITS))
        # The first arguments of most compiled functions.
        self.plan = self.costs, self.moves, self.stride, slant, self.cheapest
        is_uniform = self.costs.max() == self.cheapest
        self.flow_plan = (self.costs[:0] if is_uniform else self.costs, *self.plan[1:])
        # With what a search adds.
        self.nbytes = 5 * self.costs.nbytes
        self._spare: list[_Scratch] = []
        self._has_failed = False

    def has(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.width and 0 <= cell[1] < self.height

    def is_open(self, cell: Cell) -> bool:
        return self.has(cell) and self.costs.item(self.place_of(cell)) > 0

    def place_of(self, cell: tuple[Any, Any]) -> Any:
        return (cell[1] + 1) * self.stride + cell[0] + 1

    def cells_at(self, places: np.ndarray) -> list[Cell]:
        ys, xs = np.divmod(places - (self.stride + 1), self.stride)
        return list(zip(xs.tolist(), ys.tolist(), strict=True))

    def inside(self, bordered: np.ndarray) -> np.ndarray:
        return bordered.reshape(-1, self.stride)[1:-1, 1:-1]

    @cached_property
    def regions(self) -> np.ndarray:
        regions = np.zeros(len(self.costs), np.uint32)
        load().label(*self.plan[:3], regions, np.empty_like(regions))
        return regions

    def route(self, start: Cell, goal: Cell, nearest: bool) -> np.ndarray:
        """The places from a start in the grid to the goal, or none."""
        first, last = self.place_of(start), self.place_of(goal) if self.has(goal) else 0
        if not nearest and first != last and self._is_cut_off(first, last):
            return np.empty(0, np.uint32)
        with self._search(first, goal if self.is_open(goal) else None, FAR) as (scratch, count):
            spent = scratch.spent
            if not 0 <= spent.item(last) < FAR:
                self._has_failed = True
                if not nearest:
                    return np.empty(0, np.uint32)
                last = self._nearest(scratch.touched[:count], spent, goal)
            length = load().trace(*self.plan[:4], spent, first, last, scratch.places)
            return scratch.places[length - 1 :: -1].copy()

    def within(self, start: Cell, budget: int) -> tuple[np.ndarray, np.ndarray]:
        """The places that cost no more to reach and their costs, the cheapest first."""
        with self._search(self.place_of(start), None, budget) as (scratch, count):
            places = scratch.touched[:count]
            places = places[np.lexsort((places, scratch.spent[places]))]
            return places, scratch.spent[places]

    def field(self, goals: np.ndarray) -> np.ndarray:
        """What it costs to reach the nearest of these places, which all differ."""
        return FIELDS.get((self.key, goals.tobytes()), lambda: self._field(goals))

    def _field(self, goals: np.ndarray) -> np.ndarray:
        spent, scratch, count = self._unreached.copy(), self._take(), len(goals)
        scratch.touched[:count] = goals
        if self._is_even:
            load().spread(*self.flow_plan, spent, scratch.touched, scratch.places, count)
        else:
            load().search(*self.plan, spent, *scratch[1:], count, False, 0, 0, FAR, True)
        self._spare.append(scratch)
        return spent

    @cached_property
    def _unreached(self) -> np.ndarray:
        return np.where(self.costs > 0, FAR, WALL)

    @cached_property
    def _is_even(self) -> bool:
        return int(self.costs.sum()) <= _LOOKS_MAX * self.cheapest * len(self.costs)

    def _is_cut_off(self, first: int, last: int) -> bool:
        """A search that fails covers a whole region, so after one it pays to number them."""
        if not self.costs.item(last):
            return True
        return self._has_failed and self.regions.item(first) not in (0, self.regions.item(last))

    def _nearest(self, places: np.ndarray, spent: np.ndarray, goal: Cell) -> int:
        ys, xs = np.divmod(places.astype(np.int64) - (self.stride + 1), self.stride)
        squares = (xs - goal[0]) ** 2 + (ys - goal[1]) ** 2
        places = places[squares == squares.min()]
        return int(places[np.lexsort((places, spent[places]))[0]])

    def _take(self) -> _Scratch:
        """Taken from the list while in use, since worlds in other threads share this ground."""
        try:
            return self._spare.pop()
        except IndexError:
            count = len(self.costs)
            places, touched = np.empty((2, count), np.uint32)
            return _Scratch(self._unreached.copy(), np.empty(2 * count, np.int64), places, touched)

    @contextmanager
    def _search(self, first: int, goal: Cell | None, budget: int) -> Iterator[tuple[_Scratch, int]]:
        scratch, (x, y) = self._take(), goal or (0, 0)
        scratch.touched[0] = first
        count = load().search(*self.plan, *scratch, 1, bool(goal), x + 1, y + 1, budget, False)
        yield scratch, count
        load().forget(self.costs, scratch.spent, scratch.touched, count)
        self._spare.append(scratch)


def _moves(is_open: np.ndarray, stride: int, ways: int, corners: Corners) -> np.ndarray:
    """For each cell, a bit for each step that no corner forbids. It may still lead to a wall."""
    moves = np.full(len(is_open), 255 if ways == 8 and corners == "squeeze" else 15, np.uint8)
    first, end = stride + 1, len(is_open) - stride - 1
    for step in range(4, ways) if corners != "squeeze" else ():
        shifts = STEP_X[step], STEP_Y[step] * stride
        a, b = (is_open[first + shift : end + shift] for shift in shifts)
        moves[first:end] |= (a & b if corners == "avoid" else a | b) * np.uint8(1 << step)
    return moves
