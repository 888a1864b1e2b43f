"""A client's world holds just its view, whatever the network or the server does."""

from contextlib import suppress
from dataclasses import astuple, is_dataclass
from random import Random

import msgspec
import numpy as np
import pytest
import zstandard
from manual.pages import snippets
from netplay.secretive import parlour, yard
from netplay.viewing import Onlooker, Watched

import tickwork as tw
from tickwork.content.rules.catalog import ABSENT
from tickwork.hosts.authoring import loading
from tickwork.hosts.net.authority import sheets, wire
from tickwork.messages.errors import ProtocolError
from tickwork.ops.bench import server as bench


def lasting(view):
    """All of it but the news, which depends on which views were taken."""
    snapshot, stores = view.snapshot, view.snapshot.stores.get("rules", {})
    world = {name: {k: v.tolist() for k, v in t.items()} for name, t in snapshot.tables.items()}
    names = msgspec.msgpack.decode(snapshot.records["names"])
    for table in world.values():
        table["Sprite.image"] = [names[each] for each in table.get("Sprite.image", ())]
    words = np.frombuffer(stores.get(1, bytes(80)), np.int64)
    state = np.delete(words[: len(words) - 17 * words[9]], [3, 9]).tolist()
    return world, snapshot.records["states"], snapshot.records["input"], state


@pytest.mark.parametrize("make", [yard, parlour])
def test_loss_and_reordering_change_no_view_and_no_news(make):
    watched, random = Watched(make(), (1, 1), 1), Random(1)
    steady, unlucky = watched.onlookers
    travelling, rows = [], {steady: [], unlucky: []}
    for tick in range(150):
        watched.step(reads=False)
        if tick == 149:
            watched.downlink.finish()
        for data in unlucky.unread:
            if data in unlucky.posted or random.random() > 0.4:
                travelling += [data] * random.choice((1, 1, 2))
        unlucky.unread.clear()
        random.shuffle(travelling)
        while travelling and (tick == 149 or random.random() < 0.2):
            unlucky.reader.hear(travelling.pop())
        if random.random() < 0.2:
            unlucky.member.acknowledged = unlucky.reader.acknowledged
        for onlooker, view in ((steady, steady.read()), (unlucky, unlucky.take())):
            if view and watched.game.catalog:
                rows[onlooker] += map(repr, tw.Rules(onlooker.world).journal())
    by_tick = {view.tick: view for view in steady.views}
    assert 5 < len(unlucky.views) < len(steady.views) and unlucky.views[-1].is_last
    for view in unlucky.views:
        assert lasting(view) == lasting(by_tick[view.tick])
    assert rows[steady] == rows[unlucky]
    for kind in ("events", "ties"):
        wanted, got = ([x for v in each.views for x in getattr(v, kind)] for each in rows)
        assert got == wanted


def told(view, world):
    """What a side's reads give, with each actor known by its archetype and place."""

    def plain(value):
        if isinstance(value, tw.Entity):
            return (view.archetype(value), view.place(value)) if view.exists(value) else None
        if is_dataclass(value):
            unnumbered = vars(type(value))["__dataclass_fields__"].keys() - {
                "instance",
                "id",
                "grant",
            }
            return [plain(getattr(value, name)) for name in sorted(unnumbered)]
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items()}
        return [plain(item) for item in value] if isinstance(value, list | tuple) else value

    catalog, found = view.catalog, []
    for actor in view.actors():
        pools = [pool.name for pool in catalog.pools[1:] if view.knows(actor, pool.name)]
        numbers = *pools, *(each.name for each in (*catalog.stats[1:], *catalog.piles[1:]))
        reads = [actor, view.side(actor), view.holds(actor), view.casts(actor)]
        reads += [view.get(actor, name) for name in numbers]
        reads += [view.pile(actor, pile.name) for pile in catalog.piles[1:]]
        reads += [astuple(actor[tw.Pos])] if view.place(actor) else []
        found.append(repr(plain(reads)))
    return sorted(found), view.now


def check_against_the_servers_own_view(watched, onlooker):
    worlds = watched.world, onlooker.world
    sides = [tw.Rules(world).seated(onlooker.member.player) for world in worlds]
    wanted, got = (told(tw.Rules(w).seen_by(s), w) for w, s in zip(worlds, sides, strict=True))
    assert got == wanted


def test_a_client_reads_the_rules_as_its_side_does_on_the_server():
    watched = Watched(parlour(), (0, 1))
    for _ in range(7):
        watched.run(9)
        for onlooker in watched.onlookers:
            check_against_the_servers_own_view(watched, onlooker)


def test_the_arena_is_read_and_drawn_from_a_view():
    game = loading.load("arena")
    watched = Watched(game, (0,), seed=4)
    [onlooker] = watched.onlookers
    for tick in range(1, 301):
        watched.step(game.autopilot_orders(watched.world))
        if tick > 200 and not tick % 30:
            check_against_the_servers_own_view(watched, onlooker)
            assert game.screen(onlooker.world).shapes
    assert any(tie.origin for view in onlooker.views for tie in view.ties)


def test_a_long_view_is_posted_and_those_after_it_are_short():
    game = tw.Game("crowd")
    game.start(
        lambda world: world.spawn_many(5000, tw.Pos(world.random.random(5000)), tw.Circle(1))
    )
    watched = Watched(game)
    for _ in range(9):
        watched.step(reads=False)
    [onlooker] = watched.onlookers
    first, *later = onlooker.heard
    assert onlooker.posted == [first] and max(map(len, later)) < 50
    onlooker.unread.reverse()
    assert onlooker.read().tick == 3
    assert watched.run(3).onlookers[0].world.count(tw.Pos) == 5000


def test_an_acknowledgement_of_a_view_that_was_never_sent_is_passed_over():
    watched = Watched(yard()).run(6)
    [onlooker] = watched.onlookers
    onlooker.member.acknowledged = 10**9
    for _ in range(6):
        watched.step(reads=False)
    assert onlooker.read().tick == 12


def damaged(value, random):
    if isinstance(value, list | dict) and value and random.random() < 0.9:
        key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = damaged(value[key], random)
        return value
    if isinstance(value, bytes) and value and random.random() < 0.9:
        changed = bytearray(value)
        changed[random.randrange(len(value))] = random.choice((0, 1, 2, 3, 127, 255))
        return bytes(changed)
    return random.choice((0, -1, 2**62, "", "Pos", "#actors", b"", b"\xc1", [], {}, None, 0.5))


@pytest.mark.parametrize("make", [yard, parlour])
def test_a_malformed_view_is_refused_or_gives_a_world_that_can_be_read(make):
    game, random, refused = make(), Random(5), 0
    watched = Watched(game, (1,))
    for _ in range(12):
        watched.step(reads=False)
    whole, onlooker = zstandard.decompress(watched.onlookers[0].heard[-1]), Onlooker(game, 1)
    for number in range(1, 400):
        message = msgspec.msgpack.decode(whole)
        message[0][0] = number
        place = random.choice((0, 3, 3, 3, 3, 4, 5, 5, 7))
        message[place] = damaged(message[place], random)
        try:
            onlooker.reader.hear(zstandard.compress(msgspec.msgpack.encode(message)))
            view = onlooker.take()
        except ProtocolError:
            refused += 1
            continue
        onlooker.world.hash()
        if view and view.tick >= 2**52:
            onlooker = Onlooker(game, 1)
        elif view and view.snapshot.stores:
            with suppress(tw.WorldError):
                tw.Rules(onlooker.world).journal()
    assert 100 < refused < 390


@pytest.mark.parametrize("data", [b"", b"view", zstandard.compress(bytes(wire.VIEW_BYTES_MAX + 1))])
def test_what_is_no_view_is_refused(data):
    with pytest.raises(ProtocolError):
        Onlooker(yard(), 0).reader.hear(data)


def test_any_sheet_is_made_again_from_any_other():
    random = np.random.default_rng(1)

    def sheet():
        keys = np.flatnonzero(random.random(12) < 0.7)
        choices = np.array([0, 0, 0, 1, -1, 2**63 - 1, -(2**63)])
        return np.column_stack((keys, random.choice(choices, (len(keys), 3))))

    for _ in range(200):
        base, rows = sheet(), sheet()
        change = sheets.difference("a", base, rows, [], set())
        assert np.array_equal(sheets.patched(base, change, 4), rows)
        assert sheets.difference("a", rows, rows.copy(), [], set()) is None


def example(language):
    return snippets("authority", language)[0]


def test_the_example_in_the_manual_hides_the_far_ship(tmp_path):
    (tmp_path / "ships.py").write_text(example("python"))
    game = loading.load(tmp_path / "ships.py")
    world = Watched(game).run(3).onlookers[0].world
    assert [(ship.player, ship.fuel) for ship in world.each(game.types["Ship"])] == [(0, 100)]


def test_a_folder_shares_by_its_manifest(tmp_path):
    components = "[components]\nShip = { player = 0, fuel = 0 }\nCargo = { tons = 0 }\n"
    (tmp_path / "game.toml").write_text(
        f'name = "ships"\nplayers = 2\n{example("toml")}{components}'
    )
    game = loading.load(tmp_path)
    watched, ship = Watched(game, (0, 1)), game.types["Ship"]
    watched.world.spawn(ship(1, 80))
    assert [each.world.first(ship)[ship].fuel for each in watched.run(3).onlookers] == [0, 80]


def test_the_benchmark_serves_every_client_twenty_views_a_second(monkeypatch):
    monkeypatch.setenv("TICKWORK_GUARD", "off")
    got = bench.measured(clients=2, actors=200, seconds=1)
    assert got.views == pytest.approx(20, abs=1) and 3 < got.entities_seen < 100


WATCHERS = """
stat Range = 90
link team allegiance
link champion
pile Bag
archetype Team {}
archetype Eye { var Far = roll(20, 150); Range = Far }
archetype Thing {}
archetype Shade { hidden }
define is_left(a, b) = a.x < b.x
steps band(team_of) {
  repeat 3 {
    set team_of.champion = create Eye at point(roll(0, 400), roll(0, 400)) with team = team_of
  }
  create Eye with team = team_of
  create Eye into team_of.champion.Bag with team = team_of
}
start {
  let own = create Team
  seat own as 0
  band(own)
  let other = create Team
  band(other)
  create Thing
  repeat 60 { create Thing at point(roll(0, 400), roll(0, 400)) }
  repeat 9 { create Shade at point(roll(0, 400), roll(0, 400)) }
}
"""


@pytest.mark.parametrize(
    ("sight", "is_turned"),
    [
        ("any(Eye within 40 of it)", True),
        ("any(Eye within 80 of it where it.team == side)", True),
        ("any(eye in Eye within 80 of it where ally(eye, side) and is_left(eye, it))", True),
        ("any(eye in Eye where ally(side, eye) and distance(eye, it) <= eye.Range)", True),
        ("any(eye in Eye where distance(it, eye) < it.x / 4 and ally(side, eye))", True),
        ("it.y < 50 or (any(eye in Eye where distance(eye, it) < 30) or it.x > 380)", True),
        ("any(eye in Eye where distance(eye, it) < 30 or eye.x == it.x)", True),
        ("any(eye in Eye within 99 of side.champion where eye.x > it.x)", False),
        ("any(eye in Eye within it.x / 5 of it)", False),
        ("any(eye in Eye where distance(eye, it) < 90 limit 0) or it.x < 99", False),
    ],
)
def test_a_sight_that_is_searched_from_the_eyes_admits_the_same_actors(sight, is_turned):
    game = tw.Game("watchers", guard=False)
    game.rules(f"{WATCHERS}sight {sight}")
    for seed in range(2):
        watched = Watched(game, seed=seed).run(3)
        check_against_the_servers_own_view(watched, watched.onlookers[0])
    assert (game.catalog.sightings != ABSENT) == is_turned
