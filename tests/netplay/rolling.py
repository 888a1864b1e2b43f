"""Rollback's two halves joined by hand, so that a test says on which tick each thing is known."""

from collections import defaultdict, deque

from msgspec.structs import replace

from tickwork.hosts.net.modes import Match, Member, Pending
from tickwork.hosts.net.rollback.downlink import RollbackDownlink
from tickwork.hosts.net.rollback.follower import RollbackFollower
from tickwork.hosts.playtest.unsupervised import open_session
from tickwork.hosts.supervision.plan import Expect
from tickwork.launch.profile import ServiceSpec
from tickwork.messages import protocol
from tickwork.messages.mirror import Mirror
from tickwork.messages.orders import SOUND_EVENT, SetControl
from tickwork.messages.service import Service


class Queue:
    """One way of a line."""

    def __init__(self):
        self.waiting, self.loses, self.posts = deque(), False, []

    def send(self, data):
        if not self.loses:
            self.waiting.append(data)

    def post(self, data):
        self.waiting.append(data)
        self.posts.append(data)

    def take(self):
        while self.waiting:
            yield self.waiting.popleft()


class Watcher(Service):
    """A follower that keeps what a renderer would be sent."""

    kind = "follower"

    def start(self, welcome, host):
        self.mirror, self.frames = Mirror(), []
        return protocol.Subscription(
            views={"boxes": ["Pos", "Box"]}, events=["*", SOUND_EVENT], drawing=True
        )

    def handle(self, message):
        if isinstance(message, protocol.Frame):
            self.mirror.apply(message.changes)
            self.frames.append(message)
        return ()

    @property
    def boxes(self):
        return self.mirror.views["boxes"]["id"].tolist()

    def heard(self, name):
        return [event for frame in self.frames for event in frame.events if event.name == name]


def follow(session, handler="netplay.rolling:Watcher", name="watcher", **options):
    spec = ServiceSpec(kind="follower", placement="inline", handler=handler, options=options)
    session.hub.start_inline(Expect(name, 0, spec))
    return session.hub.seats[name].peer.service


class Side:
    """A client. It runs `lead` ticks ahead of the server, and hears at once unless it is `deaf`."""

    def __init__(self, bench, player, session):
        self.player, self.session, self.deaf = player, session, False
        self.down, self.up, self.pending = Queue(), Queue(), defaultdict(list)
        self.member, self.batches, self.told = Member(self.down, player, f"P{player}"), 0, []
        self.follower = RollbackFollower(session, replace(bench.match, player=player), self.up)
        session.tell = self.told.append

    @property
    def world(self):
        return self.session.simulation.world

    def give(self, *orders):
        """For its next tick, which is returned."""
        self.batches += 1
        tick = self.follower.tick + 1
        self.pending[tick].append(Pending(self.batches, [replace(o, by="input") for o in orders]))
        return tick

    def tap(self, name):
        return self.give(SetControl(self.player, name, 1.0), SetControl(self.player, name, 0.0))

    def listen(self):
        for data in () if self.deaf else self.down.take():
            self.follower.hear(data)
        self.member.acknowledged = self.follower.acknowledged


class Bench:
    def __init__(self, game, players=2, lead=9, window=30, seed=0, sessions=()):
        self.game, self.lead, self.sides, self.log = game, lead, [], []
        self.match = Match("rollback", 1, 1, game.players, None, 60, 0, window)
        self.session = open_session(game, game.world(seed))
        self.session.tell, self.world = self.log.append, self.session.simulation.world
        self.downlink = RollbackDownlink(self.session, self.match)
        # The server's own orders, by tick.
        self.orders = defaultdict(list)
        for player in range(players):
            self.join(player, *sessions[player : player + 1])
        self.draw()

    def join(self, player, session=None):
        side = Side(self, player, session or open_session(self.game, self.game.world(99)))
        self.sides.append(side)
        self.downlink.admit(side.member)
        return side

    def leave(self, side):
        self.sides.remove(side)
        self.downlink.dismiss(side.member)

    def tick(self):
        tick = self.world.tick + 1
        orders = self.orders.pop(tick, [])
        for side in self.sides:
            for due in sorted(side.pending):
                for each in side.pending[due]:
                    if due <= tick and each.batch > side.member.taken_batch:
                        orders += each.orders
                        side.member.taken_batch = each.batch
        self.downlink.ticked(self.session.advance(orders), orders)

    def draw(self):
        for side in self.sides:
            side.listen()
            side.follower.run_to(self.world.tick + self.lead, side.pending)
            side.session.outside.poll()
            side.session.publish()
            self.hear(side)

    def hear(self, side):
        for data in side.up.take():
            self.downlink.hear(side.member, data)

    def run(self, ticks):
        for _ in range(ticks):
            self.tick()
            self.draw()

    def finish(self):
        """Every client comes to the server's last tick, with its hash."""
        self.downlink.finish()
        for side in self.sides:
            side.deaf = False
            for _ in range(100):
                side.listen()
                if side.follower.settle(self.world.tick):
                    break
                self.hear(side)
            else:
                raise AssertionError("it did not settle")
            side.session.outside.poll()
            side.session.publish()
            assert (side.world.tick, side.world.hash()) == (self.world.tick, self.world.hash())
