"""The arena under server authority, over a round trip of 150 ms that loses a packet in ten."""

import json
import shutil
from collections import Counter

import pytest
from netplay.matches import world_of
from netplay.rolling import Watcher, follow
from netplay.test_prediction import begun, frames, steps, tap

import tickwork as tw
from tickwork.content.locate import locate_game
from tickwork.hosts.authoring import loading
from tickwork.messages.orders import SOUND_EVENT, MovePointer, SetControl
from tickwork.ops.cli import main

STRIDE = 2.5


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    """The arena with a short count, gates in sight of each other, frail mages and a goal of one."""
    folder = tmp_path_factory.mktemp("quick") / "arena"
    shutil.copytree(locate_game("arena").parent, folder)
    edits = {
        "rules/match.rules": {"for 3s": "for 10", "count(Side) + 1": "1"},
        "rules/field.rules": {"(72, 108)": "(400, 258)", "(888, 408)": "(560, 258)"},
        "rules/spells.rules": {"Health max 100": "Health max 28"},
    }
    for name, changes in edits.items():
        text = (folder / name).read_text()
        for old, new in changes.items():
            assert old in text
            text = text.replace(old, new)
        (folder / name).write_text(text)
    return loading.load(folder)


class Listener(Watcher):
    def start(self, welcome, host):
        subscription = super().start(welcome, host)
        subscription.events = [SOUND_EVENT]
        return subscription


def mage(world, player):
    rules = tw.Rules(world)
    return rules.link(rules.seated(player), "champion")


def test_walking_answers_at_once_and_stops_at_the_wall(quick):
    table = begun(quick, loss=0, jitter_ms=0)
    ann = table.clients[0]
    ann.give([SetControl(0, "move_y", -1.0)])
    ys = frames(table, ann, 90, lambda world: mage(world, 0)[tw.Pos].y)
    assert ys[:3] == [258 - STRIDE * n for n in (1, 2, 3)]
    assert min(ys) == ys[-1] == pytest.approx(72) and max(map(abs, steps(ys))) < 1.5 * STRIDE


def test_a_stun_draws_a_mage_back_gradually(quick):
    table = begun(quick)
    ann = table.clients[0]
    ann.give([SetControl(0, "move_y", 1.0)])
    seen = frames(table, ann, 20, lambda world: mage(world, 0)[tw.Pos].y)
    tw.Rules(table.world).apply(mage(table.world, 0), "Stunned")
    seen += frames(table, ann, 40, lambda world: mage(world, 0)[tw.Pos].y)
    assert max(seen) - seen[-1] > 4 * STRIDE and max(map(abs, steps(seen))) < 3 * STRIDE
    assert seen[-1] == pytest.approx(mage(table.world, 0)[tw.Pos].y, abs=1)


def test_a_dart_is_one_entity_and_each_cue_plays_once(quick):
    table = begun(quick)
    ann, bob = table.clients
    watchers = [follow(each.session, f"{__name__}:Listener") for each in (ann, bob)]
    paths = {}

    def read(world):
        for client in (ann, bob):
            client.session.publish()
        for dart in tw.Rules(world).having("Dart"):
            paths.setdefault(dart.id, []).append((world.tick, dart[tw.Pos].x))
        return Counter(sound["name"] for frame in watchers[0].frames for sound in frame.sounds)

    ann.give([MovePointer(0, 560, 258)])
    for count in (1, 2):
        tap(ann, "fire")
        assert frames(table, ann, 40, read)[0]["bolt"] == len(paths) == count
    frames(table, ann, 10, read)
    assert len(paths) == ann.stats()["ties"] == 2
    for path in paths.values():
        ticks, xs = zip(*path, strict=True)
        assert len(ticks) > 15 and max(steps(ticks)) <= 2 and min(steps(xs)) > 0
    for watcher in watchers:
        heard = Counter(sound["name"] for frame in watcher.frames for sound in frame.sounds)
        assert (heard["bolt"], heard["hit"]) == (2, 2)
        assert not any(frame.undone for frame in watcher.frames)
    assert tw.Rules(world_of(ann)).get(mage(world_of(ann), 1), "Health") == 28 - 2 * 9


def test_a_foes_dart_is_drawn_all_the_way(quick):
    table = begun(quick, loss=0, jitter_ms=0)
    ann, bob = table.clients
    ann.give([MovePointer(0, 560, 258)])
    tap(ann, "fire")
    seen = frames(table, bob, 45, lambda w: [d[tw.Pos].x for d in tw.Rules(w).having("Dart")])
    xs = [x for (x,) in filter(None, seen)]
    # It meets the mage 18 short of its middle, up to a view after it was last told of.
    assert xs == sorted(xs) and max(steps(xs)) < 10 and xs[-1] > 560 - 18 - 4 * 7.2


def test_no_player_pauses_or_restarts_it_for_all(quick):
    table = begun(quick)
    ann, bob = table.clients
    tap(ann, "pause")
    orders = tw.scenes.Push("pause"), tw.scenes.Switch("match", clear=True)
    ann.give(map(world_of(ann).call_of, orders))
    now = tw.Rules(table.world).now
    table.run(30)
    assert tw.Rules(table.world).now >= now + 29
    assert world_of(bob)[quick.type_named("Aside")].players == [0]


def test_a_bot_stands_in_until_a_player_is_back(quick):
    table = begun(quick, loss=0, jitter_ms=0)
    rules, bob = tw.Rules(table.world), table.clients[1]
    bob.leave()
    table.until(lambda: rules.has(mage(table.world, 1), "Mind"))
    table.rejoin(bob)
    table.until(lambda: not rules.having("Bot") and not rules.having("Mind"), seconds=1)


def test_a_match_outlives_a_client_and_the_server_and_replays(quick, tmp_path, capsys):
    record = tmp_path / "match.twr"
    table = begun(quick, autopilot=True, record=record, state=tmp_path / "state")
    table.kill(bob := table.clients[1])
    table.run(20)
    bob = table.rejoin(bob)
    assert bob.match.player == 1 and mage(world_of(bob), 1)
    before = table.world.tick
    table.restart_server()
    table.until(lambda: all(map(table.is_playing, table.clients)))
    assert table.world.tick >= before and not table.contest.result
    table.until(lambda: all(each.result for each in table.clients), seconds=200)
    result, rules = table.contest.result, tw.Rules(table.world)
    assert list(result.winners) == [rules.player(rules.global_link("winner"))]
    assert not rules.having("Bot")
    for client in table.clients:
        assert client.result == result and client.stats()["holds_last_view"]
        assert not client.stats()["faults"]
    table.server.close()
    capsys.readouterr()
    assert main(["replay", str(record), "--json"]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["hash"] == result.hash
