"""What the host makes of its viewers: their size, their being hidden, and the meters."""

import time
from contextlib import contextmanager

import pytest
from hosts.outfit import SAMPLES
from live import until

import tickwork as tw
from tickwork.hosts.supervision.plan import Act, MeterReport, MeterRow, Settings
from tickwork.hosts.switchboard.meter_panel import meter_panel
from tickwork.hosts.switchboard.viewers import picture_size
from tickwork.hosts.ticking.embedded import embedded
from tickwork.hosts.ticking.runner import Runner
from tickwork.launch.profile import Profile, ServiceSpec
from tickwork.messages import protocol
from tickwork.messages.drawing import Rect, Text
from tickwork.messages.errors import GameFault
from tickwork.messages.game import GameInfo
from tickwork.messages.metering import Metered, unmetered

HIDDEN, SHOWN = protocol.Viewing(hidden=True, pauses=True), protocol.Viewing()


class Table:
    """A kernel on this thread, turned by hand, with inline viewers."""

    def __init__(self, run):
        self.live, self.hub, self._runner = run.live, run.session.hub, Runner(run.live)
        self.world = run.session.simulation.world

    def service(self, name="render"):
        return unmetered(self.hub.seats[name].peer.service)

    def say(self, message, name="render"):
        self.hub.dispatch(self.hub.seats[name].peer, message)
        self.turn()

    def turn(self):
        self._runner._should_stop()
        self._runner._turn()

    def until(self, condition):
        return until(lambda: self.turn() or condition(), timeout_s=10)

    def play(self, ticks):
        goal = self.world.tick + ticks
        self.until(lambda: self.world.tick >= goal)

    def texts(self, name="render"):
        return [shape.text for shape in self.service(name).drawing if isinstance(shape, Text)]


def spec(sample, kind="follower", placement="inline"):
    return ServiceSpec(kind=kind, placement=placement, handler=f"{SAMPLES}:{sample}")


@contextmanager
def table(scaling="expand", services=None, **settings):
    game = tw.Game("table", size=(320, 180), scaling=scaling)
    game.button("fire", keys="space")

    @game.autopilot
    def idle():
        return {}

    @game.draw
    def measure(screen: tw.Screen):
        screen.text(f"{screen.width:g}x{screen.height:g}", (0, 0))

    profile = Profile(services={"render": spec("Onlooker"), **(services or {})})
    with embedded(Settings(**settings), profile, game) as run:
        yield Table(run)


def test_each_viewer_is_drawn_for_at_its_own_size_also_while_paused():
    with table(services={"pen": spec("Scribe", "lockstep"), "other": spec("Onlooker")}) as at:
        at.say(protocol.Command("pause"))
        before = at.world.hash()
        at.say(protocol.Viewing((400, 180)))
        assert at.texts() == ["400x180", "(400.0, 180)"]
        assert at.texts("other") == ["320x180", "None"]
        at.live._tell("Saved")
        at.turn()
        assert [each.width for each in at.service().drawing if isinstance(each, Rect)] == [400]
        assert at.world.hash() == before
        at._runner._finish()
        assert at.texts()[0] == "320x180"


@pytest.mark.parametrize(
    ("scaling", "told", "size"),
    [
        ("expand", (320, 240), (320, 240)),
        ("expand", (320.00001, 180), None),
        ("expand", (1, 1), (320, 320)),
        ("expand", (2**20, 1), (2**20, 180)),
        ("letterbox", (320, 240), None),
    ],
)
def test_a_picture_is_never_smaller_than_the_game(scaling, told, size):
    assert picture_size(GameInfo(name="", size=(320, 180), scaling=scaling), told) == size


def test_hiding_pauses_and_showing_catches_nothing_up():
    with table() as at:
        at.play(2)
        at.say(HIDDEN)
        tick, excluded_ns = at.world.tick, at._runner._driver.totals.excluded_ns
        at.until(lambda: at._runner._driver.totals.excluded_ns > excluded_ns + 150e6)
        assert at.world.tick == tick and at.service().frame.paused
        # Or a restarted kernel would take it for the user's pause.
        assert not at.live.pulse().paused
        at.say(SHOWN)
        assert at.world.tick == tick and not at.service().frame.paused
        at.play(1)


def test_the_users_pause_outlasts_hiding_whichever_came_first():
    for first, second in ((protocol.Command("pause"), HIDDEN), (HIDDEN, protocol.Command("pause"))):
        with table() as at:
            for message in first, second, SHOWN:
                at.say(message)
            assert at._runner._driver.paused and at.service().frame.paused


@pytest.mark.parametrize(
    "how", [{"autopilot": True}, {"paced": False}, {"services": {"other": spec("Onlooker")}}]
)
def test_a_run_that_is_not_for_this_window_alone_goes_on(how):
    with table(**how) as at:
        at.say(HIDDEN)
        at.play(3)


def test_a_hidden_viewer_gets_ten_frames_a_second():
    with table() as at:
        at.say(protocol.Viewing(hidden=True))
        frames, began = at.service().frames, time.monotonic()
        at.play(20)
        assert 2 <= at.service().frames - frames <= (time.monotonic() - began) * 10 + 1


def test_the_meters_time_any_service_and_only_while_they_are_shown():
    services = {"pen": spec("Scribe", "lockstep"), "far": spec("Scribe", "lockstep", "process")}
    with table(services=services) as at:
        assert not any(isinstance(peer.service, Metered) for peer in at.hub.inline)
        at.say(protocol.Command("toggle_meters"))

        def rows():
            return {row.name: row for row in at.live.meters._report().rows}

        at.until(lambda: all(row.mean_ms is not None for row in rows().values()))
        for name in "pen", "far":
            assert 1 < rows()[name].mean_ms <= rows()[name].worst_ms >= 3
            assert rows()[name].gauges == {"pens": 2}
        assert rows()["(waiting)"].mean_ms >= max(6, rows()["kernel"].mean_ms)
        assert {"kernel", "pen", "far", "pens 2", rows()["far"].figures()[0]} <= {*at.texts()}

        at.live._set_fault(GameFault("spilt"))
        drawn = at.until(lambda: "spilt" in at.texts() and at.service().drawing)
        assert at.texts().index("spilt") < at.texts().index("kernel")
        at.until(lambda: at.service().drawing != drawn)

        at.say(protocol.Command("toggle_meters"))
        assert "spilt" in at.texts() and "kernel" not in at.texts()
        at.until(lambda: not any(isinstance(peer.service, Metered) for peer in at.hub.inline))
        assert at.live.meters.due_ns is None


def test_fullscreen_goes_to_the_window_where_the_key_was_pressed():
    with table(services={"other": spec("Onlooker")}) as at:
        at.hub.acts.append(Act("toggle_fullscreen"))
        at.turn()
        for name in "other", "render":
            at.say(protocol.Viewing(window=protocol.WindowPlace(0, 0, 9, 9)), name)
        at.say(protocol.WindowEvents([]))
        at.say(protocol.Command("toggle_fullscreen"), "other")
        assert (at.service().commands, at.service("other").commands) == (["toggle_fullscreen"], [])


@pytest.mark.parametrize("size", [(640, 360), (64, 64), (180, 320), (8192, 8192)])
def test_the_panel_stays_inside_the_picture_with_any_number_of_services(size):
    rows = [MeterRow("a" * 32, 1, 99, 60, [99] * 24, 3, {"b" * 32: 1})] * 160
    shapes = meter_panel(size, MeterReport(1, 2, rows))
    for shape in (each for each in shapes if isinstance(each, Rect)):
        assert shape.x + shape.width <= size[0] and shape.y + shape.height <= size[1]
    assert "more in" in shapes[1].text


def test_gauges_with_no_room_beside_their_row_go_under_the_table():
    passes = {f"pass{n} {unit}": n + 0.5 for unit in ("ms", "draws") for n in range(12)}
    row = MeterRow("render", 1, 2, 60, [], 0, {"draws": 9, "GPU ms": 3, **passes})
    shapes = meter_panel((640, 360), MeterReport(1, 2, [row]))
    texts = {each.text: each for each in shapes if isinstance(each, Text)}
    notes = [texts[f"{name} {value}"] for name, value in passes.items()]
    assert len({(each.x, each.y) for each in notes}) == len(passes)
    assert all(texts["render"].y < each.y < shapes[0].y + shapes[0].height for each in notes)
    assert any("GPU ms 3" in text for text in texts)
