"""`tw.Flow`: the way to the nearest goal, from everywhere."""

import math
from typing import Any

import numpy as np

from tickwork.kernel.systems.grids.grid import Grid
from tickwork.kernel.systems.paths.ground import Cell, Ground
from tickwork.kernel.systems.paths.layout import Layout, cell_of
from tickwork.kernel.systems.paths.loading import load
from tickwork.kernel.systems.paths.units import FAR, UNIT
from tickwork.kernel.systems.points import Coordinates, Point, Points, coordinates_of, point_of


class Flow:
    """Made by `Paths.flow` and `Paths.flow_to`. Ask for it each tick rather than keeping it."""

    def __init__(self, ground: Ground, layout: Layout, xs: np.ndarray, ys: np.ndarray) -> None:
        self._ground, self._layout = ground, layout
        self._goals = _goals(ground, layout, xs, ys)
        self._spent = ground.field(self._goals[0])

    def direction(self, position: Point) -> tuple[float, float]:
        """A vector of length 1 toward the next cell's centre, or in a goal's cell, the goal.

        It is (0, 0) at a goal, and where none can be reached.
        """
        x, y = point_of(position, "position")
        xs, ys = self._steer(np.array([x]), np.array([y]))
        return xs.item(), ys.item()

    def directions(self, positions: Points) -> Coordinates:
        """`direction` for many positions at once."""
        return self._steer(*coordinates_of(positions, "positions"))

    def distance(self, position: Point) -> float:
        """The cost from its cell to a goal, times the size of a cell. Infinite with no route."""
        return self.cost(self._layout.cell(*point_of(position, "position"))) * self._layout.size

    def distances(self, positions: Points) -> np.ndarray:
        """`distance` for many positions at once."""
        cells = self._layout.cells(*coordinates_of(positions, "positions"))
        distances: np.ndarray = self._costs_at(*cells) * self._layout.size
        return distances

    def _costs_at(self, xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
        ground = self._ground
        places = ground.place_of((xs.clip(-1, ground.width), ys.clip(-1, ground.height)))
        return _costs(self._spent[places])

    def cost(self, cell: Cell) -> float:
        """Of the cheapest route from the cell to a goal. Infinite if there is none."""
        cell, ground = cell_of(cell, "cell"), self._ground
        spent = self._spent.item(ground.place_of(cell)) if ground.has(cell) else FAR
        return spent / UNIT if 0 <= spent < FAR else math.inf

    def costs(self) -> Grid:
        """The `cost` of every cell."""
        return Grid.of(_costs(self._ground.inside(self._spent)))

    def step(self, cell: Cell) -> Cell:
        """The next cell on the way. It is the same cell at a goal, and where there is no way."""
        cell, ground = cell_of(cell, "cell"), self._ground
        if not (ground.has(cell) and len(self._goals[0])):
            return cell
        place = load().next_place(*ground.plan, self._spent, self._goals[0], ground.place_of(cell))
        return place % ground.stride - 1, place // ground.stride - 1

    def _steer(self, xs: np.ndarray, ys: np.ndarray) -> Coordinates:
        to_xs, to_ys = np.zeros(len(xs)), np.zeros(len(xs))
        if len(self._goals[0]):
            load().steer(
                *self._ground.flow_plan,
                self._spent,
                *self._goals,
                *self._layout,
                xs,
                ys,
                to_xs,
                to_ys,
            )
        return to_xs, to_ys


def _goals(ground: Ground, layout: Layout, xs: np.ndarray, ys: np.ndarray) -> tuple[Any, Any, Any]:
    """Rising places, each with the first of its goals. One outside counts for the nearest cell."""
    right, bottom = ground.width - 1, ground.height - 1
    if len(xs) == 1 and math.isfinite(xs.item() + ys.item()):  # the usual case, and much quicker
        x, y = layout.cell(xs.item(), ys.item())
        place = ground.place_of((min(max(x, 0), right), min(max(y, 0), bottom)))
        return np.array([place]), xs.copy(), ys.copy()
    is_finite = np.isfinite(xs) & np.isfinite(ys)
    xs, ys = xs[is_finite], ys[is_finite]
    columns, rows = layout.cells(xs, ys)
    places = ground.place_of((columns.clip(0, right), rows.clip(0, bottom)))
    places, firsts = np.unique(places, return_index=True)
    return places, xs[firsts], ys[firsts]


def _costs(spent: np.ndarray) -> np.ndarray:
    return np.where((spent >= 0) & (spent < FAR), spent / UNIT, np.inf)
