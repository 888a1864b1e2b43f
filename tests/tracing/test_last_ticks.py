"""Whatever fails, the ticks before it are written down."""

import re
import signal
from pathlib import Path

import pytest
from hosts.outfit import KEEP, profile
from live import lab as lab
from travel.kit import HEADLESS, copy_game

from tickwork.hosts.tracing.last_ticks import DUMPS_MAX, LastTicks, keep

STUTTER = Path(__file__).with_name("stutter.py")
ALONE = 'extends = "server"\n[kernel]\nplacement = "process"\nbackoff_s = 0\n'


def dump_of(run):
    path = run.result["last_ticks"]
    assert run.status == 1 and f"the last ticks are in {path}" in run.log
    return Path(path).read_text()


def fail(lab, how, settings=""):
    lab.environment["TICKWORK_GUARD"] = "off" if how == "die" else "on"
    game = lab.write("stutter.py", STUTTER.read_text().replace('E = ""', f"E = {how!r}"))
    flags = ("--autopilot", "--unpaced", "--json", "--ticks", 40)
    return dump_of(lab.call("run", game, "--profile", profile(lab, ALONE, settings), *flags))


@pytest.mark.parametrize(
    ("how", "settings", "cause"),
    [
        ("raise", "", "ValueError: out of ideas"),
        ("hang", "silence_s = 1\nrestart_limit = 0", "hung"),
        ("die", "restart_limit = 1", "SIGKILL"),
    ],
)
def test_each_tick_has_its_time_orders_refusals_and_events(lab, how, settings, cause):
    text = fail(lab, how, settings)
    assert cause in text
    assert re.search(r"tick 28  \d\d:\d\d:\d\d\.\d{3}  [\d.]+ ms\n.*price: 28.*\n.*bought", text)
    assert re.search(r"tick 29 .*\n.*price: 29.*\n  refused .*no change", text)
    assert "\ntick 999" not in text
    assert how == "die" or re.search(r"tick 30  did not end\n.*price: 30", text)


def test_a_kernel_that_is_killed_for_good_leaves_the_orders_in_its_journal(lab):
    assert re.search(r"tick 29\n.*price: 29", fail(lab, "die", "restart_limit = 0"))


def test_a_service_past_its_limit(lab):
    limited = profile(lab, HEADLESS, "[services.script]\nrestart_limit = 0")
    run = lab.run_paused(KEEP, limited, "--autopilot", at=60)
    run.signal("script", signal.SIGKILL)
    text = dump_of(run)
    assert "script" in text and "SIGKILL" in text and "\ntick 60 " in text


def test_an_error_in_lua(lab):
    game = copy_game(lab, KEEP)
    for scene in game.glob("scenes/*.lua"):
        scene.write_text('return { update = function() error("no more") end }')
    flags = ("--profile", "server", "--json", "--ticks", 5, "--trace", "a.json")
    text = dump_of(lab.call("run", game, *flags))
    assert "no more" in text and "tick 1  did not end" in text


def test_old_dumps_are_cleared_away():
    paths = [keep(LastTicks("untidy", n, [f"tick {n}"]), "why") for n in range(DUMPS_MAX + 3)]
    assert sorted(paths[0].parent.iterdir()) == paths[3:]
