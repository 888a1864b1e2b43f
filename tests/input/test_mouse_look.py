"""The mouse's movement, from the window's events to Python and Lua."""

import pytest
from input.rig import Desk
from input.test_lua import new_world, seen
from script.rig import Rig, scene

import tickwork as tw
from tickwork.hosts.ticking.piloting import pilot_orders
from tickwork.messages.orders import MoveMouse


def test_a_ticks_movements_are_one_order_and_turn_no_wheel():
    game = tw.Game("look")
    game.pointer()
    game.button("zoom", keys="wheel_up")
    desk = Desk(game)
    desk.tick()
    for moved in (3, 4), (-1, 2.5), (10, 0):
        desk.event("move", wheel=moved)
    assert [(type(each), each.x, each.y) for each in desk.tick()] == [(MoveMouse, 12, 6.5)]
    assert desk.input.motion == (12, 6.5)
    copy = game.world()
    copy.restore(desk.world.snapshot())
    assert (copy.input[0].motion, copy.hash()) == ((12, 6.5), desk.world.hash())
    desk.tick()
    assert desk.input.motion == (0, 0)


def test_a_still_mouse_is_no_part_of_the_hash():
    moved, still = new_world(), new_world()
    moved.step(pilot_orders(moved, 0, {"motion": (5, 1)}, "pilot"))
    still.step()
    assert moved.input[0].motion == (5, 1) and moved.hash() != still.hash()
    moved.step()
    still.step()
    assert moved.hash() == still.hash()


def test_what_is_not_a_number_is_refused():
    assert new_world().step([MoveMouse(0, float("nan"), 0)]).outcomes[0].refused


def test_locking_needs_the_pointer():
    with pytest.raises(tw.WorldError, match=r"game\.pointer\(\)"):
        tw.controls.lock_pointer(new_world(pointer=False))


def test_lua_locks_and_reads():
    update = """
      local before, x, y = input:is_pointer_locked(), input:motion()
      input:lock_pointer(not before)
      world:emit('seen', {before = before, after = input:is_pointer_locked(), x = x, y = y})"""
    rig, world = Rig(scene(update)), new_world()
    rig.world.states["PointerLockMode"] = {"locked": False}
    said = seen(rig, world, [MoveMouse(0, 2, -3)])
    assert said == {"before": False, "after": True, "x": 2, "y": -3}
    assert tw.controls.is_pointer_locked(world)
