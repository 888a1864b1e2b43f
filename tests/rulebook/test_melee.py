"""The interpreter against the same fight written by hand, as in the `rules` benchmark."""

import pytest

from tickwork.ops.bench.melee import Fight


@pytest.mark.parametrize(("fighters", "seed"), [(7, 1), (12, 5), (40, 2), (40, 3), (200, 4)])
def test_every_fighter_has_the_health_that_plain_objects_give(fighters, seed):
    fight = Fight(fighters, seed)
    for tick in range(1, 1201):
        fight.world.step()
        fight.peer.step()
        if tick % 40 == 0:
            ours, theirs = fight.healths()
            assert ours == theirs, tick
    assert 0 < ours.count(0) < fighters
