"""Scenes whose hashes are pinned in tests/pins."""

import numpy as np
from physics.fuzzing import hashes
from physics.kit import run

import tickwork as tw
from tickwork.ops.bench import rigid_scenes


def pyramid():
    world, _ = rigid_scenes.in_tickwork(rigid_scenes.pyramid(20))
    run(world, 120)
    return world.hash()


def walkers():
    """Characters cross hills among crates, and steer by rays."""
    game = tw.Game("walkers")
    game.physics()
    world = game.world()
    hills = [(40 * n, 300 + 9 * (n * n % 5)) for n in range(60)]
    world.spawn(tw.Pos(), tw.Collider.terrain([[*hills, (2360, 500), (0, 500)]]))
    xs = np.arange(100, 2000, 90)
    world.spawn_many(len(xs), tw.Pos(xs + 40, 250), tw.Collider.box(14, 14), tw.Body())
    world.spawn_many(len(xs), tw.Pos(xs, 250), tw.Collider.capsule(14, 30), tw.Character())
    for _ in range(200):
        for entity, pos, walker in list(world.each(tw.Entity, tw.Pos, tw.Character)):
            start, end = (pos.x, pos.y), (pos.x + 60, pos.y + 25)
            hit = tw.physics.raycast(world, start, end, ignore=entity)
            walker.vx = 40 + 100 * (hit.fraction if hit else 1)
        world.step()
    return world.hash()


def edits():
    return hashes(10, 260)[-1]
