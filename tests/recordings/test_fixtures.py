"""Files of format version 1, which every later release must open.

They were made from tests/fixtures/orchard, with `--autopilot --seed 11 --ticks 90`, and from
tests/fixtures/quarry, in mid-impact, with `--ticks 73`, and from tests/fixtures/cellar with
`--ticks 40`. Those in v2 have Lua's scenes on the stack: tests/fixtures/tower, with `--ticks 70`.
Never make them again. If the simulation's version rises, the recordings are held only to their
keyframes.
"""

import shutil

import pytest
from saves.kit import FIXTURES, ORCHARD, end_of, play, replay

import tickwork as tw

V1, V2 = FIXTURES / "v1", FIXTURES / "v2"
AT_90, AT_150 = (90, "6937ccd87e64779a"), (150, "f782730f72b6f296")
TOWER_AT_70, TOWER_AT_130 = (70, "fcdddecf63991d4c"), (130, "0fefa0dd435cec55")


def test_the_save_opens_and_runs_on(lab):
    world = tw.load(ORCHARD).load(V1 / "orchard.twsave")
    assert (world.tick, world.hash()) == AT_90
    assert end_of(play(lab, ORCHARD, 60, "--autopilot", "--load", V1 / "orchard.twsave")) == AT_150


@pytest.mark.parametrize("name", ["orchard.twrec", "orchard-full.twrec"])
def test_a_recording_verifies_and_runs_on(lab, name):
    result = replay(lab, V1 / name, "--trust", "--save=end.twsave")
    assert (end_of(result), result["verified"], result["closed"]) == (AT_90, 90, True)
    assert end_of(play(lab, ORCHARD, 60, "--autopilot", "--load=end.twsave")) == AT_150


def test_the_state_folder_resumes(lab):
    shutil.copytree(V1 / "state", lab.folder / "state")
    assert end_of(play(lab, ORCHARD, 60, "--autopilot", "--state=state")) == AT_150


def test_the_physics_save_opens_and_runs_on():
    world = tw.load(FIXTURES / "quarry").load(V1 / "quarry.twsave")
    assert (world.tick, world.hash()) == (73, "7a9a608563cf832d")
    for _ in range(300):
        world.step()
    assert world.hash() == "e8dc125b8b22fe71"


def test_the_physics_recording_verifies(lab):
    result = replay(lab, V1 / "quarry.twrec", "--trust")
    assert (end_of(result), result["verified"]) == ((73, "7a9a608563cf832d"), 73)


def test_a_recording_from_before_the_stack_verifies_through_its_transitions(lab):
    result = replay(lab, V1 / "cellar.twrec", "--trust")
    assert (end_of(result), result["verified"]) == ((40, "084453142a55652c"), 40)


def test_a_save_from_before_the_stack_joins_it_at_its_first_transition():
    test = tw.Playtest(FIXTURES / "cellar")
    test.load(V1 / "cellar.twsave")
    assert tw.scenes.stack(test.world) == []
    test.step(25)
    test.load(test.save())
    test.step(35)
    assert tw.scenes.stack(test.world) == ["room"]
    assert [event["visit"] for event in test.events("leave")] == [5, 6]
    # The lamp of the first visit, one cask, and the timers of this visit alone.
    assert (test.world.count(tw.Pos), len(test.world.timers.running)) == (2, 2)


def test_files_with_lua_on_the_stack_open_and_run_on(lab):
    result = replay(lab, V2 / "tower.twrec", "--trust")
    assert (end_of(result), result["verified"]) == (TOWER_AT_70, 70)
    shutil.copytree(V2 / "state", lab.folder / "state")
    for start in ("--state=state", f"--load={V2 / 'tower.twsave'}"):
        assert end_of(play(lab, FIXTURES / "tower", 60, start)) == TOWER_AT_130
