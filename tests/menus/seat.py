"""A live session with the real input service, at which a test sits. Its clock is the test's."""

from contextlib import ExitStack, contextmanager
from pathlib import Path

import tickwork as tw
from tickwork.hosts.menus.layout import track_of
from tickwork.hosts.supervision.plan import Settings
from tickwork.hosts.ticking.embedded import embedded
from tickwork.launch.profile import ServiceSpec, load_profile
from tickwork.messages import protocol
from tickwork.messages.window import Place, WindowEvent

TAVERN = Path(__file__).with_name("tavern.py")


class Viewer(tw.Service):
    kind = "follower"

    def start(self, welcome, host):
        self.shapes, self.sounds = [], []
        return protocol.Subscription(drawing=True, events=["sound"])

    def handle(self, message):
        if isinstance(message, protocol.Frame):
            self.shapes = self.shapes if message.drawing is None else message.drawing
            self.sounds += message.sounds
        return []


class Seat:
    def __init__(self, run, clock):
        self.live, self.session, self._clock = run.live, run.session, clock
        self.world, self.hub = self.session.simulation.world, self.session.hub
        self._viewer = self.hub.seats["viewer"].peer
        self.viewer, self.input = self._viewer.service, self.hub.seats["input"].peer
        self.journal = []
        self.tick()
        self.wait()

    def state(self, name="Inn"):
        return self.world[self.world.blueprint.type_named(name)]

    def wait(self, seconds=1):
        self._clock[0] += round(seconds * 1e9)

    def tick(self, count=1):
        for _ in range(count):
            self.live.tick()
            self.journal += self.world.journal.last.orders
            self.session.publish()

    def calls(self):
        return [(o.name, *o.fields.values()) for o in self.journal if type(o) is tw.orders.Call]

    def show(self, what):
        self.state().showing = what
        self.tick()

    def pause(self, paused=True):
        self.live.set_paused(paused)
        self.session.publish()

    def acts(self):
        return [act.action for act in self.hub.acts]

    def texts(self):
        return [shape.text for shape in self.viewer.shapes if hasattr(shape, "text")]

    def event(self, what, key="", place=None, **fields):
        self._clock[0] += 1
        event = WindowEvent(what, key, self._clock[0], place and Place(*place, *place), **fields)
        self.hub.dispatch(self._viewer, protocol.WindowEvents([event]))
        self.session.publish()

    def keys(self, *keys):
        for key in keys:
            self.event("down", key)
            if len(key) == 1 or key == "space":
                self.event("text", " " if key == "space" else key)
            self.event("up", key)

    def click(self, place):
        self.event("point", place=place)
        self.event("down", "mouse_left", place)
        self.event("up", "mouse_left", place)

    def poll_pads(self):
        self._clock[0] += 1
        for reply in self.input.service.poll(self._clock[0]):
            self.hub.dispatch(self.input, reply)
        self.session.publish()

    def push(self, pad, *names):
        for name in names:
            for level in (1, 0):
                pad.set(name, level)
                self.poll_pads()

    def place_of(self, text):
        (shape,) = [each for each in self.viewer.shapes if getattr(each, "text", "") == text]
        return shape.x, shape.y

    @property
    def opened(self):
        return list(self.session.publisher._desk._open.values())

    def focus(self, menu=-1):
        return self.opened[menu].focused.widget.label

    def track(self):
        return track_of(self.opened[-1].focused, self.opened[-1].layout.metrics)


@contextmanager
def sitting(monkeypatch):
    clock = [10**12]
    for module in ("menus.desk", "ticking.inbox"):
        monkeypatch.setattr(f"tickwork.hosts.{module}.monotonic_ns", lambda: clock[0])

    def make(shows="", game=None, gamepads=False, autopilot=False):
        monkeypatch.setenv("TAVERN_SHOWS", shows)
        profile = load_profile("server")
        profile.services["viewer"] = ServiceSpec(
            kind="follower", handler="menus.seat:Viewer", placement="inline"
        )
        profile.services["input"] = ServiceSpec(
            kind="source",
            handler="tickwork.services.input.service:Input",
            placement="inline",
            options={"gamepads": gamepads},
        )
        settings = Settings(autopilot=autopilot)
        return Seat(
            stack.enter_context(embedded(settings, profile, game or tw.load(TAVERN))), clock
        )

    with ExitStack() as stack:
        yield make
