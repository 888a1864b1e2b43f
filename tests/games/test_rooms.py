"""The sample `rooms`."""

import signal
from types import SimpleNamespace

import numpy as np
import pytest
from hosts.outfit import FAST_CLOCK, profile
from live import new_lab
from PIL import Image
from saves.kit import end_of
from travel.test_window import Desk
from xvfb import xvfb

import tickwork as tw
from tickwork.messages.drawing import Look
from tickwork.ops.pins import PINS

# The autopilot has just come into the second room.
TICK, HASH = PINS["rooms"].make.ticks, PINS["rooms"].hash


@pytest.fixture
def lab():
    with new_lab() as lab:
        yield lab


def herbs(test):
    found = tw.scatter.in_circle(test.world, (0, 0), 1000, harvestable=True)
    return {herb.id: herb for herb in found}


@pytest.fixture(scope="module")
def tour():
    test = tw.Playtest("rooms", autopilot=True)
    test.step()
    seen = SimpleNamespace(herbs=herbs(test))
    test.step(TICK - 41)
    seen.leaving = test.save()
    test.step(40)
    seen.hash, seen.sounds, seen.texts = test.world.hash(), test.sounds(), test.texts()
    seen.second = test.save()
    return seen


def test_the_autopilot_fights_picks_and_changes_rooms(tour):
    assert tour.hash == HASH
    assert (tour.sounds.count("defeat"), tour.sounds.count("door")) == (3, 1)
    assert tour.sounds.count("pick") == len(tour.herbs) + 1 == 8  # one is of the second room
    assert {"The great hall", "8 of 15 herbs"} < set(tour.texts)


def take_the_door(test):
    hero, door = (test.world.first(test.game.types[name]) for name in ("Hero", "Exit"))
    tw.teleport(hero, door[tw.Pos].x, door[tw.Pos].y + 29)
    test.step(30)


def test_what_was_picked_stays_picked_and_then_regrows_and_a_full_bag_wins(tour):
    test = tw.Playtest("rooms")
    test.load(tour.second)
    take_the_door(test)
    assert (tw.levels.current(test.world), herbs(test)) == ("first-room", {})
    for guard in list(test.world.each(tw.Entity, test.game.types["Guard"])):
        guard[0].destroy()
    test.until(lambda: herbs(test), seconds=20)
    ((id, regrown),) = herbs(test).items()
    assert (regrown.x, regrown.y, regrown.ordinal) == (tour.herbs[id].x, tour.herbs[id].y, 1)
    assert test.tick > 20 * 60
    test["Bag"].herbs = 14
    tw.teleport(test.world.first(test.game.types["Hero"]), regrown.x, regrown.y)
    test.step()
    take_the_door(test)
    assert "You escaped!" in test.texts()


@pytest.mark.parametrize("room", ["leaving", "second"])
def test_nothing_is_scattered_near_a_wall_or_a_door(tour, room):
    test = tw.Playtest("rooms")
    test.load(getattr(tour, room))
    strewn = tw.scatter.in_circle(test.world, (0, 0), 1000).array
    assert len(strewn) > 30 and len(set(strewn["variant"])) == 3
    for kind in ("Wall", "Exit"):
        for at, box in test.world.each(tw.Pos, test.game.types[kind]):
            apart = abs(strewn["x"] - at.x) - box.half_x, abs(strewn["y"] - at.y) - box.half_y
            assert np.maximum(*apart).min() >= 16


def test_the_follow_camera_is_a_setting_that_leaves_the_hash_alone(tour):
    test = tw.Playtest("rooms", autopilot=True)
    test.load(tour.leaving)
    assert Look(0, -20, fit=(640, 360)) in test.shapes()
    test.paused = True
    test.choose("Follow camera", True)
    test.paused = False
    test.step(40)
    (look,) = (shape for shape in test.shapes() if isinstance(shape, Look))
    assert look.entity == test.world.first(test.game.types["Hero"]).id
    assert test.world.hash() == HASH


def test_a_change_of_room_comes_out_the_same_in_processes_that_are_killed(lab, tour):
    (lab.folder / "a.twsave").write_bytes(tour.leaving)
    flags = "--autopilot", "--load=a.twsave", "--ticks=40", "--screenshot=a.png"
    chosen = profile(lab, 'extends = "offscreen"', FAST_CLOCK)
    run = lab.run_paused("rooms", chosen, *flags, at=614)
    for name in ("script", "kernel"):
        run.signal(name, signal.SIGKILL)
    run.until_restarted("kernel")
    run.act("resume")
    assert end_of(run.result) == (TICK, HASH)
    assert len(Image.open(lab.folder / "a.png").getcolors(10**6)) > 100


def test_a_narrow_window_shows_the_whole_width_and_keys_choose_the_camera(lab):
    def sides():
        """Whether each side of the picture has a wall, which is bluer than the grass."""
        pixels = np.asarray(desk.picture(), int)[150:210, [4, -5]].mean(axis=0)
        return [bool(blue > max(green, 60)) for _, green, blue in pixels]

    with xvfb((800, 600)) as lab.environment["DISPLAY"]:
        desk = Desk(lab, "rooms")
        desk.keys("windowsize", "--sync", desk.window, "320", "500")
        desk.witness.follow(lambda: sides() == [True, True], "both walls")
        desk.keys("key", "p")
        desk.witness.until_text("Follow camera")
        desk.keys("key", "Right")
        desk.witness.follow(lambda: any(getattr(s, "entity", None) for s in desk.witness.drawing))
        desk.keys("key", "p")
        desk.witness.follow(lambda: not sides()[1], "the follow camera")
