"""Slow and obvious versions of what `tw.Paths` does, and random maps to try them on."""

import heapq
import math
from fractions import Fraction

import numpy as np

import tickwork as tw

STEPS = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)]


class Case:
    def __init__(self, seed, **layout):
        self.random = random = np.random.default_rng(seed)
        shape = random.integers(1, 15, 2)
        prices = [[1], [1, 1, 3], [0.1, 0.25, 1], [1, 5000]][seed % 4]
        self.prices = random.choice(prices, shape).astype(float)
        self.prices[random.random(shape) < random.choice([0, 0.15, 0.4])] = math.inf
        self.ways, self.diagonal = (
            random.choice([4, 8, 8]),
            random.choice([1, 1.5, math.sqrt(2), 2]),
        )
        self.corners = str(random.choice(["avoid", "cut", "squeeze"]))
        rules = {"ways": self.ways, "corners": self.corners, "diagonal": self.diagonal}
        self.paths = tw.Paths(self.prices, costs=self.prices, **rules, **layout)
        self.cells = [(x, y) for y in range(shape[0]) for x in range(shape[1])]
        self.open = [cell for cell in self.cells if self.price(cell) < math.inf]

    def any_cell(self):
        return self.cells[self.random.integers(len(self.cells))]

    def price(self, cell):
        height, width = self.prices.shape
        return (
            self.prices[cell[::-1]] if 0 <= cell[0] < width and 0 <= cell[1] < height else math.inf
        )

    def step_cost(self, cell, to):
        step = to[0] - cell[0], to[1] - cell[1]
        if step not in STEPS[: self.ways]:
            return math.inf
        if 0 in step:
            return self.price(to)
        walls = [self.price((cell[0], to[1])), self.price((to[0], cell[1]))].count(math.inf)
        is_allowed = walls <= ["avoid", "cut", "squeeze"].index(self.corners)
        return self.price(to) * self.diagonal if is_allowed else math.inf

    def costs_from(self, start):
        costs, waiting = {}, [(0, start)]
        while waiting:
            cost, cell = heapq.heappop(waiting)
            if cell not in costs and cost < math.inf:
                costs[cell] = cost
                for dx, dy in STEPS:
                    to = cell[0] + dx, cell[1] + dy
                    heapq.heappush(waiting, (cost + self.step_cost(cell, to), to))
        return costs

    def sees(self, a, b):
        count = max(abs(b[0] - a[0]), abs(b[1] - a[1]))
        places = [
            [start + Fraction((end - start) * at, count) for start, end in zip(a, b, strict=True)]
            for at in range(1, count)
        ]
        half = Fraction(1, 2)
        return any(
            all(self.price((rounded(x), rounded(y))) < math.inf for x, y in places)
            for rounded in (lambda n: math.floor(n + half), lambda n: math.ceil(n - half))
        )
