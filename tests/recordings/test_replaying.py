"""Recording a run and replaying it, through the command line."""

import shutil

import pytest
from saves.kit import ORCHARD, act_on, end_of, orchard_copy, play, replay, source

from tickwork.content.locate import locate_game
from tickwork.hosts.recordings.chronicle import KEYFRAME_TICKS
from tickwork.hosts.recordings.reader import Recording

HOUR_TICKS = 216_000


def test_a_recording_replays_across_loads_restarts_rewinds_and_reloads_with_its_files_gone(lab):
    folder = orchard_copy(lab)
    flags = ("--autopilot", "--watch", "--record=a.twrec")
    run = lab.run_paused(folder, "server", *flags, at=120)
    act_on(run, "save", lab.folder / "a.twsave")
    before_load = run.step_to(140)
    act_on(run, "load", lab.folder / "a.twsave")
    assert run.step_to(140).hash == before_load.hash
    assert lab.call("rewind", 15, "--json").result["tick"] == 125
    for edits, (file, old, new) in enumerate(
        [("scenes/main.lua", "+ data.weight", "- 1"), ("rules.py", "0, 0.6", "0, 0.9")], 1
    ):
        (folder / file).write_text((folder / file).read_text().replace(old, new))
        run.until(lambda edits=edits: run.log.count("Reloaded") == edits, "the reload")
        reloaded = run.act("step", 30)
    run.act("restart")
    last = run.step_to(100)
    run.act("stop")
    assert run.wait().status == 0
    shutil.rmtree(folder)

    reasons = [each.segment.reason for each in Recording(lab.folder / "a.twrec").stretches]
    assert reasons == ["start", "load", "reload", "reload", "restart"]
    result = replay(lab, "a.twrec")
    assert (result["hash"], result["verified"]) == (last.hash, 140 + 5 + 60 + 100)
    assert replay(lab, "a.twrec", "--seek=170", "--ticks=34")["tick"] == reloaded.tick - 1
    assert lab.call("diff", "a.twsave", "a.twrec").output == "they are the same\n"


def test_a_file_first_read_in_mid_run_is_kept_though_that_tick_was_rewound(lab):
    body = """
    @game.system
    def read_late(world: tw.World):
        if world.tick == 125:
            world.spawn(tw.Pos(int(tw.data("x.txt")), 0))
    """
    (lab.folder / "data").mkdir()
    lab.write("data/x.txt", "42")
    run = lab.run_paused(lab.write("small.py", source(body)), "server", "--record=a.twrec", at=130)
    lab.call("rewind", 10)
    last = run.step_to(127)
    run.act("stop")
    run.wait()
    shutil.rmtree(lab.folder / "data")
    assert end_of(replay(lab, "a.twrec")) == (127, last.hash)


def test_seeking_comes_to_where_the_run_did(lab):
    ended = play(lab, ORCHARD, 1830, "--autopilot", "--record=a.twrec")
    assert 1800 in Recording(lab.folder / "a.twrec").stretches[0].keyframes
    sought = replay(lab, "a.twrec", "--seek=1815")
    assert (end_of(sought), sought["verified"]) == (end_of(ended), 30)
    assert end_of(replay(lab, "a.twrec", "--seek=1800")) == end_of(ended)
    beyond = lab.call("replay", "a.twrec", "--seek=1831")
    assert beyond.status == 2 and "has 1830 ticks" in beyond.log


def test_only_a_full_recording_replays_with_no_service(lab):
    lab.write("bare.toml", '[kernel]\nplacement = "inline"\n')
    ended = play(lab, "rooms", 200, "--autopilot", "--record=full.twrec", "--full")
    assert end_of(replay(lab, "full.twrec", "--profile=bare.toml")) == end_of(ended)
    play(lab, "rooms", 1, "--record=thin.twrec")
    refused = lab.call("replay", "thin.twrec", "--profile=bare.toml")
    assert refused.status == 2 and "'script' took part" in refused.log


@pytest.mark.parametrize("full", [(), ("--full",)])
def test_a_scripts_fault_happens_again(lab, full):
    scene = orchard_copy(lab) / "scenes/main.lua"
    scene.write_text(scene.read_text().replace("data.weight", "data.mass"))
    run = lab.call("run", "orchard", "--profile=server", "--unpaced", "--record=a.twrec", *full)
    again = lab.call("replay", "a.twrec")
    assert run.status == again.status == 1
    assert "mass" in again.log and "did not happen again" not in again.log


def test_a_replay_names_the_first_tick_that_comes_out_otherwise(lab):
    body = """
    import os
    game.guard = False
    @game.system
    def leak(world: tw.World):
        if world.tick == 7:
            world.spawn(tw.Pos(os.getpid(), 0))
    """
    play(lab, lab.write("small.py", source(body)), 20, "--record=a.twrec")
    lab.environment["_PYTHON_HOST_PLATFORM"] = "abacus"
    run = lab.call("replay", "a.twrec")
    assert run.status == 1 and "tick 7 comes out as" in run.log
    assert "The other machine is linux-" in run.log and "and this is abacus" in run.log


RESTLESS = """
import tickwork as tw
from rules import Hero

pilot = tw.Plugin()

@pilot.system
def heal(world: tw.World):
    for hero in world.each(Hero):
        hero.hearts = 5

@pilot.autopilot
def play(world: tw.World):
    stick = world.random_at("stick", world.tick)
    x, y = stick.randint(-32, 32) / 32, stick.randint(-32, 32) / 32
    return {"move_x": x, "move_y": y, "attack": world.tick // 6 % 2}
"""


def test_an_hour_of_play_with_a_stick_that_never_rests_would_be_under_5_mb(lab):
    folder = shutil.copytree(locate_game("rooms").parent, lab.folder / "rooms")
    (folder / "pilot.py").write_text(RESTLESS)
    ticks = KEYFRAME_TICKS - 1  # so that the closing keyframe stands for the periodic one
    play(lab, folder, ticks, "--autopilot", "--record=a.twrec")
    path = lab.folder / "a.twrec"
    start = Recording(path).stretches[0].ticks[0]
    assert start + (path.stat().st_size - start) * HOUR_TICKS / ticks < 5_000_000
