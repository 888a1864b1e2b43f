"""Masks and points in the forms that games give them."""

import numpy as np
import pytest
from physics.kit import body, floor, make_world, run

import tickwork as tw


def test_a_collider_takes_an_inverted_mask():
    world = make_world()
    floor(world, category=2)
    through = body(world, 0, -1, tw.Collider.box(1, 1, mask=~2))
    landed = body(world, 5, -1, tw.Collider.circle(0.5, mask=~4))
    many = world.spawn_many(2, tw.Pos([10, 15], -1), tw.Body(), tw.Collider.circle(1, mask=[~2, 2]))
    run(world, 60)
    assert [each[tw.Pos].y > 1 for each in (through, landed, *many)] == [True, False, True, False]
    with pytest.raises(tw.WorldError, match="mask"):
        body(world, 0, 0, tw.Collider.box(1, 1, mask=-(2**40)))


@pytest.mark.parametrize("make", [tw.physics.revolute, tw.physics.weld, tw.physics.distance])
def test_a_joint_takes_a_point_from_an_array(make):
    world = make_world()
    a, b = body(world, 0, 0), body(world, 4, 0)
    assert make(a, b, np.array([1.0, 2.0])) == make(a, b, (1, 2))


@pytest.mark.parametrize("point", [tw.Circle(1), 1.5, (1, 2, 3), (0, float("nan"))])
def test_what_is_not_a_point_is_refused_as_such(point):
    world = make_world()
    a, b = body(world, 0, 0), body(world, 4, 0)
    for call in (
        lambda: tw.physics.revolute(a, b, at=point),
        lambda: tw.physics.prismatic(a, b, axis=point),
        lambda: tw.physics.apply_impulse(a, 1, 0, at=point),
    ):
        with pytest.raises(tw.WorldError, match=r"a point is \(x, y\)"):
            call()


def test_an_unknown_option_of_a_collider_is_told_the_right_one():
    with pytest.raises(tw.WorldError, match=r"no option 'bounce'\. Did you mean 'restitution'"):
        tw.Collider.circle(1, bounce=0.5)
    with pytest.raises(tw.WorldError, match="Did you mean 'friction'"):
        tw.Collider.box(1, 1, fricton=0)
