import random

import pytest
from input.rig import Desk, at

import tickwork as tw
from tickwork.messages.controls import Pointer
from tickwork.messages.orders import MovePointer, MoveTouch, TurnWheel


def new_game(pointer=True):
    game = tw.Game("pointer")
    game.button("fire", keys="mouse_left")
    game.button("next", keys="wheel_up")
    if pointer:
        game.pointer()
    return game


@pytest.fixture
def desk():
    return Desk(new_game())


def fingers(desk):
    desk.tick()
    return [(t.id, t.x, "began" * t.began + "ended" * t.ended) for t in desk.input.touches]


def test_a_tick_journals_only_the_last_move(desk):
    for x in range(50):
        desk.event("point", place=at(x, 8))
    assert len(desk.tick()) == 1
    assert desk.input.pointer == Pointer(49, 8, 24.5, 4, inside=True)
    assert desk.tick() == [] and desk.input.pointer.x == 49


def test_each_click_is_read_at_its_own_place(desk):
    desk.event("point", place=at(1, 1))
    desk.tap("mouse_left", place=at(2, 2))
    desk.event("point", place=at(3, 3))
    desk.tap("mouse_left", place=at(4, 4))
    desk.event("point", place=at(5, 5))
    seen = []
    for _ in range(4):
        assert sum(type(order) is MovePointer for order in desk.tick()) <= 1
        seen.append((desk.input.pointer.x, desk.input.pressed("fire"), desk.input.released("fire")))
    assert seen == [(2, True, True), (4, True, True), (5, False, False), (5, False, False)]


def test_the_wheel_adds_up_for_a_tick_and_taps_its_key_each_notch(desk):
    seen = []
    for turns in ([(0.5, 0.5), (0.25, 0.25)], [(0, 0.25)], [], [(0, -1)], [(0, 2)]):
        for turn in turns:
            desk.event("wheel", wheel=turn)
        desk.tick()
        pointer = desk.input.pointer
        seen.append((pointer.wheel_x, pointer.wheel_y, desk.input.pressed("next")))
    assert seen == [(0.75, 0.75, 0), (0, 0.25, 1), (0, 0, 0), (0, -1, 0), (0, 2, 1)]


def test_a_game_that_does_not_ask_journals_only_its_buttons():
    desk = Desk(new_game(pointer=False))
    desk.event("point", place=at(1, 1))
    desk.event("touch", place=at(1, 1))
    desk.event("wheel", wheel=(0, 1))
    desk.tap("mouse_left", place=at(2, 2))
    assert [order.name for order in desk.tick()] == ["next", "next", "fire", "fire"]
    assert "game.pointer()" in desk.world.step([MovePointer(0, 1, 1)]).outcomes[0].refused


def test_touches_begin_where_they_landed_move_and_end(desk):
    for what, finger, x in (("touch", 7, 1), ("touch", 7, 2), ("touch", 9, 5), ("lift", 9, 5)):
        desk.event(what, place=at(x, 0), finger=finger)
    assert fingers(desk) == [(7, 1, "began"), (9, 5, "beganended")]
    assert fingers(desk) == [(7, 2, "")]
    for what, x in (("touch", 3), ("lift", 4), ("touch", 6)):
        desk.event(what, place=at(x, 0), finger=7)
    assert fingers(desk) == [(7, 4, "ended")]
    assert fingers(desk) == [(7, 6, "began")]


@pytest.mark.parametrize("how", ["blur", "death", "pause", "load"])
def test_nothing_is_left_stuck(desk, how):
    desk.event("down", "mouse_left", at(1, 1))
    desk.event("touch", place=at(1, 1), finger=3)
    desk.tick()
    held = desk.world.snapshot()
    if how == "blur":
        desk.event("blur")
    elif how == "death":
        desk.start_service()
    else:
        desk.pause(how == "pause")
        desk.event("up", "mouse_left", at(9, 9))
        desk.event("lift", place=at(9, 9), finger=3)
        if how == "load":
            desk.tick()
            desk.load(held)
        desk.pause(False)
    assert [state for *_, state in fingers(desk)] == ["ended"]
    assert desk.input.released("fire") and not desk.input.held("fire")
    assert desk.input.pointer.x == (9 if how in ("pause", "load") else 1)
    assert fingers(desk) == []


@pytest.mark.parametrize("seed", range(40))
def test_the_world_ends_up_where_the_devices_are(desk, seed):
    chance, down, x, saved = random.Random(seed), {}, 0, desk.world.snapshot()
    for step in range(1, 120):
        move = chance.choice(["point", "click", "tick", "blur", "pause", "load"] + ["finger"] * 6)
        if move == "finger":
            finger = chance.randrange(3)
            what = "lift" if down.pop(finger, 0) and chance.random() < 0.4 else "touch"
            desk.event(what, place=at(step // 4 + 1, 0), finger=finger)
            down |= {finger: step // 4 + 1} if what == "touch" else {}
        elif move == "point":
            desk.event("point", place=at(x := step, 0))
        elif move == "click":
            desk.tap("mouse_left", place=at(x := step, 0))
        elif move == "blur":
            desk.event("blur")
            down.clear()
        elif move == "pause":
            desk.pause(not desk.paused)
        elif move == "load":
            desk.load(saved)
        else:
            desk.tick()
            saved = chance.choice([saved, desk.world.snapshot()])
    if desk.paused:
        desk.pause(False)
    while desk.tick():
        pass
    assert {touch.id: touch.x for touch in desk.input.touches} == down
    assert (desk.input.pointer.x, desk.input.held("fire")) == (x, False)


def test_the_pointer_is_hashed_and_saved(tmp_path):
    game = new_game()
    world, still = game.world(), game.world()
    world.step([MovePointer(0, 3, 0), TurnWheel(0, 0, 1), MoveTouch(0, 1, 5, 6)])
    still.step()
    game.save(world, tmp_path / "a.twsave")
    loaded = game.load(tmp_path / "a.twsave")
    assert loaded.hash() == world.hash() != still.hash()
    assert loaded.input[0].pointer == Pointer(3, 0, 3, 0, True, wheel_y=1)
    assert loaded.input[0].touches == world.input[0].touches != ()
    assert new_game(pointer=False).load(tmp_path / "a.twsave").input[0].extras.pointer is None


@pytest.mark.parametrize("number", [float("nan"), float("inf"), -1e300])
def test_wild_numbers_are_refused(number):
    orders = [
        MovePointer(0, 0, 0, (0, number)),
        TurnWheel(0, number, 0),
        MoveTouch(0, 1, 0, number),
    ]
    assert all(outcome.refused for outcome in new_game().world().step(orders).outcomes)
