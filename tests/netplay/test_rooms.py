"""Rooms, seats and the arbiter, through whole matches over the simulated network."""

import math
import re
from collections import Counter
from pathlib import Path

import pytest
from netplay.matches import BAD, Table, world_of

import tickwork as tw
from tickwork.hosts.authoring.loading import load
from tickwork.hosts.net import messages
from tickwork.hosts.net.client import client as client_module
from tickwork.hosts.net.modes import Match
from tickwork.hosts.net.packing import Batch, Uplink
from tickwork.hosts.net.server import arbiter, seating
from tickwork.hosts.recordings.reader import Recording
from tickwork.hosts.saves.fitting import world_from
from tickwork.messages.errors import ContentError
from tickwork.messages.orders import Call, MovePointer, SetControl, SetState

GAME = """
import tickwork as tw

game = tw.Game("notes", players=3)
game.axis("move", keys=("a", "d"))
game.pointer()
game.netplay(spectators=1)

class Log(tw.State):
    notes: list[list[int]] = []
    comings: list[str] = []

class Note(tw.Order):
    number: int

@game.order
def note(world: tw.World, order: Note, log: Log, player: int) -> None:
    if order.number == -1:
        raise ValueError("a bad note")
    if order.number == -2:
        tw.net.finish(world, player, "Noted")
    log.notes.append([world.tick, player, order.number])

@game.system
def watch(world: tw.World, log: Log) -> None:
    log.comings += [f"-{each.player}" for each in world.events(tw.net.Left)]
    log.comings += [f"+{each.player}" for each in world.events(tw.net.Joined)]
"""


def write_game(folder, text=GAME):
    folder.mkdir()
    (folder / "notes.py").write_text(text)
    return load(folder / "notes.py")


@pytest.fixture
def game(tmp_path):
    return write_game(tmp_path / "game")


def log_of(world):
    return world[world.blueprint.type_named("Log", tw.State)]


def note(number):
    return Call("Note", {"number": number})


def started(game, **options):
    table = Table(game, **options)
    table.start()
    return table


def assert_all_agree(table):
    result = table.finish()
    assert not result.is_fault, table.log
    assert {world_of(each).hash() for each in table.clients if not each.ended} == {result.hash}
    return result


def replayed(game, path):
    """The tick and the hash that a recording's orders lead to."""
    recording = Recording(path)
    (stretch,) = recording.stretches
    world = world_from(recording.keyframe(stretch, 0), game, path)
    for position in range(stretch.end):
        world.step(recording.tick(stretch, position).orders)
    return world.tick, world.hash()


def test_each_order_lands_once_in_order_and_by_seat(game, tmp_path):
    table = started(game, players=3, seed=1, record=tmp_path / "m.rec", **BAD | {"loss": 0.3})
    table.network.duplication = table.network.reordering = 0.2
    for number in range(100):
        for client in reversed(table.clients):
            client.give([note(number)])
        table.step()
    table.until(lambda: len(log_of(table.world).notes) == 300)
    result, notes = assert_all_agree(table), log_of(table.world).notes
    assert notes == sorted(notes)
    for seat in range(3):
        assert [number for _, player, number in notes if player == seat] == list(range(100))
    assert replayed(game, tmp_path / "m.rec") == (result.tick, result.hash)


def test_the_clock_is_even_and_orders_are_in_time_even_after_a_stall(game):
    table = started(game, **BAD)
    client, steps = table.clients[0], Counter()
    (queue,) = (q for q in table.contest.queues.values() if q.member.player == 0)

    def play(ticks):
        for number in range(ticks):
            before = client.follower.tick
            client.give([note(number)] if number % 5 == 0 else [])
            table.step()
            steps[client.follower.tick - before] += 1

    play(200)
    assert steps[1] >= 192 and queue.late_batches <= 4
    for stalled in (client, table.server):
        table.stalled.append(stalled)
        table.run(90)
        table.stalled.clear()
        play(45)
        late = queue.late_batches
        play(100)
        assert queue.late_batches - late <= 3
        assert 0 < client.follower.tick - table.world.tick < 10


def test_eight_moving_pointers_cost_under_8_kb_a_second(tmp_path):
    game = write_game(tmp_path / "eight", GAME.replace("players=3", "players=8"))
    table = started(game, players=8, **BAD)
    stats = table.clients[0].link.stats
    before = stats.sent_bytes + stats.received_bytes
    for tick in range(60):
        for seat, client in enumerate(table.clients):
            x, y = 320 + 300 * math.sin(tick / 9 + seat), 180 + 170 * math.cos(tick / 7)
            client.give([MovePointer(0, x + tick * 1.3, y, (x, y))])
            client.give([SetControl(0, "move", float(tick // 10 % 3 - 1))])
        table.step()
    assert stats.sent_bytes + stats.received_bytes - before < 8000
    table.run(30)
    assert table.world.input[7].pointer.screen_x == pytest.approx(x, abs=1 / 64)


def test_a_match_waits_until_enough_are_seated_and_all_are_ready(game):
    table = Table(game)
    first, second = table.clients
    first.ready()
    watcher = table.join("w\n\u202e", spectate=True)
    table.run(30)
    lobby = watcher.lobby
    assert (lobby.phase, lobby.needed, lobby.spectators, lobby.player) == ("lobby", 2, ["w"], None)
    assert [(s.name, s.is_ready) for s in lobby.seats] == [("p0", True), ("p1", False), ("", False)]
    second.sit(2)
    second.ready()
    table.until(lambda: table.is_playing(watcher) and table.world.tick > 60)
    assert tw.net.players(table.world) == [0, 2]
    assert 0 < table.world.tick - watcher.follower.tick < 12
    refused = table.join("late", spectate=True)
    table.until(lambda: refused.ended)
    assert refused.ended == "The room is full."
    assert_all_agree(table)


def test_one_who_is_never_ready_holds_a_match_up_only_so_long(game, monkeypatch):
    monkeypatch.setattr("tickwork.hosts.net.server.room.DAWDLING_NS", 10**9)
    table = Table(game)
    idle = table.join("idle", seat=2)
    for client in table.clients[:2]:
        client.ready()
    table.run(50)
    assert idle.status == "lobby"
    table.until(lambda: table.is_playing(idle), seconds=1)


def test_a_leaver_lets_go_and_a_newcomer_takes_a_free_seat(game):
    table = started(game, **BAD)
    leaver = table.clients[1]
    leaver.give([SetControl(0, "move", 1)])
    table.until(lambda: table.world.input[1].held("move"))
    leaver.leave()
    table.until(lambda: not table.world.input[1].held("move"), seconds=2)
    late = table.join("late")
    table.until(lambda: table.is_playing(late))
    assert late.match.player == 2
    assert_all_agree(table)
    assert log_of(table.world).comings[-2:] == ["-1", "+2"]


@pytest.mark.parametrize("away_s", [0, 11])
def test_a_killed_player_gets_their_own_seat_back(game, away_s):
    table = started(game, players=3, **BAD)
    waiting = table.join("p1")
    table.until(lambda: table.is_playing(waiting))
    table.kill(killed := table.clients[1])
    table.run(away_s * 60)
    again = table.rejoin(killed)
    table.until(lambda: again.match.player == 1 and table.is_playing(again), seconds=5)
    again.give([note(5)])
    table.until(lambda: log_of(table.world).notes)
    assert_all_agree(table)
    assert log_of(table.world).comings[-2:] == ["-1", "+1"]
    assert waiting.match.player is None


def test_a_silent_seat_opens_to_its_token_alone_and_an_empty_match_ends(
    game, monkeypatch, tmp_path
):
    monkeypatch.setattr("tickwork.hosts.net.server.room.KEPT_NS", seating.KEPT_NS // 30)
    table = started(game, players=3, mode="authority", state=tmp_path / "state")
    table.kill(killed := table.clients[0])
    namesake = table.join("p0", seat=0)
    table.until(lambda: not table.server.rooms[0].seating.places[0].is_awaited())
    table.run(30)
    assert namesake.match.player is None
    table.restart_server()
    table.until(lambda: all(map(table.is_playing, table.clients)))
    assert namesake.match.player is None
    assert table.rejoin(killed).match.player == 0
    for client in table.clients:
        client.leave()
    table.until(lambda: table.server.results)
    assert table.server.results[0].reason == "Every player has left."
    table.server.close()


@pytest.mark.parametrize("mode", ["rollback", "authority"])
def test_a_player_is_told_of_the_orders_that_a_lost_link_takes_with_it(game, mode):
    table = started(game, mode=mode)
    client = table.clients[0]
    client.give([note(1)])
    table.run(30)
    table.network.cut(client.network.address)
    client.give([note(2), note(3), SetControl(0, "move", 1)])
    table.until(lambda: client.status == "reconnecting")
    client.give([note(4)])
    assert [line for line in table.log if "order" in line] == [
        "The link was lost, and 2 orders may not have arrived: Note",
        "An order was not sent: there is no link to the server",
    ]
    table.network.mend(client.network.address)
    table.until(lambda: table.world.input[0].held("move"))
    assert [number for _, _, number in log_of(table.world).notes] == [1]


def test_a_client_that_is_cut_off_dials_again_and_still_holds_its_controls(game):
    table = started(game, **BAD)
    client = table.clients[0]
    client.give([SetControl(0, "move", -1)])
    table.run(30)
    table.network.cut(client.network.address)
    table.until(lambda: client.status == "reconnecting" and not table.world.input[0].held("move"))
    table.network.mend(client.network.address)
    table.until(lambda: table.world.input[0].axis("move") == -1, seconds=5)
    assert_all_agree(table)


def test_a_rematch_has_a_new_seed_and_its_own_recording(game, tmp_path):
    table, seeds = Table(game, matches=2, record=tmp_path / "m.rec", **BAD), []
    for name in ("m.rec", "m-2.rec"):
        table.start()
        table.clients[1].give([note(-2)])
        table.until(lambda: all(client.result for client in table.clients))
        result = table.clients[0].result
        assert (result.winners, result.text) == ((1,), "Noted")
        assert replayed(game, tmp_path / name) == (result.tick, result.hash)
        seeds.append(table.world.seed)
    assert seeds == [0, 1]
    table.until(lambda: table.server.is_done and all(client.ended for client in table.clients))


def test_a_fault_ends_one_rooms_match_and_no_other(game):
    table = Table(game, rooms=2)
    others = [table.join(name, room=1) for name in "ab"]
    for client in others:
        client.ready()
    table.start()
    table.until(lambda: all(map(table.is_playing, others)))
    others[0].give([note(-1)])
    table.until(lambda: others[1].result)
    assert others[1].result.is_fault and "a bad note" in others[1].result.reason
    assert any("room 2" in line and "notes.py" in line for line in table.log)
    (dump,) = (line.partition("are in ")[2] for line in table.log if "the last ticks" in line)
    assert re.search(r"a bad note.*did not end\n  order +Call .*-1", Path(dump).read_text(), re.S)
    tick = table.world.tick
    table.run(30)
    assert table.world.tick == tick + 30 and not log_of(table.world).notes


def test_a_mismatch_names_the_files_or_the_releases(game, tmp_path, monkeypatch):
    table = Table(game)
    table.run(20)
    other = write_game(tmp_path / "other", GAME + "later = lambda: tw.data('extra.txt')\n")
    (tmp_path / "other" / "data").mkdir()
    (tmp_path / "other" / "data" / "extra.txt").write_text("read only in mid-match")
    stranger = table.join("x", game=other)
    table.until(lambda: stranger.ended)
    assert "data/extra.txt is only here, notes.py differs" in stranger.ended
    monkeypatch.setattr(client_module, "engine", lambda: "0.0.0")
    older = table.join("y")
    table.until(lambda: older.ended)
    assert "you run 0.0.0" in older.ended
    assert len(table.server.rooms[0].seating.players) == 2


@pytest.mark.parametrize(
    "order", [SetState("Log", {}), Call("Note", {"number": 1}, 0), Call("tw:finish", {}, 1), None]
)
def test_a_client_that_gives_what_it_may_not_is_sent_away(game, order):
    table = started(game)
    client = table.clients[1]
    data = Uplink(0, 0, [Batch(1, 0, [order])]).pack(["move"]) if order else b"\xff" * 40
    client.link.send(messages.head(messages.ORDERS, 1) + data)
    table.until(lambda: client.ended, seconds=2)
    assert "The server refused a message" in client.ended
    assert not log_of(table.world).notes and not tw.net.result(table.world)
    assert_all_agree(table)


def test_a_client_leaves_a_server_that_talks_nonsense(game):
    table = started(game)
    guest = table.server.rooms[0].seating.players[0]
    match = Match("rollback", 9, 1, 3, 7, 60, 2, 30)
    messages.say(guest.link, messages.Begin(5, match, 0))
    table.until(lambda: table.clients[0].ended, seconds=1)
    assert "The server sent what it should not" in table.clients[0].ended


def test_orders_beyond_the_rate_wait_and_oversized_ones_are_kept_back(game):
    table = started(game)
    table.clients[0].give([Call("Note", {"number": "x" * 5000}), *map(note, range(300))])
    table.until(lambda: len(log_of(table.world).notes) == 300)
    ticks, _, numbers = zip(*log_of(table.world).notes, strict=True)
    assert numbers == tuple(range(300))
    assert ticks[-1] - ticks[0] >= (300 - 128) / arbiter.ORDERS_PER_TICK - 1
    assert any("more than 4096 bytes" in line for line in table.log)
    assert_all_agree(table)


@pytest.mark.parametrize("is_killed", [True, False])
def test_a_restarted_server_resumes_the_match_with_its_clients(game, tmp_path, is_killed):
    table = started(game, state=tmp_path / "state", record=tmp_path / "m.rec", **BAD)
    codes = table.server.invitations
    table.clients[1].give([note(1), SetControl(0, "move", 1)])
    table.run(60)
    tick, state_hash = table.world.tick, table.world.hash()
    if not is_killed:
        table.server.close()
    table.restart_server()
    assert table.server.invitations == codes
    assert (table.world.tick, table.world.hash()) == (tick, state_hash)
    table.until(lambda: table.world.tick > tick + 30, seconds=5)
    table.clients[1].give([note(2)])
    table.run(30)
    assert [row[1:] for row in log_of(table.world).notes] == [[1, 1], [1, 2]]
    assert table.world.input[1].held("move")
    result = assert_all_agree(table)
    assert replayed(game, tmp_path / "m.rec") == (result.tick, result.hash)
    table.restart_server()
    table.until(lambda: all(client.status == "reconnecting" for client in table.clients))
    table.start()
    assert table.clients[0].match.number == 2
    table.server.close()


def test_a_newcomer_outlasts_a_restart_and_a_stop_for_good_ends_the_match(game, tmp_path):
    table = started(game, state=tmp_path / "state", delay_ms=50)
    newcomer = table.join("new")
    table.until(lambda: newcomer.link.is_open)
    table.restart_server()
    table.until(lambda: all(map(table.is_playing, table.clients)) and table.contest.is_running)
    table.server.stop(for_good=True)
    table.until(lambda: all(client.ended for client in table.clients), seconds=2)
    assert {client.result.hash for client in table.clients} == {table.world.hash()}
    table.restart_server()
    assert not table.server.rooms[0].playing
    table.server.close()


def test_a_state_folder_serves_one_server_and_one_content(game, tmp_path):
    table = started(game, state=tmp_path / "state")
    with pytest.raises(ContentError, match="another run is using"):
        Table(game, state=tmp_path / "state")
    table.kill_server()
    with pytest.raises(ContentError, match=r"begun with another notes\.py"):
        Table(write_game(tmp_path / "other", GAME + "# edited\n"), state=tmp_path / "state")
    table.restart_server()
    assert table.server.rooms[0].playing
    table.server.close()


def test_a_turn_based_game_plays_to_the_same_hash():
    table = Table("sokoban", players=1, autopilot=True, ticks=150, **BAD)
    table.start()
    assert_all_agree(table)
    assert any(queue.received_batch for queue in table.contest.queues.values())
