"""What a newcomer writes first either works, or is told what to write."""

import pytest

import tickwork as tw


def two_balls(gravity=0):
    game = tw.Game("balls", players=2)
    game.physics(gravity=gravity)
    world = game.world()
    a, b = (world.spawn(tw.Pos(x, 0), tw.Collider.circle(8), tw.Body()) for x in (0, 50))
    world.step()
    return world, a, b


@pytest.mark.parametrize("gravity", [0, 600.0])
def test_one_number_is_a_downward_gravity(gravity):
    _, ball, _ = two_balls(gravity)
    assert (ball[tw.Body].vx, ball[tw.Body].vy) == pytest.approx((0, gravity / 60))


def test_a_pos_is_a_point():
    world, a, b = two_balls()
    left, right = tw.Pos(0, 0), tw.Pos(50, 0)
    assert tw.physics.raycast(world, left, right).entity == b
    assert list(tw.physics.raycast_many(world, left, [(50, 0), (0, 50)]).hit) == [True, False]
    assert [hit.entity for hit in tw.physics.overlap_point(world, left)] == [a]
    assert tw.physics.revolute(a, b, at=left) == tw.physics.revolute(a, b, at=(0, 0))
    tw.physics.apply_impulse(a, 0, 2, at=right)
    assert a[tw.Body].spin_impulse == 100


def test_a_world_or_a_row_in_place_of_an_entity_is_named():
    world, a, b = two_balls()
    with pytest.raises(tw.WorldError, match="an entity first, not a World"):
        tw.physics.apply_force(world, a, 1, 1)
    with pytest.raises(tw.WorldError, match=r"not a Body.*tw\.Entity"):
        tw.physics.apply_impulse(a[tw.Body], 1, 1)
    for joint in (tw.physics.revolute, tw.physics.distance, tw.physics.wheel):
        with pytest.raises(tw.WorldError, match=r"a joint's end .* not a World"):
            joint(world, a, b)
    with pytest.raises(tw.WorldError, match="each type: Collider"):
        world.spawn(tw.Pos(), tw.Collider.circle(1), tw.Collider.box(1, 1))
