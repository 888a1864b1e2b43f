"""The input service, the host's inbox and a world, joined in one process."""

from types import SimpleNamespace

from tickwork.hosts.ticking.inbox import Inbox
from tickwork.hosts.ticking.simulation import Simulation
from tickwork.kernel.systems.extraction import Feed
from tickwork.messages import protocol
from tickwork.messages.codec import Codec
from tickwork.messages.window import Place, WindowEvent
from tickwork.services.input.service import Input

TO_SERVICE, FROM_SERVICE = Codec(protocol.ToService), Codec(protocol.FromService)


def at(x, y):
    return Place(x, y, x / 2, y / 2)


class Desk:
    """Also the peer that the inbox answers."""

    name, lost, spec = "input", False, SimpleNamespace(kind="source")

    def __init__(self, game, piloted=False, gamepads=False):
        self.simulation = Simulation(game, game.world())
        self.world, self.inbox = self.simulation.world, Inbox(self.simulation, piloted)
        self.input, self.commands, self.paused = self.world.input[0], [], False
        self.service, self._options = Input(), {"gamepads": gamepads}
        self.start_service()

    def start_service(self):
        self.inbox.release(self.name)
        welcome = protocol.Welcome(self.simulation.info, 0, self._options)
        self.wanted = self.service.start(welcome, None)
        self._feed = Feed(self.world, self.name, self.wanted)
        self.publish()

    def send(self, message):
        self._take(self.service.handle(TO_SERVICE.decode(TO_SERVICE.encode(message))))

    def poll(self):
        self._take(self.service.poll(1))

    def _take(self, replies):
        for reply in [FROM_SERVICE.decode(FROM_SERVICE.encode(each)) for each in replies]:
            if isinstance(reply, protocol.Command):
                self.commands.append(reply.action)
            else:
                self.inbox.submit(self, reply)

    def publish(self, events=()):
        events = [event for event in events if event.name in self.wanted.events]
        timeline = self.simulation.timeline
        self.send(
            protocol.Frame(self._feed.changes(), events, paused=self.paused, timeline=timeline)
        )

    def event(self, what, key="", place=None, **fields):
        self._clock = getattr(self, "_clock", 0) + 1
        self.send(protocol.WindowEvents([WindowEvent(what, key, self._clock, place, **fields)]))

    def tap(self, *keys, place=None):
        for key in keys:
            self.event("down", key, place)
            if len(key) == 1:
                self.event("text", key)
            self.event("up", key, place)

    def tick(self):
        """The orders that were journaled."""
        entry = self.simulation.step(self.inbox.take(None))
        assert not any(outcome.refused for outcome in entry.outcomes)
        self.inbox.report(entry)
        self.publish(entry.events)
        return list(entry.orders)

    def pause(self, paused):
        self.paused = paused
        self.inbox.set_paused(paused)
        self.publish()

    def load(self, snapshot):
        self.simulation.restore(snapshot)
        self.simulation.timeline += 1
        self.pause(self.paused)
