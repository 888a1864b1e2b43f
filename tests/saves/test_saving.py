"""Saves through the command line and `game.save`, whole and damaged."""

import os
import struct

import pytest
from hosts.outfit import KEEP
from saves.kit import ORCHARD, end_of, flip_each_bit, game_of, play
from xxhash import xxh3_64_intdigest

import tickwork as tw

SMALL = """
class Count(tw.State):
    ticks: int = 0

@game.start
def start(world: tw.World):
    world.spawn_many(20, tw.Pos(1, 2))

@game.system
def count(count: Count):
    count.ticks += 1
"""


@pytest.mark.parametrize(("game", "at", "more"), [(KEEP, 200, 100), (ORCHARD, 61, 80)])
def test_a_save_runs_on_in_a_new_process_as_the_straight_run_does(lab, game, at, more):
    straight = play(lab, game, at + more, "--autopilot", "--seed=5")
    play(lab, game, at, "--autopilot", "--seed=5", "--save=half.twsave")
    assert end_of(play(lab, game, more, "--autopilot", "--load=half.twsave")) == end_of(straight)


def test_every_type_comes_back_as_it_was(tmp_path):
    game = tw.load(ORCHARD)
    world = game.world(seed=3)
    for _ in range(50):
        world.step(game.autopilot_orders(world))
    game.save(world, tmp_path / "deep/er/a.twsave")
    again = tw.load(ORCHARD)
    loaded = again.load(tmp_path / "deep/er/a.twsave")
    barn = loaded[again.types["Barn"]]
    assert barn.open_crate is barn.crates[1] is barn.crates[1].neighbour.neighbour
    assert repr(barn.odds) == repr(world[game.types["Barn"]].odds)
    assert loaded.seed == 3
    for _ in range(50):
        assert loaded.hash() == world.hash()
        assert loaded.step() == world.step()


@pytest.fixture
def saved(tmp_path):
    game, path = game_of(tmp_path, SMALL), tmp_path / "a.twsave"
    game.save(game.world(), path)
    return game, path, path.read_bytes()


def test_every_truncation_and_every_flipped_bit_is_refused(saved):
    game, path, data = saved
    for _ in flip_each_bit(path):
        with pytest.raises(tw.ContentError, match=r"a\.twsave: .*damaged"):
            game.load(path)
    for size in (len(data) + 1, *reversed(range(len(data)))):
        os.truncate(path, size)
        with pytest.raises(tw.ContentError, match=r"a\.twsave: .*(cut short|stray bytes)"):
            game.load(path)


def sealed(data):
    return data + struct.pack("<Q", xxh3_64_intdigest(data))


def with_section(data, tag, version=1, flags=0, file_version=1):
    """Written from docs/formats.md, with none of the engine's code."""
    (count,) = struct.unpack_from("<I", data, 10)
    section = sealed(struct.pack("<4sHHQQ", tag, version, flags, 3, 3) + b"new")
    return sealed(data[:8] + struct.pack("<HI", file_version, count + 1)) + section + data[22:]


def test_an_unknown_section_is_skipped(saved):
    game, path, data = saved
    path.write_bytes(with_section(data, b"XTRA", version=9, flags=6))
    assert game.load(path).hash() == game.world().hash()


@pytest.mark.parametrize(
    "newer", [(b"XTRA", 1, 0, 2), (b"STAT", 2, 0, 1), (b"STAT", 1, 2, 1)], ids=str
)
def test_a_newer_version_is_refused(saved, newer):
    game, path, data = saved
    path.write_bytes(with_section(data, *newer))
    with pytest.raises(tw.ContentError, match=r"has version 2.*Upgrade Tickwork"):
        game.load(path)


def test_a_live_run_saves_to_slots_and_is_untouched_by_a_refused_load(lab, saved):
    lab.environment["XDG_DATA_HOME"] = str(lab.folder / "data")
    run = lab.run_paused(ORCHARD, "server", at=120)
    then = lab.call("save", "Slot-1", "--json").result
    data = (lab.folder / "data/tickwork/games/orchard/saves/slot-1.twsave").read_bytes()
    now = run.step_to(150)
    (lab.folder / "cut.twsave").write_bytes(data[:-9])
    for target, cause in [
        ("cut.twsave", "cut short"),
        (saved[1], "a save of 'small', not of 'orchard'"),
        ("empty", "no such file"),
    ]:
        refused = lab.call("load", target)
        assert refused.status != 0
        assert cause in refused.log
        assert run.act("pause").hash == now.hash
    assert end_of(lab.call("load", "slot-1", "--json").result) == end_of(then)
    assert run.step_to(150).hash == now.hash
    assert end_of(play(lab, ORCHARD, 30, "--slot=slot-1")) == (150, now.hash)


def test_a_bad_save_ends_a_run_with_one_line(lab):
    lab.write("bad.twsave", "not a save")
    run = lab.call("run", "pong", "--profile=server", "--load=bad.twsave")
    assert (run.status, run.log.count("\n")) == (2, 1)
    assert "not a Tickwork save" in run.log
