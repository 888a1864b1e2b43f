"""Worlds that do what processors are known to differ over. Each function gives a hash."""

import math
from pathlib import Path

import numpy as np
from spatial.test_walking_determinism import busy_game, spoil

import tickwork as tw

AWKWARD = [0.0, -0.0, 0.1, -2.5, 1e-40, 3e9, -3e9, 1e19, 3e38, math.inf, -math.inf, math.nan]


class Reading(tw.Component):
    single: tw.f32
    double: float
    pair: tuple[float, float]
    series: tuple[float, ...]


class Kept(tw.State):
    value: object = None


PLACES = {
    "f32": lambda world, x: world.spawn(Reading(x, 0, (0, 0), ())),
    "float": lambda world, x: world.spawn(Reading(0, x, (0, 0), ())),
    "pair": lambda world, x: world.spawn(Reading(0, 0, (math.inf, x), ())),
    "series": lambda world, x: world.spawn(Reading(0, 0, (0, 0), (1, x))),
    "state": lambda world, x: setattr(world[Kept], "value", {"deep": [x] * 9}),
    "scalar": lambda world, x: setattr(world[Kept], "value", np.float32(x)),
    "array": lambda world, x: setattr(
        world[Kept], "value", np.array([[1, 2], [x, 3]], "f4", order="F")
    ),
    "grid": lambda world, x: setattr(world[Kept], "value", tw.Grid(3, 2, x)),
    "event": lambda world, x: world.emit("read", value=x),
    "timer": lambda world, x: world.after(9, "read", value=x),
}


def holding(place, number):
    world = tw.Game("holding").world()
    PLACES[place](world, number)
    world.step()
    return world


def nans():
    world = tw.Game("nans").world()
    for put in PLACES.values():
        put(world, math.inf - AWKWARD[-3])  # the processor's own
    return world.hash()


def zeros():
    """Followers and walkers whose limits are zeros of the other sign."""
    world = tw.Game("zeros").world()
    world.spawn(tw.Terrain(size=64, height=0, cells=64))
    for zero in (0.0, -0.0):
        target = world.spawn(tw.Pos(-4, 50))
        follow = tw.Follow(target, smoothing=0, dead_width=8, seen=target, seen_x=-4, seen_y=50)
        world.spawn(tw.Pos(zero, 0), follow)
        follow = tw.Follow(target, smoothing=0, dead_width=99, seen=target, seen_x=-4, seen_y=50)
        world.spawn(tw.Pos(zero, 0), tw.Camera(1, -999, -999, 320, 999), follow)
    world.spawn(tw.Transform(), tw.Walker(), tw.Cylinder(40, 2))
    world.step()
    return world.hash()


def absurd():
    world, random = busy_game().world(1), np.random.default_rng(0)
    for _ in range(12):
        spoil(world, random)
        world.step()
    return world.hash()


def crowd():
    """Compiled code turns these places into cells, by casts."""
    points = np.repeat(AWKWARD, len(AWKWARD)), np.tile(AWKWARD, len(AWKWARD))
    moves = points[1][::-1].copy(), np.roll(points[0], 5)
    paths = tw.Paths(tw.Grid.of("...\n.#.\n..."), walls="#")
    flow = paths.flow_to((2.5, 2.5))
    answers = [
        paths.slide_many(points, moves, 0.2),
        flow.directions(points),
        [flow.distances(points)],
    ]
    for radius in (1e-6, 3, 1e9):
        answers += tw.near.pairs(points, radius), tw.near.separation(points, radius)
        answers += tw.near.flock(points, moves, radius), tw.near.nearest(points, radius=radius)
    world = tw.Game("crowd").world()
    world[Kept].value = [np.array(part) for answer in answers for part in answer]
    return world.hash()


def lua():
    play = tw.Playtest(Path(__file__).with_name("awkward"))
    play.step()
    return play.world.hash()


def kernel():
    game = tw.Game("kernel")
    mix = tw.Kernel("""
    __global__ void mix(const float* given, int n, float* reals, int* wholes) {
        int i = threadIdx.x;
        float a = given[i / n], b = given[i % n];
        float made[8] = {
            a * b + 0.7f, fmaf(a, b, 0.7f), a / b, fminf(a, b), fmaxf(a, b), fmodf(a, b),
            copysignf(1.0f, a - b), sqrtf(a) * rintf(b),
        };
        int cast[8] = {
            (int)a, (int)(unsigned)a, __float_as_int(a * b), signbit(a / b), (int)a / ((int)b | 1),
            (int)a << (int)b, __float2int_rn(a), (int)((double)a * b),
        };
        for (int k = 0; k < 8; k++) { reals[8 * i + k] = made[k]; wholes[8 * i + k] = cast[k]; }
    }""")
    world, count = game.world(), len(AWKWARD)
    results = [tw.Buffer(world, 8 * count**2, kind) for kind in ("float32", "int32")]
    mix.dispatch(world, AWKWARD, count, *results, grid=1, block=count**2)
    world.step(), world.step()
    assert all(each.download().any() for each in results)
    return world.hash()
