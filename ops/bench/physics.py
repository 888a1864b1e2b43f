"""`physics`, `physics-scenes` and `rollback`: whole ticks of a world, beside Box2D v3's steps."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from time import perf_counter

import tickwork as tw
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.ops.bench import rigid_scenes
from tickwork.ops.bench.measure import Row, race, row
from tickwork.ops.bench.rigid_scenes import Scene, in_box2d, in_tickwork

_PEER = "pyb2d3"
_STEPS, _STEPS_A_TURN, _RUNS = 300, 10, 3
_SAG_STEPS, _SAG_SHARE_MAX = 600, 0.02
_ROLLED_BACK_TICKS = 8


def _steppers(scene: Scene) -> tuple[Callable[[], object], Callable[[], object]]:
    peer = partial(in_box2d(scene)[0].step, 1 / TICKS_PER_SECOND, rigid_scenes.SUBSTEPS)
    return in_tickwork(scene)[0].step, peer


def _mean_ms(scene: Scene) -> list[float]:
    """Of each side's first steps. They take turns, so that noise falls on both."""
    sides, seconds = _steppers(scene), [0.0, 0.0]
    for step in sides * scene.lead_ticks:
        step()
    for _ in range(_STEPS // _STEPS_A_TURN):
        for number, step in enumerate(sides):
            began = perf_counter()
            for _ in range(_STEPS_A_TURN):
                step()
            seconds[number] += perf_counter() - began
    return [1000 * each / _STEPS for each in seconds]


def _row(name: str, scene: Scene, speedup: float = 0) -> Row:
    ours_ms, peer_ms = map(median, zip(*(_mean_ms(scene) for _ in range(_RUNS)), strict=True))
    return row(name, ours_ms, _PEER, peer_ms, speedup)


def _sag() -> Row:
    """How far the top box has sunk. Its figures are millimetres."""
    scene = rigid_scenes.pyramid(40)
    (world, entities), (peer, bodies) = in_tickwork(scene), in_box2d(scene)
    for _ in range(_SAG_STEPS):
        world.step()
        peer.step(1 / TICKS_PER_SECOND, rigid_scenes.SUBSTEPS)
    ours, theirs = (
        1000 * (scene.things[-1].y - y) for y in (entities[-1][tw.Pos].y, bodies[-1].position[1])
    )
    result = row("physics-sag", ours, _PEER, theirs)
    result.floor, result.unit = f"within {_SAG_SHARE_MAX:.0%}", "mm"
    result.met = abs(ours - theirs) <= _SAG_SHARE_MAX * theirs
    return result


def physics() -> Iterator[Row]:
    yield _row("physics-pyramid-40", rigid_scenes.pyramid(40), 2)
    yield _row("physics-pyramid-100", rigid_scenes.pyramid(100), 2)
    yield _row("physics-circles", rigid_scenes.circles(), 2)
    yield _sag()


def physics_scenes() -> Iterator[Row]:
    for make in (
        rigid_scenes.mixed,
        rigid_scenes.chains,
        rigid_scenes.sleepers,
        rigid_scenes.tiles,
    ):
        yield _row(f"physics-{make.__name__}", make())


def rollback() -> Iterator[Row]:
    scene = rigid_scenes.pyramid(40)
    world, peer = in_tickwork(scene)[0], _steppers(scene)[1]
    for _ in range(TICKS_PER_SECOND):
        world.step()
        peer()
    start = world.snapshot()

    def roll_back() -> object:
        world.restore(start)
        return [(world.step(), world.snapshot(), world.hash()) for _ in range(_ROLLED_BACK_TICKS)]

    ours_ms, peer_ms = race(roll_back, lambda: [peer() for _ in range(_ROLLED_BACK_TICKS)])
    yield row("rollback", ours_ms, _PEER, peer_ms, speedup=1.5)
