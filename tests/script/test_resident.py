"""What is resident in Lua is a cache: it changes what a tick costs, and nothing else."""

import random
from pathlib import Path

import numpy as np
import pytest
from script.stage import MANIFEST, lua_game, play, said, write

import tickwork as tw
from tickwork.hosts.supervision.plan import Settings
from tickwork.hosts.switchboard.peers import InlinePeer
from tickwork.hosts.ticking.embedded import embedded
from tickwork.launch.profile import load_profile
from tickwork.messages.orders import DestroyMany, SpawnMany, WriteColumns

pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered in cast")

COMPONENTS = """[components]
Vel = {x = 0.0}
Stats = {hp = {type = "i8"}, on = false, tag = {type = "name"}}
"""
DRIFT = """import tickwork as tw
rules = tw.Plugin()
@rules.start
def start(world: tw.World) -> None:
    world.spawn_many(100_000, tw.Pos())
@rules.system
def drift(pos: tw.Columns[tw.Pos]) -> None:
    pos.x += 1
"""


@pytest.fixture
def chaos(tmp_path):
    source = Path(__file__).with_name("chaos.lua").read_text()
    return write(tmp_path, {"game.toml": MANIFEST + COMPONENTS, "scenes/main.lua": source})


def kill(test):
    test._session.hub.dismiss()
    test._session.hub.recall()
    test._session.await_services()


def test_random_calls_give_one_outcome_warm_cold_and_after_jumps(chaos):
    warm, cold, jumpy = (tw.Playtest(chaos, 1) for _ in range(3))
    dice = random.Random(1)
    for tick in range(1, 31):
        kill(cold)
        if dice.random() < 0.2:
            oldest = jumpy._session.simulation.oldest_tick
            jumpy._session.rollback(max(oldest, tick - dice.randint(2, 4)))
        elif dice.random() < 0.1:
            jumpy.load(jumpy.save())
        jumpy.step(tick - 1 - jumpy.tick)
        jumpy.shapes()
        for test in (warm, cold, jumpy):
            test.step()
        entries = [test.world.journal.last for test in (warm, cold, jumpy)]
        assert not any(outcome.refused for outcome in entries[0].outcomes)
        assert entries[0].orders == entries[1].orders == entries[2].orders, tick
        assert warm.world.hash() == cold.world.hash() == jumpy.world.hash(), tick


def test_a_process_and_its_replacements_agree_with_inline(chaos):
    inline, profile = tw.Playtest(chaos), load_profile("server")
    profile.services["script"].placement = "process"
    with embedded(Settings(paced=False, seed=0), profile, tw.load(chaos)) as run:
        for tick in range(10):
            if tick == 4:
                run.restart_service("script")
            run.live.tick()
        inline.step(10)
        assert run.session.simulation.hash() == inline.world.hash()


class Traffic:
    """The questions that the script asks, and the bytes of columns that it is sent."""

    def __init__(self, monkeypatch):
        self.questions, self.bytes = 0, 0
        ask, deliver = InlinePeer.ask, InlinePeer._deliver

        def asking(peer, query):
            self.questions += 1
            return ask(peer, query)

        def delivering(peer, message):
            for patch in (getattr(message, "changes", None) or Empty).held.values():
                self.bytes += len(patch.ids or b"") + sum(
                    len(c.values or b"") for c in patch.columns.values()
                )
            deliver(peer, message)

        monkeypatch.setattr(InlinePeer, "ask", asking)
        monkeypatch.setattr(InlinePeer, "_deliver", delivering)

    def of(self, test, ticks):
        self.questions = self.bytes = 0
        test.step(ticks)
        return self.questions, self.bytes // ticks


class Empty:
    held = {}


def crowd(folder, update):
    manifest = 'systems = ["rules.py"]\n'
    return tw.Playtest(lua_game(folder, "", update, manifest=manifest, files={"rules.py": DRIFT}))


def test_three_of_a_hundred_thousand_cost_what_three_do(tmp_path, monkeypatch):
    update = """
        if tick == 1 then
          local pos, n, who = world:columns('Pos') game.three = {who[1], who[n // 2], who[n]}
          for i = 1, 2000 do who[i]:field('Pos', 'y') end
          assert(pos.x[n] == 0)
        end
        assert(world:count('Pos') == 100000 and world:find('Pos') == game.three[1])
        for _, e in ipairs(game.three) do assert(e:position() == tick - 1) end"""
    traffic, test = Traffic(monkeypatch), crowd(tmp_path, update)
    test.step(70)
    questions, size = traffic.of(test, 40)
    assert questions == 0
    assert size < 200


def test_only_the_cells_that_changed_cross(tmp_path, monkeypatch):
    update = "local pos, n = world:columns('Pos') for i = 1, n do pos.y[i] = 0 end pos.y[7] = tick"
    traffic, test = Traffic(monkeypatch), crowd(tmp_path, update)
    test.step(2)
    assert traffic.of(test, 3) == (0, 4)
    (order,) = (each for each in test.world.journal.last.orders if type(each) is WriteColumns)
    assert (len(order.ids), order.columns) == (8, {"Pos.y": np.float32(5).tobytes()})


def test_a_whole_column_goes_without_its_ids_and_does_not_come_back(tmp_path, monkeypatch):
    update = "local pos, n = world:columns('Pos') for i = 1, n do pos.y[i] = tick end"
    traffic, test = Traffic(monkeypatch), crowd(tmp_path, update)
    test.step(2)
    assert traffic.of(test, 3) == (0, 0)
    (order,) = (each for each in test.world.journal.last.orders if type(each) is WriteColumns)
    assert order.ids == (2**32, 100_000)


def test_a_walk_over_many_asks_few_questions(tmp_path, monkeypatch):
    update = "local all = world:each('Pos') for i = 1, 10000 do all[i]:position() end"
    traffic, test = Traffic(monkeypatch), crowd(tmp_path, update)
    assert traffic.of(test, 1)[0] < 12
    assert traffic.of(test, 40)[0] == 0


def test_a_name_is_read_afresh_after_its_shelf_is_thinned(tmp_path):
    """Each kind is written to on another tick, and so one just as its shelf is thinned."""
    kinds = [f"K{number}" for number in range(8)]
    manifest = "[components]\n" + "".join(
        f'{kind} = {{tag = {{type = "name"}}}}\n' for kind in kinds
    )
    init = """game.crowds = {}
    for at = 1, 8 do game.crowds[at] = world:spawn_many(300, {["K" .. at - 1] = {}}) end"""
    update = """for at, crowd in ipairs(game.crowds) do
      local kind, e = "K" .. at - 1, crowd[1]
      if tick == 3 then for _, each in ipairs(crowd) do each:get(kind) end end
      local tag = e:field(kind, "tag")
      if tick == 2 or tick == 43 + at then e:set_field(kind, "tag", "t" .. tick) end
      if tick == 52 then say(tag) end
    end"""
    test = play(tmp_path, init, update, manifest=manifest, ticks=52)
    assert said(test) == [[f"t{tick}"] for tick in range(44, 52)]


def test_writing_the_same_value_is_no_change(tmp_path):
    init = "game.e = world:spawn{Pos = {x = 0.1}, Stats = {tag = 'a'}}"
    update = "game.e:set_position(0.1, 0) game.e:set('Stats', {tag = 'a', hp = 0})"
    test = tw.Playtest(lua_game(tmp_path, init, update, manifest=COMPONENTS))
    test.step(2)
    table, _ = test.world.storage.locate(test.world.first(tw.Pos).id)
    before = [column.writes for column in table.columns.values()]
    test.step(2)
    assert [column.writes for column in table.columns.values()] == before


def test_the_journal_does_not_hoard_columns(tmp_path):
    update = "local pos, n = world:columns('Pos') for i = 1, n do pos.y[i] = tick end"
    test = crowd(tmp_path, update)
    test.step(200)
    assert len(test.world.journal.ticks.records) < 170
    before = test.world.hash()
    test._session.rollback(150)
    test.step(50)
    assert test.world.hash() == before


def ids(*entities):
    return np.array([getattr(each, "id", each) for each in entities], "<i8").tobytes()


@pytest.mark.parametrize("copies", [1, 9])
def test_a_wrong_bulk_order_is_refused_whole(copies):
    world = tw.World()
    a, b = world.spawn(tw.Pos(), tw.Sprite("s")), world.spawn(tw.Circle(1))
    one, many = np.float32(1).tobytes() * copies, ids(a) * copies
    refusals = {
        "8 bytes each": WriteColumns(b"123", {}),
        "is stale": WriteColumns(many + ids(a.id + 2**32), {"Pos.x": one + one[:4]}),
        "stale": WriteColumns(many + ids(-1), {"Pos.x": one + one[:4]}),
        "has no Pos": WriteColumns(many + ids(b), {"Pos.x": one + one[:4]}),
        "bytes for": WriteColumns(many, {"Pos.x": one, "Pos.y": b"1"}),
        "Did you mean 'Pos.x'": WriteColumns(many, {"Pos.xx": one}),
        "not one number": WriteColumns(many, {"Sprite.image": one}),
        "0 and 1": WriteColumns(many, {"Pos.x": one, "Sprite.flip_x": b"\2" * copies}),
        "cannot have": WriteColumns((a.id, 2**40), {}),
        "never spawned": DestroyMany(many + ids(77)),
        "was not lent": SpawnMany(many, {"Pos": {}}),
        "no field of these": SpawnMany(b"", {"Pos": {}}, {"Box.width": b""}),
    }
    outcomes = world.step(refusals.values()).outcomes
    for cause, outcome in zip(refusals, outcomes, strict=True):
        assert cause in outcome.refused
    assert (a[tw.Pos].x, world.count()) == (0, 2)


def test_some_rows_of_the_last_column_are_found_or_refused_as_any_others():
    world = tw.World()
    first, *others = [world.spawn(tw.Pos()) for _ in range(10)]
    values = np.arange(9, dtype="f4")
    world.step([WriteColumns((others[0].id, 9), {"Pos.x": values.tobytes()})])
    sevens = {"Pos.y": np.full(5, 7, "f4").tobytes()}
    wrong = WriteColumns(ids(*others[:4], others[-1].id + 1), sevens)
    some, more = (WriteColumns(ids(*each), sevens) for each in (others[::-2], [first] * 5))
    outcomes = world.step([wrong, some, more]).outcomes
    assert [bool(outcome.refused) for outcome in outcomes] == [True, False, False]
    assert [pos.y for pos in world.each(tw.Pos)] == [7, 7, 0, 7, 0, 7, 0, 7, 0, 7]
