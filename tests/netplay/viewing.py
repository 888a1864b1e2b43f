"""A downlink and its members' readers, with the plaintext between them in the open."""

from types import SimpleNamespace

from tickwork.hosts.net.authority.downlink import AuthorityDownlink
from tickwork.hosts.net.authority.reader import ViewReader
from tickwork.hosts.net.messages import PLAYERS
from tickwork.hosts.net.modes import Match, Member


class Onlooker:
    """It is its own member's line."""

    def __init__(self, game, player):
        self.member, self.world = Member(self, player), game.world()
        self.reader = ViewReader(self.world, player)
        self.heard, self.unread, self.posted, self.views = [], [], [], []

    def send(self, data):
        self.heard.append(data)
        self.unread.append(data)

    def post(self, data):
        self.posted.append(data)
        self.send(data)

    def read(self):
        for data in self.unread:
            self.reader.hear(data)
        self.unread.clear()
        self.member.acknowledged = self.reader.acknowledged
        return self.take()

    def take(self):
        if view := self.reader.take():
            self.world.restore(view.snapshot)
            self.views.append(view)
        return view

    def events(self, name):
        return [event for view in self.views for event in view.events if event.name == name]


class Watched:
    def __init__(self, game, players=(0,), seed=0, world=None):
        self.game, self.world = game, world or game.world(seed)
        session = SimpleNamespace(simulation=SimpleNamespace(world=self.world, game=game))
        self.downlink = AuthorityDownlink(session, Match("authority", 1, 1, 2, None, 60, 0, 8))
        self.onlookers = [self.admit(player) for player in players]

    def admit(self, player):
        onlooker = Onlooker(self.game, player)
        self.downlink.admit(onlooker.member)
        return onlooker

    def step(self, orders=(), reads=True):
        self.downlink.ticked(self.world.step(orders), orders)
        for onlooker in self.onlookers if reads else ():
            onlooker.read()

    def run(self, ticks):
        for _ in range(ticks):
            self.step()
        return self

    def give(self, onlooker, call):
        """Then run to the next view, and give its outcome."""
        call.player, call.by = onlooker.member.player, PLAYERS
        order = self.downlink.inward(onlooker.member, call)
        self.step([order] if order else [])
        self.run(-self.world.tick % 3)
        return onlooker.views[-1].outcomes[-1]
