"""Colliders, bodies and joints in families and prefabs."""

import math

import numpy as np
import pytest

import tickwork as tw


class Blade(tw.Component):
    pass


SWORD = tw.Prefab(Blade(), tw.Pos(20, 0), tw.Collider.box(10, 4, x=5, sensor=True))
HERO = tw.Prefab(
    tw.Character(), tw.Collider.capsule(16, 32), tw.Sprite("hero"), children={"sword": SWORD}
)


def floored():
    game = tw.Game("bodies")
    game.physics()
    world = game.world()
    world.spawn(tw.Pos(0, 110), tw.Collider.box(4000, 20))
    return world


def run(world, ticks):
    for _ in range(ticks):
        world.step()


def test_a_characters_sensor_goes_with_it_and_flips():
    world = floored()
    hero = HERO.spawn(world, 0, 84)
    sword = tw.family.child(hero, "sword")
    post = world.spawn(tw.Pos(100, 84), tw.Collider.box(4, 4))
    behind = world.spawn(tw.Pos(46, 84), tw.Collider.box(4, 4, sensor=True))
    hit = []
    while not hit:
        hero[tw.Character].vx = 60
        world.step()
        hit = list(tw.physics.contacts(world, sword, post))
        assert not tw.physics.contacts(world, sword, hero)
        assert world.tick < 99
    assert hero[tw.Pos].x == pytest.approx(68.5, abs=1.6)
    assert (hit[0].a, hit[0].collider_a) == (hero, sword)
    hero[tw.Character].vx, hero[tw.Sprite].flip_x = 0, True
    world.step()
    assert [contact.b for contact in tw.physics.contacts(world, Blade)] == [behind]
    tw.family.detach(sword)
    run(world, 2)
    assert (sword[tw.Collider].body, sword[tw.Collider].x) == (None, -5)


def test_a_solid_child_is_a_shape_of_the_body_and_lets_it_sleep():
    world = floored()
    head = tw.Prefab(tw.Pos(20, 0), tw.Collider.box(16, 30), tw.Box(16, 30))
    hammer = tw.Prefab(tw.Body(), tw.Collider.box(40, 6), tw.Box(40, 6), children={"head": head})
    body = hammer.spawn(world, 0, 0, angle=0.4)
    run(world, 400)
    assert body[tw.Body].asleep
    assert tw.physics.mass_of(body).mass == pytest.approx((240 + 480) / 32**2)
    angle, child = body[tw.Body].angle, tw.family.child(body, "head")
    assert child[tw.Box].angle == angle
    assert child[tw.Pos].x == pytest.approx(body[tw.Pos].x + 20 * math.cos(angle), abs=1e-3)


def test_a_collider_under_no_body_stands_where_its_child_is():
    world = floored()
    door = tw.Prefab(children={"leaf": tw.Prefab(tw.Pos(50, 0), tw.Collider.box(100, 2))})
    door.spawn(world, 0, -100, angle=math.pi / 2)
    run(world, 1)
    assert tw.physics.raycast(world, (-20, -10), (20, -10)).point == pytest.approx(
        (-1, -10), abs=1e-2
    )


def test_what_a_parent_cannot_move_is_refused():
    world = floored()
    hero, crate = HERO.spawn(world), world.spawn(tw.Pos(), tw.Body(), tw.Collider.box(4, 4))
    with pytest.raises(tw.WorldError, match="loose=True"):
        tw.family.attach(crate, hero)
    solid = tw.Prefab(tw.Collider.circle(2))
    for attempt in (
        lambda: solid.spawn(world, parent=hero),
        lambda: tw.Prefab(HERO, children={"shield": solid}).spawn(world),
        lambda: tw.family.attach(solid.spawn(world), hero),
    ):
        with pytest.raises(tw.WorldError, match="sensor"):
            attempt()
    crate.add(tw.Child(hero))
    with pytest.raises(tw.WorldError, match="loose=True"):
        world.step()


def test_cars_drive_on_their_own_joints_and_go_whole():
    def axle(side):
        joint = tw.prefabs.joint("wheel", "..", f"../{side}", motor_speed=10)
        wheel = tw.Prefab(
            tw.Pos(-20 if side == "back" else 20, 12), tw.Body(), tw.Collider.circle(8)
        )
        return {side: wheel, f"{side}_axle": tw.Prefab(joint)}

    car = tw.Prefab(tw.Body(), tw.Collider.box(60, 10), children=axle("back") | axle("front"))
    world = floored()
    cars = car.spawn_many(world, 3, np.array([-900, -600, -300]), 70, angle=[0, 0.2, -0.2])
    run(world, 180)
    for start, each in zip((-900, -600, -300), cars, strict=True):
        assert each[tw.Pos].x > start + 100
        front = tw.family.child(each, "front")
        assert front[tw.Pos].x - each[tw.Pos].x == pytest.approx(20, abs=2)
    world.destroy(cars)
    run(world, 1)
    assert world.count() == 1


def test_a_joint_to_the_world_hangs_where_it_is_spawned():
    rope = tw.Prefab(tw.prefabs.joint("distance", None, "..", at_a=(-30, 0)))
    lamp = tw.Prefab(tw.Body(), tw.Collider.circle(3), children={"rope": rope})
    world = floored()
    bob = lamp.spawn(world, 500, -200)
    run(world, 25)
    assert bob[tw.Pos].y > -185
    assert math.hypot(bob[tw.Pos].x - 470, bob[tw.Pos].y + 200) == pytest.approx(30, abs=0.5)
