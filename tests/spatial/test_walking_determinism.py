"""One hash for a busy 3D world, however it got there, and no cost to a flat one."""

import subprocess
import sys

import numpy as np
import pytest
from spatial.trail import hills, new_game, post, run, walker, wood

import tickwork as tw
from tickwork.kernel.component import fields_of

TICKS = 120


def busy_game():
    game = new_game()

    @game.start
    def start(world: tw.World):
        hills(world, height=20), wood(world)
        world.spawn(tw.Transform(8, 9, 8), tw.Water(9, 14))
        world.spawn(tw.Sky(day_seconds=30))
        for number in range(40):
            one = walker(world, number % 7, number // 7, -9, turn_speed=4, deepest=number % 3 - 1)
            if number % 2:
                one.add(tw.Model("deer"), tw.Pose("idle"))
            post(world, 9 - number, -3).add(tw.OnGround())
        eye = world.spawn(tw.Transform(pitch=0.2), tw.Camera3D(), tw.Orbit(one))
        world.spawn(tw.Transform(), tw.Mount(eye, 1, 2, 3, 0.4, 0.5, 0.6))

    @game.system
    def wander(world: tw.World):
        for entity, gait in sorted(world.each(tw.Entity, tw.Walker), key=lambda row: row[0].id):
            if (turn := world.tick + entity.id % 1000 * 7) % 20 == 0:
                speed = 45 if turn % 180 == 0 else 5
                gait.vx, gait.vz = speed * tw.math.sin(turn), speed * tw.math.cos(turn)
                gait.vy += 5 * (turn % 60 == 0)
                if entity.has(tw.Pose):
                    pose = entity[tw.Pose]
                    pose.clip, pose.loops = ("idle", "walk", "bow")[turn % 3], turn % 3 < 2
                    tw.audio.play(world, "step", at=entity)
        if world.tick == 50:
            tw.scatter.harvest(world, tw.scatter.in_circle(world, (3, 3), 6))
        if world.tick == 70:
            world.spawn(tw.Transform(), tw.Landform(rise=1))

    return game


def final_hash():
    world = busy_game().world(1)
    run(world, TICKS)
    return world.hash()


def test_no_tick_can_tell_a_new_copy_from_the_world_that_ran():
    game = busy_game()
    world = game.world(1)
    for _ in range(TICKS):
        copy = game.world(start=False)
        copy.restore(world.snapshot())
        world.step(), copy.step()
        assert copy.hash() == world.hash(), world.tick


def test_rollbacks_and_a_save_change_nothing():
    world = busy_game().world(1)
    for _ in range(TICKS // 20):
        run(world, 7)
        before = world.snapshot()
        run(world, 7)  # the harvest and the new landform are each taken back
        world.restore(before)
        run(world, 13)
    first, second = tw.Playtest(busy_game(), 1), tw.Playtest(busy_game(), 2)
    first.step(60)
    second.load(first.save())
    second.step(TICKS - 60)
    assert world.hash() == second.world.hash()


def spoil(world, random):
    kinds = tw.Transform, tw.Walker, tw.Cylinder, tw.OnGround, tw.Orbit, tw.Mount, tw.Pose, tw.Sky
    for kind in kinds:
        rows = list(world.each(kind))
        for field in fields_of(kind):
            if field.dtype.kind == "f" and random.random() < 0.4:
                value = random.choice([np.nan, np.inf, -np.inf, 3e38, -3e38, 1e-40, 0, -1])
                setattr(rows[random.integers(len(rows))], field.name, float(value))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
def test_absurd_values_neither_raise_nor_hang(seed):
    world, random = busy_game().world(1), np.random.default_rng(seed)
    for _ in range(6):
        spoil(world, random)
        world.step()
    place, _ = world.query(tw.Transform, tw.Walker)
    assert np.isfinite([place.x, place.y, place.z]).all()


def test_a_flat_game_loads_only_the_components():
    program = (
        "import sys, tickwork as tw\n"
        "world = tw.Game('flat').world()\n"
        "tw.audio.play(world, 'hit', at=world.spawn(tw.Pos(), tw.Circle(3)))\n"
        "world.step()\n"
        "print(*(name for name in sys.modules if '.spatial.' in name or '.content.land' in name))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True)
    names = {name.rpartition(".")[2] for name in loaded.split()}
    assert names == {"bodies", "components", "land", "light", "models", "transforms", "water"}
