"""A kernel that is killed is replaced, and nothing that it had published is lost."""

import os
import re
import signal
from functools import cache

from hosts.outfit import FAST_CLOCK, KEEP, keep_hash
from live import new_lab
from travel.kit import (
    HEADLESS,
    INLINE,
    MILL,
    Witness,
    act,
    copy_game,
    edit,
    kill_kernel,
    profile,
    replayed,
    status,
)

from tickwork.messages import orders, protocol

TICKS = 300
KEEP_FLAGS = ("--autopilot", "--ticks", TICKS)
CLOCK = "clock = { rate = 100, catch_up_ticks = 10 }"
# It kills the kernel once, after the audio service has finished its file.
ASSASSIN = """
import os
from pathlib import Path
import tickwork as tw

class Assassin(tw.Service):
    kind = "follower"

    def handle(self, message):
        if isinstance(message, tw.protocol.Finish) and not Path("struck").exists():
            Path("struck").touch()
            os.kill(int(Path("kernel.pid").read_text()), 9)
        return []
"""


@cache
def keep_sound():
    with new_lab() as lab:
        flags = ("--profile", profile(lab, HEADLESS), "--unpaced", "--wav", "a.wav", *KEEP_FLAGS)
        assert lab.call("run", KEEP, *flags).status == 0
        return (lab.folder / "a.wav").read_bytes()


def start_keep(lab, *parts):
    flags = ("--record", "a.twrec", "--wav", "a.wav", "--json", *KEEP_FLAGS)
    return lab.start("run", KEEP, "--profile", profile(lab, HEADLESS, *parts), *flags)


def assert_undisturbed(lab, run):
    expected = keep_hash(TICKS)
    assert (run.wait().status, run.result["tick"], run.result["hash"]) == (0, TICKS, expected)
    replay = replayed(lab, "a.twrec")
    assert (replay["hash"], replay["verified"]) == (expected, TICKS)
    assert (lab.folder / "a.wav").read_bytes() == keep_sound()
    lab.assert_nothing_left()


def next_kernel(run, old):
    return run.until(lambda: (pid := run.rows()["kernel"].pid) != old and pid, "another kernel")


def test_two_kills_change_nothing(lab):
    run = start_keep(lab, CLOCK)
    witness = Witness(lab, run, events=["*"], views={"hero": ["Hero"]})
    witness.follow(lambda: witness.frame.tick > 30)
    pids = {name: row.pid for name, row in run.rows().items() if name != "kernel"}
    for incarnation in (2, 3):
        run.signal("kernel", signal.SIGKILL)
        witness.follow(lambda incarnation=incarnation: witness.frame.incarnation == incarnation)
        assert pids.items() < {name: row.pid for name, row in run.rows().items()}.items()
        witness.follow_ticks(30)
    witness.follow(lambda: witness.frame.tick == TICKS)
    ticks = [frame.tick for frame in witness.frames]
    assert ticks == sorted(ticks)
    numbers = [event.sequence for event in witness.events]
    assert numbers == list(range(numbers[0], witness.frame.events_to))
    witness.expect(protocol.Finish)
    assert_undisturbed(lab, run)


def test_kills_at_awkward_moments_change_nothing(lab):
    lab.write("assassin.py", ASSASSIN)
    assassin = '[services.zed]\nkind = "follower"\nhandler = "assassin.py:Assassin"'
    text = HEADLESS.replace("backoff_s = 0", "backoff_s = 0, silence_s = 1")
    flags = ("--record", "a.twrec", "--wav", "a.wav", "--json", *KEEP_FLAGS)
    run = lab.start("run", KEEP, "--profile", profile(lab, text, CLOCK, assassin), *flags)
    os.kill(pid := next_kernel(run, None), signal.SIGKILL)  # before it has loaded
    next_kernel(run, pid)
    run.until_restarted("kernel")

    paused = run.step_to(140)
    # The script service is needed to make the ticks again, so this one is killed in recovery.
    script = run.signal("script", signal.SIGSTOP)
    pid = next_kernel(run, run.signal("kernel", signal.SIGKILL))
    run.until(lambda: run.rows()["audio"].state == "running", "the recovery to begin")
    assert run.rows()["kernel"].state == "starting"
    for victim in (pid, script, run.rows()["audio"].pid):
        os.kill(victim, signal.SIGKILL)
    run.until_restarted("kernel", 3)
    assert status(run).paused
    assert (run.act("pause").tick, run.act("pause").hash) == (140, paused.hash)

    run.step_to(200)
    kill_kernel(run, signal.SIGSTOP)
    assert "hung" in run.rows()["kernel"].last_death
    lab.write("kernel.pid", str(run.rows()["kernel"].pid))
    run.act("resume")
    assert_undisturbed(lab, run)
    assert (lab.folder / "struck").exists()
    assert run.log.count("restarting it") == 7


def test_a_sources_orders_outlive_the_kernel(lab):
    run = lab.run(MILL, profile(lab, HEADLESS, FAST_CLOCK), "--record", "a.twrec")
    witness = Witness(lab, run, events=["turn"])
    witness.follow(lambda: witness.frame.tick > 20, "the first wheel to fall")
    spawned = []
    for incarnation in (2, 3):
        spawned += [witness.submit(orders.Spawn({"Wheel": {}}))[0].entity for _ in range(5)]
        run.signal("kernel", signal.SIGKILL)
        witness.follow(lambda incarnation=incarnation: witness.frame.incarnation == incarnation)
    assert set(spawned) <= set(witness.ask(protocol.FindEntities(["Wheel"])).value)
    numbers = [event.data["number"] for event in witness.events]
    assert numbers == list(range(numbers[0], numbers[-1] + 1))
    witness.close()
    assert run.act("stop").hash == replayed(lab, "a.twrec")["hash"]


def test_events_from_before_a_checkpoint_are_still_owed(lab):
    run = lab.run(MILL, profile(lab, HEADLESS))
    run.act("pause")
    witness = Witness(lab, run, events=["turn"])
    first, state = witness.frame.tick + 1, run.folder.path / "state"
    journals = set(state.glob("*.journal"))
    # The witness takes no frames meanwhile, so it is owed all of these.
    while set(state.glob("*.journal")) == journals:
        last = run.act("step", 200).tick
    kill_kernel(run)
    witness.follow(lambda: witness.frame.incarnation == 2)
    assert [event.data["number"] for event in witness.events] == list(range(first, last + 1))


def test_events_that_a_service_did_not_want_are_not_reported_lost(lab):
    run = lab.run_paused(MILL, profile(lab, HEADLESS), at=200)
    journals = set((state := run.folder.path / "state").glob("*.journal"))
    while set(state.glob("*.journal")) == journals:
        run.act("step", 200)
    kill_kernel(run)
    run.act("stop")
    assert "never came" not in run.log


def test_a_source_that_is_never_silent_is_told_to_rejoin(lab):
    run = lab.run(MILL, profile(lab, HEADLESS))
    guest = run.guest("busy", "source")
    kill_kernel(run)

    def told():
        guest.send(protocol.Submit([]))
        return isinstance(guest.client.receive(10), protocol.Rejoin)

    run.until(told, "Rejoin")


def test_a_kill_right_after_a_jump_keeps_the_jump(lab):
    game = copy_game(lab)
    run = lab.run(game, profile(lab, HEADLESS), "--watch", "--record", "a.twrec")
    run.act("pause")
    act(run, "save", lab.folder / "a.twsave")

    def reload():
        edit(game / "data/step.txt", "1", "7")
        run.until_logged("Reloaded")

    jumps = (
        lambda: act(run, "load", lab.folder / "a.twsave"),
        lambda: run.act("rewind", 7),
        lambda: run.act("restart"),
        reload,
    )
    for jump in jumps:
        run.act("step", 10)
        jump()
        before = run.act("pause")
        kill_kernel(run)
        assert (run.act("pause").tick, run.act("pause").hash) == (before.tick, before.hash)
    run.act("step", 10)
    assert run.act("stop").hash == replayed(lab, "a.twrec")["hash"]


def test_edits_do_not_reach_a_kernel_that_is_restarted_on_request(lab):
    game = copy_game(lab)
    flags = ("--profile", "server", "--unpaced", "--ticks", 400, "--json")
    expected = lab.call("run", game, *flags).result["hash"]
    run = lab.run_paused(game, profile(lab, HEADLESS), at=300)
    edit(game / "data/step.txt", "1", "7")
    edit(game / "scenes/main.lua", "+ 1 end", "+ 2 end")
    (game / "rules.py").unlink()
    before = run.rows()["kernel"].pid
    row = lab.call("restart", "kernel", "--json").result
    assert (row["state"], row["restarts"], row["last_death"]) == ("running", 1, "")
    assert row["pid"] != before
    assert run.act("step", 100).hash == expected
    assert "not swapped" in lab.call("swap", "kernel", "inline").log


def test_an_inline_kernel_is_not_restarted(lab):
    run = lab.run(MILL, profile(lab, INLINE))
    refused = lab.call("restart", "kernel")
    assert refused.status == 2 and "cannot be restarted" in refused.log
    assert run.act("stop").hash


def test_the_restart_limit_ends_the_run(lab):
    text = HEADLESS.replace("restart_limit = 99", "restart_limit = 1, healthy_s = 60")
    run = lab.run(MILL, profile(lab, text))
    kill_kernel(run)
    run.signal("kernel", signal.SIGKILL)
    assert run.wait().status == 1
    assert "SIGKILL; that is death 2 in a row" in run.result["error"]
    lab.assert_nothing_left()


def test_a_remote_service_finds_the_new_kernel_on_a_port_that_was_picked(lab):
    lab.call("keys", "hub", "laptop")
    listen = '{ address = "tcp://127.0.0.1:*", key = "hub.key_secret", allow = ["laptop.key"] }'
    path = profile(lab, HEADLESS, 'services.script.placement = "remote"', f"listen = {listen}")
    run = lab.start("run", MILL, "--profile", path)
    address = run.until(lambda: re.search(r"listening on (\S+)\n", run.log))[1]
    keys = ("--key", "laptop.key_secret", "--server-key", "hub.key")
    lab.start("service", "script", "--connect", address, *keys)
    tick = run.act("step", 10).tick
    kill_kernel(run)
    assert run.act("step", 10).tick == tick + 10


def test_a_service_stopped_as_the_kernel_dies_is_not_waited_for(lab):
    run = lab.run("pong", "offscreen")
    run.signal("input", signal.SIGSTOP)
    run.signal("kernel", signal.SIGKILL)
    assert "stopped by a signal" in run.until_restarted("input").last_death
    run.until_restarted("kernel")
