"""Deaths, limits, and what a run leaves behind."""

import json
import re
import signal
import sys
import time

import pytest
from hosts.outfit import SAMPLES, YARD, profile, service
from live import cpu_s

LOOP = f"{sys.executable} -m tickwork.messages.loop {SAMPLES}:Stacker"


def command(script, kind="lockstep", more=""):
    return f'[services.job]\nkind = "{kind}"\ncommand = {json.dumps(["sh", "-c", script])}\n{more}'


def test_restarts_back_off_up_to_the_limit(lab):
    limits = "restart_limit = 4\nbackoff_s = 0.1\nbackoff_max_s = 0.3"
    chosen = profile(lab, command("date +%s.%N >> starts; echo oops; exit 7", more=limits))
    run = lab.call("run", YARD, "--profile", chosen)
    waits = re.findall(r"exited with status 7: oops; restarting it(?: in (\S+) s)?", run.log)
    assert waits == ["", "0.1", "0.2", "0.3"]
    starts = [float(line) for line in (lab.folder / "starts").read_text().split()]
    assert all(starts[n + 2] - starts[n + 1] >= wait for n, wait in enumerate((0.1, 0.2, 0.3)))
    assert run.status == 1 and "death 5 in a row, so the run ends" in run.log
    assert "[job] oops" in run.log
    lab.assert_nothing_left()


def test_a_healthy_spell_ends_a_row_of_deaths(lab):
    limits = "restart_limit = 1\nhealthy_s = 0.05"
    run = lab.run(YARD, profile(lab, service("stacker", "Stacker", more=limits)))
    for restarts in (1, 2, 3):
        run.guest(views={"all": ["Pos"]}).follow_ticks(12)
        run.signal("stacker", signal.SIGKILL)
        run.until_restarted("stacker", restarts)


def test_the_run_goes_on_without_an_optional_service(lab):
    chosen = profile(lab, command("exit 1", "follower", "optional = true\nrestart_limit = 1"))
    run = lab.run_paused(YARD, chosen, at=100)
    assert run.rows()["job"].state == "failed" and "goes on without it" in run.log
    assert lab.call("swap", "job", f"{SAMPLES}:Diarist").status == 0
    assert run.rows()["job"].state == "running"


@pytest.mark.parametrize(
    ("sample", "cause"),
    [
        ("Crasher", "exited with status 1: RuntimeError: dropped the crate"),
        ("Mute", "hung: no answer"),
        ("Greedy", "broke the protocol: it used 1099511627776 ids"),
    ],
)
def test_the_cause_of_a_death_is_named(lab, sample, cause):
    chosen = profile(lab, service("stacker", sample, more="restart_limit = 0\nanswer_s = 0.5"))
    run = lab.call("run", YARD, "--profile", chosen, "--json")
    assert run.status == 1 and cause in run.result["error"]


@pytest.mark.parametrize(("sample", "is_hung"), [("Crowded", False), ("Spinner", True)])
def test_waiting_for_a_processor_is_no_hang_but_an_endless_loop_is(lab, sample, is_hung):
    limits = "restart_limit = 0\nsilence_s = 0.7\nanswer_s = 0.8"
    chosen = profile(lab, service("stacker", sample, more=limits))
    run = lab.call("run", YARD, "--profile", chosen, "--ticks", 2)
    assert (run.status, "hung: no" in run.log) == (int(is_hung), is_hung)


@pytest.mark.parametrize("placement", ["process", "inline"])
@pytest.mark.parametrize(
    ("sample", "cause"),
    [("Absent", "not a subclass"), ("Diarist", "must be a lockstep"), ("Lost", "'Crate'?")],
)
def test_a_service_that_is_set_up_wrongly_is_not_retried(lab, placement, sample, cause):
    chosen = profile(lab, service("stacker", sample, more=f'placement = "{placement}"'))
    run = lab.call("run", YARD, "--profile", chosen)
    assert run.status == 2 and cause in run.log
    assert "restarting" not in run.log and "Traceback" not in run.log


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_nothing_outlives_the_supervisor(lab, number):
    frozen = service("frozen", "Diarist", "follower", "silence_s = 1")
    run = lab.run(YARD, profile(lab, frozen, command(f"sleep 1000 & {LOOP}; exit")))
    assert len(lab.pids()) == 7
    run.signal("frozen", signal.SIGSTOP)
    run.process.send_signal(number)
    orderly = number in (signal.SIGINT, signal.SIGTERM)
    assert run.wait().status == (0 if orderly else -number)
    assert not orderly or run.result["hash"]
    lab.assert_nothing_left()


def test_a_dead_kernel_that_may_not_restart_ends_the_run(lab):
    run = lab.run(YARD, profile(lab, "kernel.restart_limit = 0", service("stacker", "Stacker")))
    pid = run.signal("kernel", signal.SIGKILL)
    assert run.result["error"] == f"the kernel (pid {pid}) was killed by SIGKILL"
    assert run.status == 1
    lab.assert_nothing_left()


def test_a_system_that_never_returns_is_a_hang(lab):
    lab.environment["YARD_HANG"] = "5"
    limits = "kernel = { silence_s = 0.5, restart_limit = 1 }"
    run = lab.call("run", YARD, "--profile", profile(lab, limits))
    assert run.status == 1 and run.log.count("hung: no heartbeat") == 2
    lab.assert_nothing_left()


@pytest.mark.parametrize("placement", ["process", "inline"])
def test_one_signal_ends_a_run_whose_system_never_returns(lab, placement):
    lab.environment["YARD_HANG"] = "5"
    kernel = f'[kernel]\nplacement = "{placement}"\nsilence_s = inf'
    run = lab.start("run", YARD, "--profile", profile(lab, kernel))
    run.until(lambda: "hanging" in run.output)
    run.process.terminate()
    assert run.wait().status == 1 and "did not stop" in run.log and "Traceback" not in run.log
    lab.assert_nothing_left()


def test_a_run_can_be_stopped_before_its_services_are_ready(lab):
    run = lab.start("run", YARD, "--profile", profile(lab, command("sleep 1000")))
    run.until(lambda: run.rows()["job"].state == "starting")
    assert lab.call("stop", "--json").result["tick"] == 0
    assert run.wait().status == 0
    lab.assert_nothing_left()


@pytest.mark.parametrize("placement", ["process", "inline"])
def test_a_faulting_system_is_reported_from_the_last_good_tick(lab, placement):
    lab.environment["YARD_FAULT"] = "700"
    chosen = profile(lab, f'kernel.placement = "{placement}"', service("stacker", "Stacker"))
    run = lab.call("run", YARD, "--profile", chosen, "--unpaced", "--json")
    assert (run.status, run.result["tick"]) == (1, 699)
    assert re.findall(r'File "(.*)", line \d+, in (\w+)', run.log) == [(str(YARD), "misbehave")]
    assert "ValueError: the yard is flooded" in run.log and "last good tick was 699" in run.log
    assert "restarting" not in run.log
    lab.assert_nothing_left()


def test_waits_do_not_spin(lab):
    run = lab.run(YARD, profile(lab, command(f"exec {LOOP} > /dev/null 2>&1")))

    def busiest_share():
        before, began = {pid: cpu_s(pid) for pid in lab.pids()}, time.monotonic()
        time.sleep(1)  # the span that is measured
        return max(cpu_s(pid) - used for pid, used in before.items()) / (time.monotonic() - began)

    assert busiest_share() < 0.25
    run.act("pause")
    assert busiest_share() < 0.05
