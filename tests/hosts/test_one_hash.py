import signal
import sys
from pathlib import Path

import pytest
from hosts.outfit import KEEP, keep_hash, profile
from live import new_lab
from xvfb import xvfb

from tickwork.content.locate import locate_game

# Through three fights, a door and a change of room, in a second.
TICKS = 300
CLOCK = f"[clock]\nrate = {TICKS}\ncatch_up_ticks = 10\n"
FLAGS = ("--autopilot", "--ticks", TICKS)
OUTPUTS = ("--screenshot", "last.png", "--wav", "sound.wav")
SERVICES = ("script", "render", "audio", "input")


def outputs(lab):
    return [(lab.folder / name).read_bytes() for name in OUTPUTS[1::2]]


@pytest.fixture(scope="module")
def undisturbed():
    with new_lab() as lab:
        flags = ("--profile", "offscreen", "--unpaced", *FLAGS, *OUTPUTS)
        assert lab.call("run", KEEP, *flags).output == f"tick {TICKS}, hash {keep_hash(TICKS)}\n"
        return outputs(lab)


# `keep_hash` is an unpaced server's. Offscreen is unpaced in `undisturbed`, and paced further on.
@pytest.mark.parametrize(
    ("base", "pacing"),
    [pytest.param("desktop", ("--unpaced",), marks=pytest.mark.cold), ("server", ())],
    ids=["desktop", "server"],
)
def test_every_profile_gives_one_hash(lab, base, pacing):
    chosen = profile(lab, f'extends = "{base}"', CLOCK)
    flags = (*FLAGS, *pacing, *(("--frame-rate", 7, "--fullscreen") * (base == "desktop")))
    with xvfb((800, 450)) as lab.environment["DISPLAY"]:
        run = lab.call("run", KEEP, "--profile", chosen, "--json", *flags)
    assert (run.status, run.result["tick"], run.result["hash"]) == (0, TICKS, keep_hash(TICKS))
    assert "tickwork:" not in run.log
    assert (run.result["clock"]["accepted_ns"] >= 10**9) == (not pacing)
    lab.assert_nothing_left()


def test_another_seed_gives_another_hash(lab):
    flags = ("--profile", "server", "--unpaced", "--json", "--seed", 1, *FLAGS)
    assert lab.call("run", KEEP, *flags).result["hash"] not in (None, keep_hash(TICKS))


def watchful(lab, *names):
    limits = [f"services.{name}.silence_s = 1" for name in names]
    return profile(lab, 'extends = "offscreen"', *limits, CLOCK)


def test_killed_and_then_stopped_services_are_healed(lab, undisturbed):
    run = lab.run_paused(KEEP, watchful(lab, *SERVICES), *FLAGS, *OUTPUTS, at=100)
    killed = {}
    for tick, name in zip((120, 140, 160, 180), SERVICES, strict=True):
        killed[name] = run.signal(name, signal.SIGKILL)
        run.step_to(tick)
        assert run.until_restarted(name).last_death == "was killed by SIGKILL"
    stopped = {name: run.signal(name, signal.SIGSTOP) for name in SERVICES}
    run.act("resume")
    assert (run.result["tick"], run.result["hash"]) == (TICKS, keep_hash(TICKS))
    for name in SERVICES:
        assert f"{name} (pid {killed[name]}) was killed by SIGKILL" in run.log
        assert f"{name} (pid {stopped[name]}) hung: no heartbeat" in run.log
    assert "stopped by a signal" in run.log
    assert outputs(lab) == undisturbed
    lab.assert_nothing_left()


def test_outputs_are_right_when_everything_dies_at_the_very_end(lab, undisturbed):
    run = lab.run_paused(KEEP, watchful(lab), *FLAGS, *OUTPUTS, at=TICKS - 1)
    for name in ("render", "audio"):
        run.signal(name, signal.SIGSTOP)
    run.act("resume")
    for name in ("render", "audio"):
        run.signal(name, signal.SIGKILL)
    assert run.result["hash"] == keep_hash(TICKS)
    assert outputs(lab) == undisturbed
    assert not list(lab.folder.glob("sound.wav.*"))


def test_restarting_every_service_changes_nothing(lab, undisturbed):
    run = lab.run_paused(KEEP, watchful(lab), *FLAGS, *OUTPUTS, at=100)
    for name in SERVICES:
        before = run.rows()[name].pid
        assert lab.call("restart", name, "--json").result["pid"] not in (None, before)
        run.act("step", 20)
    assert lab.call("swap", "script", "inline", "--json").result["placement"] == "inline"
    run.act("resume")
    assert run.result["hash"] == keep_hash(TICKS)
    assert outputs(lab) == undisturbed
    assert "tickwork:" not in run.log


def test_a_one_file_game_runs_as_a_script(lab):
    flags = ("--ticks", 120, "--unpaced", "--json")
    served = lab.call("run", "pong", "--profile", "server", *flags).result
    python = (sys.executable, locate_game("pong"))
    direct = lab.call("--profile", "offscreen", *flags, "--screenshot", "p.png", program=python)
    assert direct.result["hash"] == served["hash"] is not None
    assert (lab.folder / "p.png").stat().st_size


def test_what_a_script_adds_under_its_main_test_is_part_of_the_game(lab):
    head = "import tickwork as tw\ngame = tw.Game('late')\n"
    main = "def main():\n    game.start(lambda world: print('started'))\n    game.run()\n"
    script = lab.write("late.py", f"{head}{main}if __name__ == '__main__':\n    main()\n")
    run = lab.call("--profile", profile(lab), "--ticks", 1, program=(sys.executable, script))
    assert run.output.startswith("[tick 0] started\n")


def test_a_server_is_one_process_that_loads_nothing_to_draw_or_sound(lab):
    lab.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    run = lab.run("rooms", "server", "--autopilot")
    assert {row.pid for row in run.rows().values()} == {run.process.pid}
    run.step_to(300)
    libraries = Path(f"/proc/{run.process.pid}/maps").read_text().lower()
    run.act("stop")
    imported = {line.rpartition("|")[2].strip() for line in run.wait().log.splitlines()}
    assert "lupa" in imported
    banned = {"wgpu", "glfw", "PIL", "freetype", "sounddevice", "soundfile", "sdl2", "numba"}
    assert not banned & {name.partition(".")[0] for name in imported}
    assert not [name for name in ("vulkan", "portaudio", "libx11", "sdl2") if name in libraries]
