"""What built-in systems and `find` remember between ticks never shows."""

import random

import pytest

import tickwork as tw

NAMES = ("a", "b", "c")


def meddle(world, rng):
    everyone = list(world.each(tw.Entity))
    one, other = rng.choice(everyone), rng.choice(everyone)
    match rng.randrange(12):
        case 0:
            world.spawn(tw.Pos(rng.randrange(500), 7), tw.Named(rng.choice(NAMES)))
        case 1 if len(everyone) > 3:
            one.destroy()
        case 2:
            one.add(tw.Follow(other, dead_width=rng.randrange(9)))
        case 3:
            one.add(tw.Camera(rng.uniform(1, 3), 0, 0, 700, 400))
        case 4:
            one.add(tw.Emitter(rate=rng.choice((0, 30)), burst=2, life=0.05), tw.Box(1, 1))
        case 5:
            for follow in world.each(tw.Follow):
                follow.target, follow.smoothing = other, rng.random()
        case 6:
            for emitter in world.each(tw.Emitter):
                emitter.on, emitter.seconds = rng.random() < 0.7, rng.choice((0, 0.1))
        case 7:
            for camera in world.each(tw.Camera):
                camera.zoom = rng.uniform(1, 3)
        case 8 if one.has(tw.Named):
            one[tw.Named].name = rng.choice(NAMES)
        case 9:
            one.add(tw.Pane(right=rng.uniform(0.2, 1)))
        case _:
            one[tw.Pos].x += 20


class Found(tw.State):
    ids: list[list[int]] = []


def look(world):
    return [tw.find_all(world, name).ids.tolist() for name in NAMES]


@pytest.mark.parametrize("seed", range(2))
def test_a_world_that_remembers_steps_as_a_new_one_does(seed):
    game = tw.Game("memos", guard=False)

    @game.start
    def start(world):
        world.spawn_many(4, tw.Pos(5, 5), tw.Named("a"), tw.Box(1, 1))

    @game.system
    def change(world):
        look(world)
        meddle(world, random.Random(seed * 1000 + world.tick))
        world[Found].ids = look(world)
        for name, ids in zip(NAMES, world[Found].ids, strict=True):
            living = {e.id for e, named in world.each(tw.Entity, tw.Named) if named.name == name}
            assert living <= set(ids)
            assert all(world.entity(each).alive for each in ids)
            assert all(world.entity(each)[tw.Named].name == name for each in ids)

    warm = game.world()
    for _ in range(120):
        cold = game.world()
        cold.restore(warm.snapshot())
        warm.step()
        cold.step()
        assert warm.hash() == cold.hash()
