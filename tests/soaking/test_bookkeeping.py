"""The parts of `tickwork soak` that play no game: its ledger, shrinking and reports."""

import shlex
from contextlib import closing
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tickwork.content.locate import locate_game
from tickwork.messages.errors import ContentError
from tickwork.ops.soak.accounts import Repeater, account_of
from tickwork.ops.soak.deaths import death
from tickwork.ops.soak.flags import duration
from tickwork.ops.soak.ledger import Finding, Finished, Ledger, Result, default_ledger
from tickwork.ops.soak.planning import Series, Ticket, planned, storable
from tickwork.ops.soak.reports import html_report, junit_report
from tickwork.ops.soak.shrinking import shrink
from tickwork.ops.soak.spelling import read, spell
from tickwork.ops.soak.tally import Tally
from tickwork.ops.soak.trial import Failure, Fault, Trial, Verdict

SERIES = Series("moth", "0" * 64, "1.0", 0, 600, ("fast", "net", "full"))
WORDS = st.text(st.characters(codec="utf-8"), max_size=8)
FAULTS = st.builds(Fault, st.integers(0, 600), WORDS.filter(bool), WORDS, st.integers(-9, 10**9))


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(FAULTS, max_size=4))
def test_any_trial_is_one_word_that_needs_no_quotes(faults):
    trial = Trial("net", 7, 600, "generated", tuple(faults))
    assert read(word := spell(trial)) == trial
    assert shlex.split(word) == [word]


def test_times_are_read_as_people_write_them():
    assert [*map(duration, ["90", "1.5m", "1h30m", "2D", "1m 5s"])] == [90, 90, 5400, 172800, 65]


def test_shrinking_keeps_only_the_faults_that_fail_together():
    def first_failing(jobs):
        for job in jobs:
            faults = () if isinstance(job, Ticket) else job.faults
            saved = [each.tick for each in faults if each.kind == "save"]
            for each in faults:
                if each.kind == "rewind" and each.amount >= 5 and saved and saved[0] < each.tick:
                    return Verdict(job, failure=Failure("hash", each.tick, ""))

    faults = [Fault(tick, "kill", "kernel", 30) for tick in range(10, 600, 10)]
    faults[7], faults[40] = Fault(80, "save"), Fault(410, "rewind", "", 40)
    failed = first_failing([Trial("fast", 1, 600, "autopilot", tuple(faults))])
    *_, smallest = shrink(failed, first_failing)
    assert spell(smallest.trial) == "fast,1,2,idle,1:save,2:rewind::5"


def test_a_full_trial_shrinks_to_a_fast_one():
    def first_failing(jobs):
        failing = (job for job in jobs if isinstance(job, Trial) and job.ticks >= 37)
        return next((Verdict(job, failure=Failure("stall", 0, "")) for job in failing), None)

    failed = first_failing([Trial("full", 1, 600, "generated", (Fault(9, "freeze", "audio"),))])
    assert [*shrink(failed, first_failing)][-1].trial == Trial("fast", 1, 37, "idle")


def test_a_hang_has_one_cause_wherever_it_is_caught(tmp_path):
    def caught_in(*names):
        frames = [f'  File "{tmp_path}/moth.py", line {len(name)} in {name}' for name in names]
        lines = ["late", "Current thread 0x1:", *frames, '  File "/engine.py", line 1 in step']
        return death(True, "\n".join(lines), tmp_path)

    assert caught_in("drift").place == caught_in("helper", "drift").place != caught_in("eat").place


@pytest.mark.parametrize("change", [{"content": "1"}, {"seed": 1}, {"kinds": ("fast",)}])
def test_a_folder_is_never_shared_or_mixed(tmp_path, change):
    with closing(Ledger(tmp_path, SERIES)), pytest.raises(ContentError, match="another soak"):
        Ledger(tmp_path, SERIES)
    with pytest.raises(ContentError, match="never mixed"):
        Ledger(tmp_path, replace(SERIES, **change))


@pytest.mark.parametrize("name", ["report.html", "junit.xml", "ledger.jsonl"])
def test_a_file_of_the_users_is_not_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine\n")
    with pytest.raises(ContentError, match="would overwrite"):
        Ledger(tmp_path, SERIES)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine\n"]


def test_with_no_folder_named_only_an_interrupted_soak_is_resumed():
    with closing(default_ledger(SERIES)) as first, closing(default_ledger(SERIES)) as beside:
        beside.append(Finished())
    with closing(default_ledger(SERIES)) as resumed:
        resumed.append(Finished())
    with closing(default_ledger(SERIES)) as new:
        assert resumed.folder == first.folder
        assert len({first.folder, beside.folder, new.folder}) == 3


def test_reports_stay_small_and_valid_whatever_a_game_says(tmp_path):
    said = '<script>alert("&")</script>]]>\x00\x1b[31m\ud800\uffff' + "é" * 100_000
    failure, tally = storable(Failure("error", 3, said, said)), Tally(replace(SERIES, game="<b>"))
    for number in range(100_000):
        kind, failed = ("fast", "net")[number % 2], failure if number % 100 == 7 else None
        tally.add(Result(number, kind, number, 1, 600, {"kill": 2}, 10**8, {"kill": [4]}, failed))
    long = Trial("fast", 1, 600, "idle", tuple(Fault(tick, "kill") for tick in range(99)))
    tally.add(Finding(7, long, failure, True, False, 5))
    tally.add(Finished())
    with closing(Ledger(tmp_path, SERIES)) as ledger:
        (cause,) = tally.ordered_causes()
        account = account_of(cause, ledger, Repeater("-odd name.py", [], 1))
    _, _, game, _, file = shlex.split(account.command)
    assert (game, read((tmp_path / file).read_text())) == ("./-odd name.py", long)

    page, xml = html_report(tally, [account]), junit_report(tally, [account])
    assert len(page) < 50_000 and len(xml) < 50_000
    assert page.count(b"<svg") == 6 and b"<script" not in page and b"<b>" not in page
    suite = ElementTree.fromstring(xml)[0]
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("3", "1", "0")
    assert "In 1,000 trials" in suite.find("*/failure").text


def test_a_ticket_keeps_its_count_of_faults():
    series = Series("game", "", "", 0, 50, ("fast", "full"), faults=20)
    tickets = [series.ticket(number) for number in range(3)]
    assert [each.faults for each in tickets] == [20, 20, 0]
    assert [read(spell(each)) for each in tickets] == tickets
    assert len(planned(locate_game("pong"), tickets[0]).faults) == 20
