"""The command line, against live runs and against mistakes."""

import json
import stat
import sys

import pytest
from hosts.outfit import SAMPLES, YARD, profile, service
from live import new_lab

STACKER = service("stacker", "Stacker", more="ready_s = 20\nanswer_s = 1")


def test_ps_pause_step_resume_and_stop(lab):
    run = lab.run(YARD, profile(lab, STACKER))
    rows = lab.call("ps", "--json").result
    assert [(row["name"], row["state"], row["restarts"]) for row in rows] == [
        ("kernel", "running", 0),
        ("stacker", "running", 0),
    ]
    assert {row["pid"] for row in rows} < set(lab.pids())
    assert stat.S_IMODE(run.folder.path.stat().st_mode) == 0o700
    paused = lab.call("pause", "--json").result
    assert f"yard: tick {paused['tick']}, paused" in lab.call("ps").output
    stepped = lab.call("step", 25, "--json").result
    assert (stepped["tick"], stepped["paused"]) == (paused["tick"] + 25, True)
    straight = ("--profile", "profile.toml", "--ticks", stepped["tick"], "--unpaced", "--json")
    assert lab.call("run", YARD, *straight).result["hash"] == stepped["hash"]
    assert lab.call("resume", "--json").result == stepped | {"paused": False}
    run.until(lambda: run.act("resume").tick > stepped["tick"])
    stopped = lab.call("stop", "--json").result
    assert not lab.run_folders()
    assert (stopped["tick"], stopped["hash"]) == (run.result["tick"], run.result["hash"])
    # The pause was not caught up.
    assert run.result["clock"]["accepted_ns"] * 60 // 10**9 >= run.result["tick"] - 25
    assert run.result["clock"]["excluded_ns"] > run.result["clock"]["clamped_ns"]


def test_several_runs_are_told_apart_by_name(lab):
    first, second = lab.run(YARD, "server"), lab.run(YARD, "server", "--name", "other")
    for words, remedy in (
        (["ps"], "Choose with --name: other, yard"),
        (["stop", "--name", "othr"], "Did you mean 'other'?"),
        (["run", YARD, "--profile", "server", "--name", "other"], "is live"),
    ):
        refused = lab.call(*words)
        assert refused.status == 2 and remedy in refused.log
    assert lab.call("stop", "--name", "other").status == second.wait().status == 0
    assert lab.call("ps", "--json").result[0]["pid"] == first.process.pid


def test_swaps_leave_the_hash_as_it_was(lab):
    (lab.folder / "own.py").write_text(SAMPLES.read_text())
    (lab.folder / "sub").mkdir()
    command = json.dumps([sys.executable, "-m", "tickwork.messages.loop", "../own.py:Stacker"])
    lab.write("sub/spec.toml", f"command = {command}")
    long_command = f"env PAD={'x' * 300} {sys.executable} -m tickwork.messages.loop own.py:Stacker"
    run = lab.run(YARD, profile(lab, STACKER))
    for spec, placement in (
        ("own.py:Stacker", "process"),
        ("sub/spec.toml", "command"),
        ("inline", "inline"),
        (long_command, "command"),
        ("process", "process"),
    ):
        assert lab.call("swap", "stacker", spec, "--json").result["placement"] == placement
    run.until(lambda: len(lab.pids()) == 4, "the old ones to go")
    run.act("stop")
    straight = ("--profile", "profile.toml", "--ticks", run.result["tick"], "--unpaced", "--json")
    assert lab.call("run", YARD, *straight).result["hash"] == run.result["hash"]
    assert not run.log


def test_a_swap_that_fails_only_after_its_trial_is_undone(lab):
    run = lab.run(YARD, profile(lab, STACKER, "restart_limit = 1"))
    assert lab.call("swap", "stacker", f"{SAMPLES}:TwoFaced").status == 0
    run.until_logged("the swap is undone")
    run.step_to(run.act("pause").tick + 20)
    assert run.rows()["stacker"].restarts == 3


@pytest.fixture(scope="module")
def shared():
    with new_lab() as lab:
        lab.write("never.toml", 'command = "sleep 1000"\nready_s = 0.3')
        lab.write("inline.toml", f'handler = "{SAMPLES}:Quitter"\nplacement = "inline"')
        lab.write("kind.toml", 'kind = "source"')
        yield lab, lab.run(YARD, profile(lab, STACKER))


@pytest.mark.parametrize(
    ("spec", "status", "cause"),
    [
        ("no-such-program", 2, "cannot run no-such-program"),
        ("", 2, "needs `command"),
        ("sh -c 'unclosed", 2, "No closing quotation"),
        ("absent.toml", 2, "No such file"),
        ("kind.toml", 2, "cannot change a service's kind"),
        ("sh -c 'exit 0'", 1, "exited with status 0"),
        ("never.toml", 1, "was not ready in 0.3 s"),
        ("inline.toml", 1, "raised SystemExit"),
        (":Diarist", 1, "must be a lockstep service"),
        (":Lost", 1, "wrong subscription"),
        (":Crasher", 1, "dropped the crate"),
        (":Faulter", 1, "no crates today"),
        (":Mute", 1, "no answer"),
    ],
)
def test_a_bad_swap_leaves_the_old_service(shared, spec, status, cause):
    lab, run = shared
    before = run.rows()
    swap = lab.call("swap", "stacker", f"{SAMPLES}{spec}" if spec.startswith(":") else spec)
    assert swap.status == status and cause in swap.log and "Traceback" not in swap.log
    assert run.rows() == before and len(lab.pids()) == 4
    run.guest(views={"all": ["Pos"]}).follow_ticks(2)


def test_restart_names_the_services_that_there_are(shared):
    assert "Did you mean 'stacker'?" in shared[0].call("restart", "staker").log


SERVER = ("--profile", "server")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((), "required"),
        (("ps",), "nothing is running"),
        (("run", "roms"), "rooms"),
        (("run", "rooms", "--profile", "servr"), "Did you mean 'server'?"),
        (("run", "rooms", "--profile", "x" * 300), "no such profile"),
        (("run", "rooms", "--ticks", "-1"), "whole number"),
        (("run", "rooms", "--name", "a/b"), "--name a/b"),
        (("run", "rooms", *SERVER, "--wav", "a.wav"), "needs the audio service"),
        (("run", "rooms", "--screenshot", "absent/a.png"), "a folder that exists"),
        (("run", "rooms", "--profile", "empty.toml"), "needs a lockstep `script`"),
        (("run", "rooms", "--profile", "keyless.toml"), "no whole public key"),
        (("run", YARD, *SERVER, "--autopilot"), "has no autopilot"),
        (("run", YARD), "offscreen"),
        (("service", "audio", "--connect", "tcp://127.0.0.1:1"), "needs --key"),
        (("service", "audio", "--connect", "ipc://absent/kernel"), "no run is live there"),
        (("keys", "bad"), "exists already"),
    ],
)
def test_bad_usage_is_status_2_with_no_traceback(lab, words, cause):
    lab.write("empty.toml", "")
    lab.write("bad.key", f'curve\n    public-key = "{"~" * 40}"\n')
    listen = '{ address = "tcp://127.0.0.1:*", key = "bad.key", allow = ["bad.key"] }'
    lab.write("keyless.toml", f"listen = {listen}")
    run = lab.call(*words)
    assert run.status == 2 and cause in run.log and "Traceback" not in run.log
    lab.assert_nothing_left()
