import os
import shutil
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from tickwork.content import user_files
from tickwork.content.locate import locate_game
from tickwork.hosts.recordings.reader import Recording
from tickwork.ops.soak import fast
from tickwork.ops.soak.trial import Fault, Trial
from tickwork.ops.soak.watching import endless, growth

FIXTURES = Path(__file__).parents[1] / "fixtures"
GAME = """
import functools, sys, time
import tickwork as tw

game = tw.Game("planted", guard={guard})
game.button("fire", keys="space")
trail, hidden = [], [0]

class Mote(tw.Component):
    x: float = 0.0

class Tally(tw.State):
    n: int = 0
    log: list[int] = []

@functools.lru_cache(100)
def padded(n):
    return " " * 100 + str(n)

@game.start
def start(world: tw.World):
    world.spawn(Mote())

@game.system
def step(world: tw.World, tally: Tally):
    mote = world.first(Mote)[Mote]
    tally.n += world.input[0].pressed("fire")
    world.beep(440)
    {line}

@game.invariant
def is_sound(tally: Tally):
    return tally.n >= 0
"""
UNGUARDED, GUARDED = 0, 7
FILES = ("save", "journal", "checkpoint", "recording")
EVERY_FAULT = [
    *[("save", "", 0), ("load", "", 0), ("rewind", "", 9), ("reload", "", 0)],
    *[("kill", "kernel", 0), ("freeze", "kernel", 3000), ("power_cut", "", 0)],
    *[("clock_jump", "", -2000), ("clock_jump", "", 9000), ("jitter", "", 25)],
    *[(kind, file, 500) for kind in ("tear", "fill_disk") for file in FILES],
    *[
        (kind, service, amount)
        for service in ("follower", "script")
        for kind, amount in [
            *[("kill", 0), ("kill", 1), ("swap", 0), ("drop", 0)],
            *[("freeze", 3000), ("delay", 300), ("cut", 1500)],
        ]
    ],
]


@pytest.fixture(autouse=True)
def short_leaks(monkeypatch):
    monkeypatch.setattr(growth, "LEAK_TICKS", 400)


def planted(folder, line, guard=True):
    (entry := folder / "game.py").write_text(GAME.format(line=line, guard=guard))
    return entry


def trial(*faults, seed=UNGUARDED, ticks=60):
    return Trial("fast", seed, ticks, "generated", tuple(Fault(*each) for each in faults))


def test_a_lua_game_comes_through_every_fault(tmp_path):
    manifest = shutil.copytree(FIXTURES / "orchard", tmp_path / "orchard") / "game.toml"
    manifest.write_text('may_grow = ["Barn", "script"]\n' + manifest.read_text())
    faults = [(5 + 4 * n, *fault) for n, fault in enumerate(EVERY_FAULT)]
    verdict = fast.run(manifest, trial(*faults, ticks=150))
    assert verdict.failure is None
    assert sum(verdict.faults.values()) == len(faults)


def test_a_plan_repeats_and_leaves_nothing_behind():
    entry, clock, home = locate_game("pong"), time.time, os.environ.get("XDG_DATA_HOME")
    plan = fast.plan(entry, 3, 90)
    assert plan == fast.plan(entry, 3, 90) != fast.plan(entry, 4, 90)
    first = fast.run(entry, plan)
    files = len(os.listdir("/proc/self/fd"))
    assert first == fast.run(entry, plan) and first.failure is None and first.faults
    assert len(os.listdir("/proc/self/fd")) <= files
    assert time.time is clock and os.environ.get("XDG_DATA_HOME") == home


@pytest.mark.parametrize("fault", [("kill", "kernel"), ("rewind", "", 5), ("reload",)])
def test_hidden_state_is_found_with_its_field(tmp_path, fault):
    entry = planted(tmp_path, "hidden[0] += 1; mote.x = hidden[0]", guard=False)
    assert fast.run(entry, trial()).failure is None
    verdict = fast.run(entry, trial((10, "load"), (20, *fault)))
    assert (verdict.failure.check, verdict.failure.place) == ("hash", "Mote.x")
    (tmp_path / "found.twrec").write_bytes(verdict.recording)
    assert Recording(tmp_path / "found.twrec").length > 10


@pytest.mark.parametrize(
    "reading", ["time.time()", "int(time.monotonic()) % 60", "time.gmtime()[3]"]
)
def test_a_wall_clock_is_found_on_its_first_tick(tmp_path, reading):
    entry = planted(tmp_path, f"mote.x = {reading}", guard=False)
    failure = fast.run(entry, trial()).failure
    assert (failure.check, failure.tick, failure.place) == ("hash", 1, "Mote.x")
    assert failure == fast.run(entry, trial()).failure


@pytest.mark.parametrize("line", ["hidden[0] += 1", "mote.x = time.time()", "trail.append(1)"])
def test_the_guard_names_the_line(tmp_path, line, monkeypatch):
    monkeypatch.delenv("TICKWORK_GUARD", raising=False)
    failure = fast.run(planted(tmp_path, line), trial(seed=GUARDED)).failure
    assert (failure.check, failure.tick, failure.place) == ("error", 1, "game.py:29")


@pytest.mark.parametrize(
    ("line", "place"),
    [
        ("trail.append(bytes(50 + tally.n))", "`trail` in game.py"),
        ("world.spawn(Mote(), tw.Pos(0, 0))", "the component Mote"),
        ("tally.log.append(world.tick)", "the state Tally.log"),
        ("padded(world.tick)", None),
        ("world.spawn(Mote(), tw.Pos(0, 0))\ngame.may_grow(Mote)", None),
        ("if world.tick < 150: world.spawn(Mote())", None),
    ],
)
def test_only_growth_that_lasts_is_a_leak(tmp_path, line, place):
    verdict = fast.run(planted(tmp_path, line, guard=False), trial())
    assert (verdict.failure and verdict.failure.place) == place
    assert bool(verdict.recording) == bool(place)


def test_a_leak_in_lua_is_found(tmp_path):
    (tmp_path / "game.toml").write_text('name = "lua"\nscene = "main"\n')
    (tmp_path / "scenes").mkdir()
    (tmp_path / "scenes/main.lua").write_text(
        "return { init = function() state.log = {} end,\n"
        "update = function() table.insert(state.log, 'again') end }"
    )
    failure = fast.run(tmp_path / "game.toml", trial()).failure
    assert failure.check == "memory" and "Lua" in failure.place


@pytest.mark.parametrize(
    ("line", "check", "place"),
    [
        ("tally.n = 11 - world.tick", "invariant", "is_sound"),
        ("1 / (12 - world.tick)", "error", "game.py:29"),
    ],
)
def test_the_games_own_failures_come_with_a_recording(tmp_path, line, check, place):
    verdict = fast.run(planted(tmp_path, line), trial())
    assert (verdict.failure.check, verdict.failure.tick, verdict.failure.place) == (
        check,
        12,
        place,
    )
    assert verdict.recording


def test_a_game_may_end_itself(tmp_path):
    entry = planted(tmp_path, "if world.tick == 30: sys.exit()")
    verdict = fast.run(entry, trial((10, "kill", "kernel"), (40, "load")))
    assert verdict.failure is None and verdict.faults == {"kill": 1}


def test_a_game_may_save_and_load_itself(tmp_path):
    entry = planted(tmp_path, "own_saves(world)")
    entry.write_text(
        entry.read_text()
        + """
def own_saves(world):
    if world.input[0].pressed("fire"):
        (tw.saves.save if world.tick % 2 else tw.saves.load)(world, "own")
"""
    )
    for seed in range(2):
        kinds = [("kill", "kernel"), ("rewind", "", 7), ("power_cut",), ("load",)] * 2
        faults = [(10 + 15 * n, *kind) for n, kind in enumerate(kinds)]
        assert fast.run(entry, trial(*faults, seed=seed, ticks=130)).failure is None


def plain_write(path, data, durable=True):
    descriptor = user_files.os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    try:
        user_files.os.write(descriptor, data)
    finally:
        os.close(descriptor)


def skip_events(publisher, owed_from):
    for peer in publisher._hub.watchers:
        peer.events_sent = peer.cursor.position = publisher._simulation.world.journal.events.end


@pytest.mark.parametrize(
    ("target", "sabotage", "faults", "place"),
    [
        (
            "tickwork.hosts.saves.files.write_atomically",
            plain_write,
            [(5, "save"), (9, "tear", "save", 500)],
            "save",
        ),
        (
            "tickwork.hosts.recordings.state_folder.disk",
            SimpleNamespace(sync_path=lambda path: None),
            [(40, "power_cut")],
            "journal",
        ),
        (
            "tickwork.hosts.switchboard.publisher.Publisher.after_recovery",
            skip_events,
            [(40, "kill", "kernel")],
            "follower",
        ),
    ],
)
def test_a_broken_engine_is_noticed(tmp_path, monkeypatch, target, sabotage, faults, place):
    entry = planted(tmp_path, "pass")
    assert fast.run(entry, trial(*faults)).failure is None
    monkeypatch.setattr(target, sabotage)
    failure = fast.run(entry, trial(*faults)).failure
    assert (failure.check, failure.place) == ("data", place)


@pytest.mark.parametrize("seed", [UNGUARDED, GUARDED])
def test_an_endless_loop_is_stopped_at_its_line_and_recorded(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(endless, "_LOOK_S", 0.05)
    monkeypatch.setattr(endless, "LIMIT_S", 0.2)
    verdict = fast.run(planted(tmp_path, "while world.tick == 9: pass"), trial(seed=seed))
    assert (verdict.failure.check, verdict.failure.place) == ("stall", "step in game.py")
    assert "while world.tick == 9" in verdict.failure.message
    (tmp_path / "found.twrec").write_bytes(verdict.recording)
    assert Recording(tmp_path / "found.twrec").length >= 8


def test_many_slow_calls_are_no_endless_loop(tmp_path, monkeypatch):
    monkeypatch.setattr(endless, "_LOOK_S", 0.01)
    monkeypatch.setattr(endless, "LIMIT_S", 0.1)
    entry = planted(tmp_path, "for _ in range(200_000): pass")
    assert fast.run(entry, trial()).failure is None
