"""Net trials pass a sound game, and find what is planted in a game or in the engine."""

import pytest

from tickwork.content.locate import locate_game
from tickwork.hosts.net.authority import wire
from tickwork.hosts.net.client.client import Client
from tickwork.hosts.net.server.contest import Contest
from tickwork.hosts.net.transport.connection import Connection
from tickwork.hosts.recordings.reader import Recording
from tickwork.ops.soak import net
from tickwork.ops.soak.trial import Fault, Trial
from tickwork.ops.soak.watching import endless, growth

GAME = """
import tickwork as tw

game = tw.Game("tug", players=2)
game.netplay("{mode}")
game.axis("pull", keys=("a", "d"))
calls = []


@game.start
def lay_out(world):
    world.spawn(tw.Pos(0, 0), tw.Circle(4))


@game.system
def pull(world):
    for pos in world.each(tw.Pos):
        pos.x += 1 + world.input[0].axis("pull") - world.input[1].axis("pull")
        {more}
"""
KINDS = (
    "loss", "delay", "duplicate", "reorder", "corrupt", "cut", "cut_in", "cut_out", "freeze",
    "kill", "move",
)  # fmt: skip
EVERY_FAULT = (
    *(Fault(8 * n, kind, f"p{n % 2}", 15) for n, kind in enumerate(KINDS)),
    Fault(20, "spectate", "s", 150),
    Fault(110, "kill", "server", 10),
)


@pytest.fixture
def play(tmp_path):
    def played(*faults, mode="rollback", more="", ticks=60):
        (entry := tmp_path / "tug.py").write_text(GAME.format(mode=mode, more=more))
        return net.run(entry, Trial("net", 1, ticks, "generated", faults))

    return played


def test_a_plan_follows_from_its_seed_and_suits_games_for_several():
    pong = locate_game("pong")
    assert net.plan(pong, 1, 600) == net.plan(pong, 1, 600) != net.plan(pong, 2, 600)
    assert net.suits(pong) and not net.suits(locate_game("sokoban"))


@pytest.mark.parametrize("mode", ["rollback", "authority"])
def test_a_sound_game_comes_through_every_fault_alike_each_time(play, mode):
    verdict = play(*EVERY_FAULT, mode=mode, ticks=130)
    assert verdict.failure is None
    assert set(verdict.faults) == {*KINDS, "spectate", "kill_server"}
    assert verdict.recoveries_ms["kill_server"][0] > 0
    again = play(*EVERY_FAULT, mode=mode, ticks=130)
    assert (again.ticks, again.recoveries_ms) == (verdict.ticks, verdict.recoveries_ms)


def test_matches_that_the_game_ends_are_played_again(play):
    verdict = play(more="if world.tick == 10: tw.net.finish(world)", ticks=200)
    assert verdict.failure is None and verdict.ticks >= 2 * 30


def test_hidden_state_is_found_with_its_field_and_a_recording(play, tmp_path):
    verdict = play(more="calls.append(1); pos.y = len(calls)")
    assert (verdict.failure.check, verdict.failure.place) == ("hash", "Pos.y")
    (path := tmp_path / "failure.rec").write_bytes(verdict.recording)
    assert Recording(path).length > 0


def test_the_offline_run_finds_what_no_client_can(play):
    verdict = play(mode="authority", more="import time; pos.y = time.time() % 100")
    assert (verdict.failure.check, verdict.failure.place) == ("hash", "the server's world")


def test_an_invariant_that_only_a_long_cut_breaks(play):
    more = "\n@game.invariant\ndef both(world):\n    return len(tw.net.players(world)) == 2"
    assert play(Fault(5, "cut", "p1", 400), more=more).failure is None
    failure = play(Fault(5, "cut", "p1", 700), more=more).failure
    assert (failure.check, failure.place) == ("invariant", "both")


def test_an_error_in_the_game_names_its_line(play):
    failure = play(more="assert world.tick < 20").failure
    assert failure.check == "error" and failure.place.startswith("tug.py:")


def test_a_link_that_gives_up_too_soon(play, monkeypatch):
    real = Connection.__init__
    monkeypatch.setattr(Connection, "__init__", lambda *given: real(*given[:-1], 10**9))
    assert play(Fault(5, "cut_in", "p0", 120)).failure.place == "a lost link"


def test_a_client_that_never_dials_again(play, monkeypatch):
    monkeypatch.setattr(Client, "_lose_link", lambda *_: None)
    assert play(Fault(5, "kill", "server", 5)).failure.check == "stall"


def test_a_view_that_is_pieced_together_wrongly(play, monkeypatch):
    real = wire.apply

    def stale(message, base, shape_of):
        view = real(message, base, shape_of)
        view.sheets.update(base.sheets)
        return view

    monkeypatch.setattr(wire, "apply", stale)
    assert "last view differs" in play(mode="authority").failure.message


def test_a_server_that_keeps_something_of_each_tick(play, monkeypatch):
    real = Contest._tick

    def hoarding(contest):
        vars(contest).setdefault("hoard", []).append(bytearray(5000))
        real(contest)

    monkeypatch.setattr(Contest, "_tick", hoarding)
    monkeypatch.setattr(growth, "LEAK_TICKS", 200)
    failure = play().failure
    assert (failure.check, failure.place) == ("memory", "what the server keeps for netplay")


def test_an_endless_loop_is_stopped(play, monkeypatch):
    monkeypatch.setattr(endless, "_LOOK_S", 0.05)
    monkeypatch.setattr(endless, "LIMIT_S", 0.2)
    failure = play(more="while world.tick == 9: pass").failure
    assert (failure.check, failure.place) == ("stall", "pull in tug.py")
