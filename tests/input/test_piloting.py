import pytest

import tickwork as tw
from tickwork.hosts.ticking.piloting import pilot_orders
from tickwork.kernel.systems import controls


@pytest.fixture
def world():
    game = tw.Game("piloted")
    game.pointer()
    game.button("fire")
    return game.world()


def fly(world, **wanted):
    return world.step(pilot_orders(world, 0, wanted, "autopilot")).orders


def test_it_points_and_touches(world):
    player = world.input[0]
    fly(world, fire=True, pointer=(3, 4), wheel=(0, 1), touches={2: (5, 6, 7, 8)})
    assert (player.pointer.x, player.pointer.screen_y, player.pointer.wheel_y) == (3, 4, 1)
    assert player.pressed("fire") and [(t.id, t.screen_x) for t in player.touches] == [(2, 7)]
    fly(world)
    assert player.touches[0].ended and player.pointer.x == 3
    assert fly(world, pointer=(3, 4)) == ()


def test_it_types_only_when_asked(world):
    assert fly(world, text="ab") == ()
    controls.start_typing(world)
    fly(world, text="ab\bc\n")
    assert world.input[0].edit("") == "ac" and world.input[0].typed_key("enter")


@pytest.mark.parametrize(
    "wanted", [{"pointer": 3}, {"wheel": (1, float("nan"))}, {"touches": [(1, 2)]}, {"text": 1}]
)
def test_nonsense_is_refused(world, wanted):
    with pytest.raises(tw.WorldError, match="an autopilot's"):
        fly(world, **wanted)
