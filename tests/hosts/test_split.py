"""Services on other machines, and links that fail with no word to either end."""

import signal

import pytest
from hosts.outfit import SAMPLES, YARD, profile, service
from hosts.split import LISTEN, machines_for

REMOTE = 'placement = "remote"\nsilence_s = {}'


@pytest.fixture
def machines(lab):
    with machines_for(lab) as made:
        yield made


def gusts(lab):
    path = lab.folder / "gusts.txt"
    return [int(line) for line in path.read_text().split()] if path.exists() else []


def hears_more(lab, run):
    count = len(gusts(lab))
    run.until(lambda: len(gusts(lab)) > count + 20, "more gusts")


def test_a_follower_hears_each_event_once_through_cuts_and_a_new_kernel(lab, machines):
    listener = service("listener", "Listener", "follower", REMOTE.format(1))
    run = machines.run(YARD, "--profile", profile(lab, LISTEN, listener), "--json")
    remote = machines.service("listener", "--handler", f"{SAMPLES}:Listener")
    hears_more(lab, run)
    # It gets frames whose answers are lost.
    with machines.cut("listener", inward=False):
        run.until_logged("waiting for it to connect again")
        remote.until(lambda: "lost the link" in remote.log, "the link to be given up")
    hears_more(lab, run)
    with machines.cut("listener"):
        run.signal("kernel", signal.SIGKILL)
        run.until(lambda: run.log.count("listening on") == 2, "the next kernel")
        run.act("step", 30)
        run.act("resume")
    hears_more(lab, run)
    last = run.act("stop").tick
    assert remote.wait().status == 0
    assert gusts(lab) == list(range(gusts(lab)[0], last + 1))


def test_services_that_move_in_mid_request_come_back_before_they_are_missed(lab, machines):
    stacker = service("stacker", "Pauser", more=REMOTE.format(60) + "\nanswer_s = 60")
    listener = service("listener", "Listener", "follower", REMOTE.format(60) + "\nanswer_s = 60")
    run = machines.run(YARD, "--profile", profile(lab, LISTEN, stacker, listener), "--json")
    machines.service("listener", "--handler", f"{SAMPLES}:Listener")
    machines.service("stacker", "--handler", f"{SAMPLES}:Pauser")
    hears_more(lab, run)
    machines.move("listener", "10.213.0.77")
    run.act("step", 5)  # so that frames go to where it was
    hold = lab.write("hold", "")
    run.act("resume")
    run.until((lab.folder / "holding").exists)
    machines.move("stacker", "10.213.0.78")
    hold.unlink()
    hears_more(lab, run)
    run.until(lambda: run.rows()["stacker"].restarts and run.rows()["listener"].restarts)
    last = run.act("stop")
    assert "hung" not in run.wait().log
    assert gusts(lab) == list(range(gusts(lab)[0], last.tick + 1))
    local = profile(lab, service("stacker", "Stacker"))
    flags = ("--ticks", last.tick, "--unpaced", "--json")
    assert lab.call("run", YARD, "--profile", local, *flags).result["hash"] == last.hash
