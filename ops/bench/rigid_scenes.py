"""Scenes of rigid bodies, described once and built in both engines. Lengths are metres, y is up."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

import tickwork as tw

GRAVITY = (0.0, -10.0)
FRICTION = 0.6
SUBSTEPS = 4


class Thing(NamedTuple):
    """A box, a circle of that width, an upright capsule, or a polygon with `points`."""

    shape: str
    x: float
    y: float
    width: float
    height: float = 0.0
    is_static: bool = False
    vx: float = 0.0
    points: tuple[tuple[float, float], ...] = ()


@dataclass
class Scene:
    things: list[Thing]
    # Two of `things` by number, and where they are pinned together.
    pins: list[tuple[int, int, float, float]] = field(default_factory=list)
    # The height of each column of a floor of metre tiles.
    heights: np.ndarray | None = None
    sleeps: bool = False
    # Ticks that are run before any is timed.
    lead_ticks: int = 0


def ground(width: float) -> Thing:
    return Thing("box", 0, -1, width, 2, is_static=True)


def walls(half_width: float, height: float) -> list[Thing]:
    sides = (-half_width - 0.5, half_width + 0.5)
    return [
        ground(2 * half_width + 2),
        *(Thing("box", x, height / 2, 1, height, True) for x in sides),
    ]


def pyramid(base: int) -> Scene:
    places = ((j - (base - i - 1) / 2, 0.5 + i) for i in range(base) for j in range(base - i))
    return Scene([ground(2 * base), *(Thing("box", x, y, 1, 1) for x, y in places)])


def circles() -> Scene:
    places = [
        ((column - 24.5) * 0.55 + (0.1 if row % 2 else -0.1), 1 + 0.55 * row)
        for row in range(80)
        for column in range(50)
    ]
    return Scene([*walls(15, 100), *(Thing("circle", x, y, 0.5) for x, y in places)])


def _assorted(random: np.random.Generator, x: float, y: float, size: float) -> Thing:
    shape = ("box", "circle", "capsule", "polygon")[random.integers(4)]
    corners = (-0.5, -0.3), (0, -0.5), (0.5, -0.2), (0.3, 0.5), (-0.3, 0.4)
    points = tuple((size * across, size * up) for across, up in corners)
    return Thing(shape, x, y, size / 2 if shape == "capsule" else size, size, points=points)


def mixed() -> Scene:
    """2,000 bodies of four shapes from 0.2 m to 0.9 m, under twenty of 4 m."""
    random = np.random.default_rng(1)
    small = [
        _assorted(random, column - 24.5, 1 + row, random.uniform(0.2, 0.9))
        for row in range(40)
        for column in range(50)
    ]
    large = [_assorted(random, 5 * (n % 10) - 22.5, 44 + 5 * (n // 10), 4) for n in range(20)]
    return Scene([*walls(26, 100), *small, *large])


def chains() -> Scene:
    """Fifty chains of forty links, which swing down from level."""
    scene = Scene([Thing("box", 0, 100, 1, 1, is_static=True)])
    for chain in range(50):
        for link in range(40):
            x, here = 50.0 * chain + 0.5 * link, len(scene.things)
            scene.things.append(Thing("box", x + 0.25, 30, 0.5, 0.15))
            scene.pins.append((here - 1 if link else 0, here, x, 30))
    return scene


def sleepers() -> Scene:
    """50,000 boxes asleep in stacks of five, while 1,000 circles fall in a bin beside them."""
    stacks = [
        Thing("box", 20 + 1.5 * n, 0.5 + row, 1, 1) for n in range(10_000) for row in range(5)
    ]
    floor = Thing("box", 7520, -1, 15_010, 2, is_static=True)
    balls = [
        Thing("circle", (n % 25 - 12) * 0.55 + 0.1 * (n // 25 % 2), 20 + n // 25, 0.5)
        for n in range(1000)
    ]
    return Scene([floor, *walls(8, 100), *stacks, *balls], sleeps=True, lead_ticks=90)


def tiles() -> Scene:
    """2,000 bodies sliding and rolling over a hilly floor that is 20,000 tiles wide."""
    random = np.random.default_rng(2)
    steps = random.choice((-1, 0, 1), 20_000, p=(0.15, 0.7, 0.15)).cumsum()
    heights = 2 + np.abs((steps + 20) % 40 - 20)
    things = [
        Thing(
            ("box", "circle")[n % 2], x + 0.5, heights[x - 1 : x + 2].max() + 2, 0.8, 0.8, vx=speed
        )
        for n, x in enumerate(range(50, 18_050, 9))
        for speed in [random.uniform(-6, 6)]
    ]
    return Scene(things, heights=heights)


def in_tickwork(scene: Scene) -> tuple[tw.World, list[tw.Entity]]:
    game = tw.Game("bench")
    game.physics(GRAVITY, meter=1, substeps=SUBSTEPS, sleep=scene.sleeps)
    world = game.world()
    makers: dict[str, Callable[[Thing], tw.Collider]] = {
        "box": lambda thing: tw.Collider.box(thing.width, thing.height),
        "circle": lambda thing: tw.Collider.circle(thing.width / 2),
        "capsule": lambda thing: tw.Collider.capsule(thing.width, thing.height),
        "polygon": lambda thing: tw.Collider.polygon(thing.points),
    }
    entities = []
    for thing in scene.things:
        body = [] if thing.is_static else [tw.Body(vx=thing.vx)]
        entities.append(world.spawn(tw.Pos(thing.x, thing.y), makers[thing.shape](thing), *body))
    for a, b, x, y in scene.pins:
        world.spawn(tw.physics.revolute(entities[a], entities[b], (x, y)))
    if scene.heights is not None:
        cells = np.arange(scene.heights.max())[:, None] < scene.heights
        world.spawn(tw.Pos(), tw.Collider.tiles(cells, 1))
    return world, entities


def in_box2d(scene: Scene) -> tuple[Any, list[Any]]:
    import pyb2d3 as b2

    world = b2.World(gravity=GRAVITY)
    world.sleeping_enabled = scene.sleeps
    definition = b2.shape_def(density=1.0, material=b2.surface_material(friction=FRICTION))
    makers: dict[str, Callable[[Thing], Any]] = {
        "box": lambda thing: b2.box(thing.width / 2, thing.height / 2),
        "circle": lambda thing: b2.circle(radius=thing.width / 2),
        "capsule": lambda thing: b2.capsule(
            (0, (thing.width - thing.height) / 2),
            (0, (thing.height - thing.width) / 2),
            thing.width / 2,
        ),
        "polygon": lambda thing: b2.polygon(points=thing.points),
    }
    bodies = []
    for thing in scene.things:
        create = world.create_static_body if thing.is_static else world.create_dynamic_body
        bodies.append(create(position=(thing.x, float(thing.y)), linear_velocity=(thing.vx, 0)))
        bodies[-1].create_shape(definition, makers[thing.shape](thing))
    for a, b, x, y in scene.pins:
        anchors = [(x - scene.things[end].x, y - scene.things[end].y) for end in (a, b)]
        world.create_revolute_joint(
            body_a=bodies[a], body_b=bodies[b], local_anchor_a=anchors[0], local_anchor_b=anchors[1]
        )
    if scene.heights is not None:
        # One chain with its straight runs merged, which is Box2D's best way with tiles.
        heights, width = scene.heights.tolist(), len(scene.heights)
        edges = (np.flatnonzero(np.diff(heights)) + 1).tolist()
        top = [(x, heights[at]) for x in reversed(edges) for at in (x, x - 1)]
        points = [(0, 0), (width, 0), (width, heights[-1]), *top, (0, heights[0])]
        chain = b2.chain_def(points=np.array(points, np.float32), is_loop=True)
        world.create_static_body().create_chain(chain)
    return world, bodies
