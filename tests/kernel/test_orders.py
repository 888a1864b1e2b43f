"""Orders and their outcomes, input, events, timers and the journal."""

import numpy as np
import pytest

import tickwork as tw
from tickwork.kernel.journal import JOURNAL_TICKS
from tickwork.kernel.systems.extraction import Feed
from tickwork.messages import orders
from tickwork.messages.orders import Ref, ReleaseControls, SetControl
from tickwork.messages.protocol import Subscription

FIRST = 1 << 32


class Match(tw.State):
    score: list[int] = [0, 0]
    leader: tw.Entity | None = None
    board: tw.Grid = tw.Grid(1, 1)
    heights: np.ndarray = np.zeros(1)


def new_world(*systems, guard=True):
    game = tw.Game("test", players=2, guard=guard)
    game.button("fire")
    game.axis("move")
    for system in systems:
        game.system(system)
    world = game.world(entities_max=8)
    world.spawn(tw.Pos(), tw.Sprite("old"))
    return world


@pytest.mark.parametrize(
    ("order", "reason"),
    [
        (orders.Spawn({"Poss": {}}), "Did you mean 'Pos'"),
        (orders.Spawn({"Match": {}}), "no component"),
        (orders.Spawn({"Box": {"width": 1}}), "Box.height has no default"),
        (orders.Spawn({"Sprite": {"image": "new", "layer": 1.5}}), "Sprite.layer"),
        (orders.Spawn({"Pos": dict.fromkeys("zwvutsrq", 1)}), "no field 'q'"),
        (orders.Spawn({}, entity=FIRST + 1), "not lent"),
        (orders.Destroy(FIRST + 1), "stale"),
        (orders.SetFields(FIRST, "Pos", {"x": 1, "y": "up"}), "Pos.y"),
        (orders.SetFields(FIRST, "Box", {}), "has no Box"),
        (orders.AddComponent(-1, "Sprite", {"image": "new"}), "stale"),
        (orders.RemoveComponent(FIRST, "Nothing"), "no component"),
        (orders.SetState("Match", {"score": [1, 1], "leader": 3}), "Match.leader"),
        (orders.SetState("Match", {"scor": []}), "Did you mean 'score'"),
        (orders.SetState("Match", {"board": [[1], []]}), "equal length"),
        (orders.SetState("Match", {"heights": [None]}), "Match.heights"),
        (orders.Emit("big", {"n": 2**64}), "not plain data"),
        (orders.StartTimer("past", -1), "from 0"),
        (SetControl(2, "fire", 1), "no player 2"),
        (SetControl(0, "fire", 0.5), "0 or 1"),
        (SetControl(0, "move", float("nan")), "-1 to 1"),
        (SetControl(0, "mov", 1), "Did you mean 'move'"),
        (orders.WriteTables({1: b"a", -1: b"b"}), "id must be"),
        (orders.Borrow(ids=8, draws=1), "full"),
        (orders.Borrow(ids=1, draws=-1), "not an order"),
    ],
)
def test_a_refusal_gives_its_reason_and_changes_nothing(order, reason):
    world, untouched = new_world(), new_world()
    after = orders.Spawn({"Sprite": {"image": "after"}})
    refusal, success = world.step([order, after]).outcomes
    assert reason in refusal.refused
    assert success == untouched.step([after]).outcomes[0]
    assert world.hash() == untouched.hash()


def test_a_state_is_set_with_its_declared_types():
    world = new_world()
    world.step([orders.SetState("Match", {"leader": Ref(FIRST), "board": [[1, 2]]})])
    assert world[Match].leader == world.first(tw.Pos)
    assert world[Match].board[1, 0] == 2


def test_lent_ids_are_the_borrowers_and_unused_ones_go_stale():
    world = new_world()
    used, unused = world.storage.registry.peek(2).tolist()
    entry = world.step(
        [
            orders.Borrow(ids=2, by="script"),
            orders.Spawn({}, unused, by="other"),
            orders.Spawn({"Pos": {}}, used, by="script"),
            orders.Spawn({}, used, by="script"),
            orders.SetFields(used, "Pos", {"x": 4}),
        ]
    )
    assert [bool(outcome.refused) for outcome in entry.outcomes] == [0, 1, 0, 1, 0]
    assert world.entity(used)[tw.Pos].x == 4
    assert unused not in world.spawn_many(6).ids


@pytest.mark.parametrize(
    ("name", "ticks", "expected"),
    [
        ("fire", [[1], [], [0], []], [(1, 1, 0), (1, 0, 0), (0, 0, 1), (0, 0, 0)]),
        ("fire", [[1, 0], []], [(0, 1, 1), (0, 0, 0)]),
        ("fire", [[1], [0, 1], [1]], [(1, 1, 0), (1, 1, 1), (1, 0, 0)]),
        ("move", [[-1, 0], []], [(-1, 1, 1), (0, 0, 0)]),
        ("move", [[0.5], [-1], [0]], [(0.5, 1, 0), (-1, 0, 0), (0, 0, 1)]),
        ("fire", [[1], [None], [1, None]], [(1, 1, 0), (0, 0, 1), (0, 0, 0)]),
    ],
)
def test_input_folds_into_ticks(name, ticks, expected):
    world, seen = new_world(), []
    for values in ticks:
        given = [ReleaseControls(1) if v is None else SetControl(1, name, v) for v in values]
        preview = world.input.preview(given)
        world.step(given)
        player = world.input[1]
        seen.append((player.axis(name), player.pressed(name), player.released(name)))
        assert preview[1].pop("", player.extras) == player.extras
        assert preview == [{}, player.states]
    assert seen == expected


def test_every_system_sees_each_event_once_even_across_a_restore():
    seen = {"before": [], "self": [], "after": []}

    def listener(name):
        return lambda world: seen[name].extend((world.tick, e["n"]) for e in world.events("ping"))

    def emit(world):
        listener("self")(world)
        if world.tick == 1:
            world.emit("ping", n=1)

    systems = (listener("before"), emit, listener("after"))
    source, copy = (new_world(*systems, guard=False) for _ in range(2))
    source.step([orders.Emit("ping", {"n": 0})])
    copy.restore(source.snapshot())
    copy.step()
    copy.step()
    late = [(1, 0), (2, 1)]
    assert seen == {"before": late, "self": late, "after": [(1, 0), (1, 1)]}


def test_an_event_carries_a_copy_with_its_entities():
    world = new_world()
    path = [world.first(tw.Pos)]
    world.emit("walk", path=path, name=np.int64(2))
    path.clear()
    world.step()
    assert world.events("walk") == [{"path": [world.first(tw.Pos)], "name": 2}]


def test_timers_fire_on_their_ticks_in_the_order_started():
    world, copy = new_world(), new_world()
    world.every(2 / 60, "z")
    world.after(4 / 60, "a")
    world.after(0, "soon")
    world.after(3 / 60, "never")
    world.cancel("never")
    copy.restore(world.snapshot())
    for each in (world, copy):
        fired = [(event.tick, event.name) for _ in range(6) for event in each.step().events]
        assert fired == [(1, "soon"), (2, "z"), (4, "z"), (4, "a"), (6, "z")]
    for seconds in (-1, float("nan"), float("inf"), 1e300):
        with pytest.raises(tw.WorldError, match="timer 'bad'"):
            world.after(seconds, "bad")


def test_cursors_read_at_their_own_pace_and_count_what_they_missed():
    world = new_world()
    quick, slow = world.journal.ticks.cursor(), world.journal.ticks.cursor()
    for _ in range(JOURNAL_TICKS + 5):
        assert [world.step()] == quick.read()
    assert [entry.tick for entry in slow.read()] == list(range(6, JOURNAL_TICKS + 6))
    assert (quick.missed, slow.missed, slow.read()) == (0, 5, [])


def test_a_restore_cuts_the_journal():
    world = new_world(lambda world: world.emit("tick"))
    ahead, behind = world.journal.events.cursor(), world.journal.events.cursor()
    world.step()
    early = world.snapshot()
    world.step()
    world.step()
    late = world.snapshot()
    assert len(ahead.read()) == 3
    world.restore(early)
    world.step()
    assert [event.sequence for event in ahead.read()] == [1]
    assert [event.sequence for event in behind.read()] == [0, 1]
    world.restore(late)
    assert (ahead.read(), ahead.missed) == ([], 1)


def test_only_what_changed_is_sent_again():
    def drift(pos: tw.Columns[tw.Pos], sprite: tw.Read[tw.Sprite], world):
        pos.x += sprite.scale
        for row in world.each(tw.Pos):
            row.y = row.y

    world = new_world(drift)
    world.spawn(tw.Pos(), tw.Sprite("other"), tw.Circle(1))
    feed = Feed(world, "viewer", Subscription(views={"all": ["Pos", "Sprite"]}, states=["Match"]))
    world.step()
    assert feed.changes().keyframe
    assert feed.changes() is None
    world.step()
    changes = feed.changes()
    assert (list(changes.views["all"]), changes.names, changes.states) == (["Pos.x"], [], {})
    world[Match].score[0] = 1
    assert feed.changes().states["Match"]["score"] == [1, 0]


def test_a_service_is_sent_the_tables_that_a_jump_changed():
    world = new_world()
    world.step([orders.WriteTables({1: b"a", 2: b"b"}, by="script")])
    feed, saved = Feed(world, "script", Subscription(tables=True)), world.snapshot()
    assert feed.changes().tables == {1: b"a", 2: b"b"}
    world.step([orders.WriteTables({2: None, 3: b"c"}, by="script")])
    assert feed.changes() is None
    feed.before_jump()
    world.restore(saved)
    assert feed.changes().tables == {2: b"b", 3: None}


def test_only_a_spawn_has_an_entity_in_its_outcome():
    given = [
        orders.Spawn({}),
        orders.SetFields(FIRST, "Pos", {"x": 1}),
        orders.RemoveComponent(FIRST, "Sprite"),
        orders.Destroy(FIRST),
    ]
    outcomes = new_world().step(given).outcomes
    assert outcomes == [orders.Outcome(entity=FIRST + 1), *[orders.Outcome()] * 3]
