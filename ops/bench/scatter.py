"""`scatter`: generating from a million candidates, and living with a million placements."""

from collections.abc import Callable, Iterator
from functools import partial
from math import isqrt
from time import process_time
from timeit import repeat

import tickwork as tw
from tickwork.ops.bench.measure import Row, race, row

CANDIDATES, CELL_SIZE = 1_000_000, 100


def forest(candidates: int, radius: int, count: int = CANDIDATES) -> tw.scatter.Recipe:
    side = (isqrt(count // candidates - 1) + 1) * CELL_SIZE
    variants = [
        tw.scatter.Variant(8, 8, exclusion_radius=radius, weight=3),
        tw.scatter.Variant(4, 4, exclusion_radius=radius // 2),
    ]
    layer = tw.scatter.Layer(0, CELL_SIZE, variants, candidates, 800, 1200, harvestable=True)
    return tw.scatter.Recipe((0, 0, side, side), [layer], keep_out_margin=10)


def _generate_ms(recipe: tw.scatter.Recipe) -> float:
    """Processor time, with a thousand keep-outs along the diagonal."""
    step = recipe.region[2] / 1000
    keep_outs = [(at * step, at * step, at * step + 50, at * step + 50) for at in range(1000)]
    generate = partial(tw.scatter.generate, recipe, "wood", 1, keep_outs)
    times_s = repeat(generate, timer=process_time, number=1, repeat=3)
    return sorted(times_s)[1] * 1000


def _world(count: int) -> tw.World:
    world = tw.Game("wood").world()
    tw.scatter.spawn(world, forest(1, 0, count), "wood")
    return world


def scatter() -> Iterator[Row]:
    for candidates, radius in ((4, 60), (16, 20), (64, 10)):
        ours, free = (_generate_ms(forest(candidates, each)) for each in (radius, 0))
        yield row(f"scatter, {candidates} a cell", ours, "no radius", free, limit_ms=1000)
    large, small = _world(CANDIDATES), _world(1000)
    acts: dict[str, Callable[[tw.World], object]] = {
        "tick": tw.World.step,
        "snapshot": tw.World.snapshot,
        "search": lambda world: tw.scatter.in_circle(world, (1500, 1500), 150),
    }
    for name, act in acts.items():
        ours, few = race(partial(act, large), partial(act, small))
        yield row(f"scatter {name}, a million", ours, "1,000", few)
