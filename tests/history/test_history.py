"""The host's side of the timeline, in one process, against worlds that are plainly stepped."""

import random
from collections import deque

import msgspec
import pytest
from history.pasts import BRED, GAME, LAMP, STONE, lua_game

import tickwork as tw
from tickwork.hosts.authoring import loading
from tickwork.hosts.history import history as hosted
from tickwork.hosts.history import kept
from tickwork.hosts.playtest.unsupervised import open_session
from tickwork.hosts.supervision.plan import Expect
from tickwork.launch.profile import ServiceSpec
from tickwork.messages import history, orders, protocol
from tickwork.messages.errors import ProtocolError
from tickwork.messages.history import FindChange, ReadSearch, ReadTick, ReadTimeline, Visit
from tickwork.messages.service import make_service


class Onlooker(tw.Service):
    kind = "source"

    def start(self, welcome, host):
        self.mirror, self.events, self.frames = tw.Mirror(), [], deque(maxlen=4)
        return protocol.Subscription(views={"all": ["Pos"]}, events=["*"], drawing=True)

    def handle(self, message):
        if isinstance(message, protocol.Frame):
            self.mirror.apply(message.changes)
            self.frames.append(message)
            self.events += message.events
        return []


def _service(handler):
    return Onlooker() if handler == "test:Onlooker" else make_service(handler)


class Rig:
    def __init__(self, game, monkeypatch):
        monkeypatch.setattr("tickwork.hosts.switchboard.hub.make_service", _service)
        self.game, self.session = game, open_session(game, game.world(3))
        self.join()
        self.hashes = {0: self.world.hash()}
        self.ask(ReadTimeline())

    def join(self):
        spec = ServiceSpec(kind="source", handler="test:Onlooker", placement="inline")
        self.session.hub.start_inline(Expect("editor", 9, spec))
        (self.peer,) = self.session.hub.watchers
        self.seen = self.peer.service

    @property
    def world(self):
        return self.session.simulation.world

    def ask(self, request):
        return msgspec.convert(
            self.peer.ask(protocol.Recall(request)), history.answer_type(request)
        )

    def step(self, ticks=1, *given):
        for _ in range(ticks):
            self.session.advance(list(given))
            self.hashes[self.session.history.course.last] = self.world.hash()
        self.session.publish()

    def finish(self):
        while self.session.history.is_busy:
            self.session.history.work()
        self.session.publish()

    def visit(self, position):
        self.ask(Visit(position))
        self.finish()
        assert not self.ask(ReadTimeline()).notice
        return self.peer.past and self.peer.past.side.world

    def changes(self, owner, field, entity=0):
        """The latest first."""
        position = None
        while True:
            self.ask(FindChange(owner, field, entity, position))
            self.finish()
            found = self.ask(ReadSearch())
            assert found.is_done and not found.error
            if found.change is None:
                return
            yield found.change
            position = found.change.position - 1

    def go_on(self):
        self.ask(history.GoOn())
        self.session.history.go_on(lambda: None)
        self.session.publish()


@pytest.fixture
def rig(tmp_path, monkeypatch):
    (tmp_path / "lamps.py").write_text(GAME)
    return Rig(loading.load(tmp_path / "lamps.py"), monkeypatch)


def by_editor(order):
    order.by = "editor"
    return order


def told(change):
    return [(each.what, each.cause.kind, each.cause.name, each.cause.by) for each in change.writes]


@pytest.mark.parametrize("name", ["pong", "rooms"])
def test_any_tick_is_as_it_was_and_the_run_is_not_disturbed(name, monkeypatch):
    rig, plain = Rig(loading.load(name), monkeypatch), tw.Playtest(name, 3)
    choices = random.Random(1)
    for _ in range(12):
        rig.step(20)
        position = choices.choice(list(rig.hashes))
        assert rig.visit(position).hash() == rig.hashes[position]
        assert rig.seen.frames[-1].tick == position
        plain.step(20)
        assert rig.world.hash() == plain.world.hash()
    for position in range(140, 120, -1):
        assert rig.visit(position).hash() == rig.hashes[position]


def test_frames_and_queries_are_of_the_visited_tick_and_then_of_the_present(rig):
    rig.step(200)
    heard, timeline = len(rig.seen.events), rig.seen.frames[-1].timeline
    rig.visit(11)
    frame = rig.seen.frames[-1]
    assert (frame.tick, frame.paused, frame.drawing[0].text) == (11, True, "1 flashes")
    assert frame.timeline > timeline
    assert sorted(rig.seen.mirror.views["all"]["Pos.x"]) == [5, 11]
    assert rig.peer.ask(protocol.ReadEntity(LAMP))["Lamp"]["glow"] == 7
    assert rig.peer.ask(protocol.ReadEntity(BRED)) is None
    rig.step(30)
    assert rig.seen.frames[-1] is frame
    rig.visit(None)
    assert sorted(rig.seen.mirror.views["all"]["Pos.x"]) == [1, 5, 230]
    assert rig.seen.frames[-1].drawing[0].text == "6 flashes"
    assert len(rig.seen.events) == heard


def test_a_tick_is_told_in_words(rig):
    rig.step(9)
    rig.step(1, by_editor(orders.Call("Dim", {"glow": -1})), by_editor(orders.Destroy(STONE)))
    rig.step(80)
    rig.visit(10)
    assert [msgspec.structs.astuple(line) for line in rig.ask(ReadTick()).lines] == [
        ("order", "Dim for player 0: glow = -1", "editor", "too dark"),
        ("order", "destroy entity 1v1", "editor", ""),
        ("event", "flash: glow = 7", "", ""),
    ]
    assert [line.refused for line in rig.ask(ReadTick("REFUSED")).lines] == ["too dark"]
    timeline = rig.ask(ReadTimeline())
    assert timeline.marks == {"flash": [10, 12], history.REFUSED: [10]}
    assert (timeline.previous_mark, timeline.next_mark) == (None, 12)
    assert list(rig.ask(ReadTimeline("fla")).marks) == ["flash"]


def test_a_change_that_is_undone_between_two_snapshots_is_found(rig):
    rig.step(260)
    found = list(rig.changes("Lamp", "glow", LAMP))
    assert [(each.tick, each.old, each.new) for each in found] == [
        (tick + late, *values)
        for tick in (210, 110, 10)
        for late, values in ((2, (7, 0)), (0, (0, 7)))
    ]
    assert all(told(each) == [("set", "system", "flash", "")] for each in found)
    assert not list(rig.changes("Lamp", "label", LAMP))


def test_a_states_changes_are_those_of_a_plain_world(rig):
    rig.step(200)
    world = rig.game.world(3)
    for _ in range(200):
        world.step()
    expected = world[rig.game.type_named("Tally")].seen
    assert len(expected) > 3
    assert [each.tick for each in rig.changes("Tally", "seen")] == expected[::-1]


def test_each_writer_of_a_tick_is_named_in_turn(rig):
    rig.step(9)
    rig.step(1, by_editor(orders.Call("Dim", {"glow": 3})))
    (change,) = rig.changes("Lamp", "glow", LAMP)
    assert told(change) == [("set", "order", "Dim", "editor"), ("set", "system", "flash", "")]
    assert [each.value for each in change.writes] == [3, 7]
    assert change.writes[0].cause.handler == "dim"


def test_spawns_and_components_that_come_and_go(rig):
    rig.step(160)
    rig.step(1, by_editor(orders.RemoveComponent(BRED, "Pos")))
    rig.step(1, by_editor(orders.AddComponent(BRED, "Pos", {"x": 4, "y": 0})))
    rig.step(1, by_editor(orders.Destroy(BRED)))
    assert [(c.tick, c.new, *told(c)[0][::2]) for c in rig.changes("Pos", "x", BRED)] == [
        (163, None, "destroyed", "Destroy"),
        (162, 4, "added", "AddComponent"),
        (161, None, "removed", "RemoveComponent"),
        (150, 1, "spawned", "breed"),
    ]


def test_a_built_in_system_is_named(rig):
    child = {"parent": orders.Ref(LAMP)}
    rig.step(1, by_editor(orders.AddComponent(STONE, "Child", child)))
    rig.step(5)
    assert told(next(rig.changes("Pos", "x", STONE))) == [("set", "built_in", "family", "")]


def test_a_lua_script_is_named_as_the_giver(tmp_path, monkeypatch):
    rig = Rig(loading.load(lua_game(tmp_path)), monkeypatch)
    rig.step(100)
    (walker,) = rig.peer.ask(protocol.FindEntities(["Pos"]))
    back, out, spawn = rig.changes("Pos", "x", walker)
    assert (back.tick - out.tick, out.old, out.new, back.new) == (2, 1, 9, 1)
    assert [(c.writes[0].what, c.writes[0].cause.by) for c in (out, spawn)] == [
        ("set", "script"),
        ("spawned", "script"),
    ]
    rig.visit(out.position)
    assert [shape.text for shape in rig.seen.frames[-1].drawing] == ["20"]
    rig.visit(out.position - 5)
    assert [shape.text for shape in rig.seen.frames[-1].drawing] == ["15"]


def test_a_load_is_a_step_of_its_own(rig):
    rig.step(20)
    saved = rig.world.snapshot()
    rig.step(30)
    rig.session.restore(saved, "load")
    rig.step(5)
    assert rig.ask(ReadTimeline()).eras[1:] == [history.Era(51, 20, "load")]
    assert rig.visit(50).hash() == rig.hashes[50]
    assert rig.visit(51).hash() == rig.hashes[20]
    assert rig.ask(ReadTick()).lines == [history.Line("jump", "load")]
    change = next(rig.changes("Pos", "x", LAMP))
    assert (change.old, change.new, told(change)) == (50, 20, [("set", "jump", "load", "")])


def test_ticks_before_a_reload_are_made_by_the_game_that_they_had(rig, tmp_path):
    rig.step(30)
    (tmp_path / "lamps.py").write_text(GAME.replace("pos.x += 1", "pos.x += 10"))
    game = loading.load(tmp_path / "lamps.py")
    world = game.world(start=False)
    world.restore(rig.world.snapshot())
    rig.session.switch(game, world, "reload")
    (rig.peer,) = rig.session.hub.watchers
    rig.step(10)
    for position in (20, 36, 29, 41):
        assert rig.visit(position).hash() == rig.hashes[position]


def test_a_rewind_takes_its_ticks_out(rig):
    rig.step(200)
    rig.visit(180)
    rig.session.rollback(100)
    timeline = rig.ask(ReadTimeline())
    assert (timeline.last, timeline.visited, timeline.marks) == (100, None, {"flash": [10, 12]})
    assert "went back" in timeline.notice
    rig.step(100, by_editor(orders.Call("Dim", {"glow": 1})))
    assert rig.visit(179).hash() == rig.hashes[179]


@pytest.mark.parametrize(("position", "eras"), [(1200, 1), (40, 2)])
def test_the_run_goes_on_from_a_visited_tick(rig, position, eras):
    rig.step(1300)
    later = rig.hashes[position + 20]
    rig.visit(position)
    rig.go_on()
    timeline = rig.ask(ReadTimeline())
    assert (rig.world.tick, rig.seen.frames[-1].tick, timeline.visited) == (position,) * 2 + (None,)
    assert (len(timeline.eras), timeline.tick_at(timeline.last)) == (eras, position)
    rig.step(20)
    assert rig.world.hash() == later


def test_the_history_is_bounded_and_what_is_left_is_right(rig, monkeypatch):
    monkeypatch.setattr(kept, "TICKS_MAX", 600)
    monkeypatch.setattr(kept, "KEYFRAMES_MAX", 6)
    rig.step(1500)
    timeline = rig.ask(ReadTimeline())
    assert 600 <= timeline.last - timeline.first < 1000 and timeline.eras[0].reason == "kept"
    assert len(rig.session.history.course._keyframes) <= 6
    assert rig.visit(0).hash() == rig.hashes[timeline.first]
    assert rig.visit(1111).hash() == rig.hashes[1111]
    rig.visit(None)
    ticks = [t for t in range(1500, timeline.first, -1) if t % 100 in (10, 12)]
    assert [each.tick for each in rig.changes("Lamp", "glow", LAMP)] == ticks
    monkeypatch.setattr(kept, "ORDER_BYTES_MAX", 2000)
    rig.step(300, by_editor(orders.Call("Dim", {"glow": 1})))
    timeline = rig.ask(ReadTimeline())
    assert timeline.last - timeline.first < 100
    assert rig.visit(timeline.first + 1).hash() == rig.hashes[timeline.first + 1]


def test_a_search_gives_way_to_the_run_and_ends_if_that_goes_back(rig, monkeypatch):
    monkeypatch.setattr(hosted, "SLICE_NS", 10**5)
    rig.step(900)
    rig.ask(FindChange("Pos", "y", BRED + 1))
    rig.session.history.work()
    assert not rig.ask(ReadSearch()).is_done
    rig.session.rollback(800)
    assert "went back" in rig.ask(ReadSearch()).error


def test_the_history_outlasts_its_editor_for_a_while(rig, monkeypatch):
    rig.step(5)
    rig.session.hub.dismiss(["editor"])
    rig.session.history.work()
    assert rig.session.history
    monkeypatch.setattr(hosted, "LINGER_S", 0)
    rig.session.history.work()
    assert rig.session.history is None


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        (FindChange("Lamp", "glo", LAMP), "Did you mean 'glow'"),
        (FindChange("Lamp", "glow"), "no state 'Lamp'"),
        (ReadSearch(), "FindChange first"),
        (history.GoOn(), "visit a tick first"),
        ({"type": "Visit", "position": "soon"}, "no question about the history"),
    ],
)
def test_a_wrong_question_is_refused(rig, request_, words):
    with pytest.raises(ProtocolError, match=words):
        rig.ask(request_)
