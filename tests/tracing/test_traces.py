"""--trace and --pacing, on real runs."""

import gzip
import json
import signal
import time
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from hosts.outfit import FAST_CLOCK, KEEP, profile
from live import lab as lab
from live import until
from travel.kit import HEADLESS, kill_kernel

from tickwork.hosts.tracing.file import Event, TraceFile
from tickwork.hosts.tracing.pacing import pacing_of
from tickwork.hosts.tracing.report import pacing_text
from tickwork.hosts.tracing.tracer import Tracer
from tickwork.messages.protocol import Spans
from tickwork.messages.spans import Span

STUTTER = Path(__file__).with_name("stutter.py")
RACE = Path(__file__).parents[1] / "netplay" / "relay_race.py"


def read(path, is_whole=True):
    text = (gzip.open if path.suffix == ".gz" else open)(path, "rt").read()
    return json.loads(text if is_whole else text + "]")


def spans_by_process(events):
    names = {e["pid"]: e["args"]["name"] for e in events if e["name"] == "process_name"}
    found = defaultdict(Counter)
    for event in events:
        if event["ph"] in "Xi":
            found[names[event["pid"]]][event["name"]] += 1
    return found


def assert_nested(events):
    open_ends = defaultdict(list)
    for event in sorted((e for e in events if e["ph"] == "X"), key=lambda e: (e["ts"], -e["dur"])):
        ends, end = open_ends[event["tid"]], event["ts"] + event["dur"]
        while ends and ends[-1] <= event["ts"]:
            ends.pop()
        assert not ends or end <= ends[-1] + 0.01, event
        ends.append(end)


def test_a_trace_has_every_process_and_the_report_names_the_hitch(lab):
    flags = ("--profile", "offscreen", "--autopilot", "--ticks", 60, "--json")
    result = lab.call("run", STUTTER, *flags, "--trace", "a.json.gz", "--pacing").result
    events = read(Path(result["trace"]))
    found = spans_by_process(events)
    for name in ("tick", "step", "orders", "motion", "drift", "think", "pondering", "journal"):
        assert found["kernel"][name] == 60, name
    assert found["kernel"].keys() >= {"score", "buy", "extract", "checkpoint"}
    assert found["render"].keys() >= {"render: Frame", "picture", "update", "paint", "present"}
    assert found["supervisor"]["render is ready"] == 1
    assert_nested(events)
    starts = {e["id"]: e for e in events if e["ph"] == "s"}
    arrows = [(starts[e["id"]], e) for e in events if e["ph"] == "f"]
    assert all(start["ts"] < end["ts"] for start, end in arrows)
    assert {start["pid"] == end["pid"] for start, end in arrows} == {True, False}
    pacing = result["pacing"]
    assert pacing["tick_ms"]["count"] == pacing["lateness_ms"]["count"] == 60
    costs = {cost["name"]: cost for cost in pacing["systems"]}
    assert costs["pondering"]["worst_tick"] == 20


def test_lua_is_traced_inline_and_in_a_replay_with_the_same_hash(lab):
    flags = ("run", KEEP, "--profile", "server", "--unpaced", "--autopilot", "--ticks", 200)
    plain = lab.call(*flags, "--json", "--record", "a.twrec").result
    for words in (flags, ("replay", "a.twrec")):
        result = lab.call(*words, "--json", "--trace", "a.json").result
        assert result["hash"] == plain["hash"]
        events = read(lab.folder / "a.json")
        names = Counter(event["name"] for event in events)
        assert names["script: TickRequest"] == names["tick"] == 200
        assert names["scenes/play.lua: init"] == 1
        assert_nested(events)


def test_restarts_are_in_the_trace_that_a_killed_run_leaves(lab):
    path = lab.folder / "a.json.gz"
    run = lab.run(KEEP, profile(lab, HEADLESS, FAST_CLOCK), "--autopilot", "--trace", path)

    def until_served_by(name, span):
        pid = run.rows()[name].pid
        until(lambda: any((e.pid, e.name) == (pid, span) for e in TraceFile(path).events()))

    until_served_by("script", "script: TickRequest")
    run.signal("script", signal.SIGKILL)
    run.until_restarted("script")
    until_served_by("script", "script: TickRequest")
    kill_kernel(run)
    until_served_by("kernel", "tick")
    run.process.kill()
    lab.assert_nothing_left()
    events = read(path, is_whole=False)
    assert spans_by_process(events)["supervisor"].keys() >= {"script died", "kernel died"}
    assert len({e["pid"] for e in events if e["name"] == "wait for script"}) == 2


@pytest.mark.parametrize("name", ["notes.txt", "nowhere/a.json", "."])
def test_a_trace_takes_no_other_files_place(lab, name):
    lab.write("notes.txt", "mine")
    run = lab.call("run", STUTTER, "--profile", "server", "--ticks", 1, "--trace", name)
    assert run.status == 2 and "Traceback" not in run.log
    assert (lab.folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["a.json", "a.json.gz"])
def test_a_long_trace_keeps_its_newest_events_in_two_whole_files(tmp_path, name):
    file = TraceFile(tmp_path / name)
    file.bytes_max = 1000
    file.begin()
    for number in range(500):
        file.add([Event('a "name",\n]', "i", 1, 1, ts=number)])
    file.finish()
    assert sorted(tmp_path.iterdir()) == [file.earlier, file.path]
    assert all(path.stat().st_size < 1300 for path in tmp_path.iterdir())
    kept = [e["ts"] for path in (file.earlier, file.path) for e in read(path) if "ts" in e]
    assert kept == list(range(500 - len(kept), 500)) and len(kept) > 5
    assert [event.ts for event in file.events() if event.ph == "i"] == kept


def test_another_machines_spans_are_moved_to_this_clock(tmp_path):
    with Tracer(tmp_path / "a.json", "kernel") as tracer:
        before_us = time.monotonic_ns() / 1e3
        tracer.take("render", Spans([Span("far", "", 1000, 2000, 7)], 7, 3000), is_remote=True)
    (far,) = (event for event in TraceFile(tmp_path / "a.json").events() if event.name == "far")
    assert before_us - 3 < far.ts < time.monotonic_ns() / 1e3


def span(name, category, at_ms, spent_ms, pid=1, **notes):
    return Event(name, "X", pid, pid, category, at_ms * 1e3, spent_ms * 1e3, notes)


def mark(name, category, at_ms, **notes):
    return Event(name, "i", 1, 1, category, at_ms * 1e3, args=notes)


def test_the_report_follows_a_wait_into_its_service_and_leaves_out_rests():
    pictures = [(10, 1), (30, 1), (90, 2), (500, 3)]
    pacing = pacing_of(
        [
            Event("process_name", "M", 2, 2, args={"name": "script"}),
            span("tick", "tick", 0, 1, tick=1),
            mark("input", "input", 12, tick=2),
            span("wait for script", "wait", 21, 50, service="script"),
            span("tick", "tick", 20, 52, tick=2),
            span("boss.lua: update", "lua", 23, 45, pid=2),
            span("script: TickRequest", "service", 22, 48, pid=2),
            mark("catch up", "clock", 73, ticks=3),
            mark("time given up", "clock", 73, discarded_ticks=2, excluded_ms=5),
            mark("audio underrun", "underrun", 80),
            mark("no tick is due", "rest", 100),
            *(span("picture", "picture", at, 2, 3, tick=n, rate_hz=50) for at, n in pictures),
        ]
    )
    (hitch,) = pacing.hitches
    assert (hitch.tick, hitch.ms, hitch.cause, hitch.cause_ms) == (2, 52, "boss.lua: update", 45)
    assert (pacing.picture_interval_ms.count, pacing.picture_interval_ms.max) == (2, 60)
    assert (pacing.missed_frames, pacing.input_to_picture_ms.max) == (2, 80)
    assert (pacing.double_ticks, pacing.discarded_ticks, pacing.excluded_ms) == (1, 2, 5)
    assert (pacing.slow_ticks, pacing.audio_underruns) == (1, 1)
    assert "boss.lua: update: Spread its work" in pacing_text(pacing)


def test_top_has_each_process_and_the_costliest_systems(lab):
    run = lab.run(STUTTER, profile(lab, HEADLESS), "--autopilot")
    figures = until(lambda: (found := lab.call("top", "--json").result)["systems"] and found)
    assert "drift" in figures["systems"]
    usages = {usage["name"]: usage for usage in figures["processes"]}
    assert usages["supervisor"]["pid"] == run.process.pid
    assert usages["kernel"]["pid"] == run.rows()["kernel"].pid
    assert usages["kernel"]["memory_mb"] > 10 and usages["kernel"]["cpu_percent"] > 0


def test_a_server_and_its_client_are_traced(lab):
    words = ("--host", "127.0.0.1", "--port", 0, "--players", 1, "--ticks", 30, "--matches", 1)
    server = lab.start("serve", RACE, *words, "--json", "--pacing")
    server.until(lambda: "\n" in server.output, "the code")
    code = json.loads(server.output.splitlines()[0])["codes"][0]
    client = lab.call("join", RACE, code, "--profile", "server", "--json", "--trace", "a.json")
    assert server.result["pacing"]["tick_ms"]["count"] == 30
    events = read(Path(client.result["trace"]))
    assert {"tick", "step"} <= {event["name"] for event in events}
    assert_nested(events)


def test_a_traced_game_may_print(lab, tmp_path):
    (game := tmp_path / "talker.py").write_text(
        "import tickwork as tw\n"
        "game = tw.Game('talker')\n"
        "@game.system\n"
        "def talk(world):\n"
        "    print('hello')\n"
    )
    done = lab.call("run", game, "--profile", "server", "--ticks", 2, "--pacing")
    assert "[tick 2] hello" in done.output
