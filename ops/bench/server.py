"""A server with authority over 2,000 moving actors, and 64 clients on loopback sockets.

Only the server's CPU time is counted. The clock is lent, so the clients need not keep up.
"""

import sys
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from random import Random
from time import process_time
from typing import Any, NamedTuple

import tickwork as tw
from tickwork.hosts.net import messages
from tickwork.hosts.net.authority import wire
from tickwork.hosts.net.authority.reader import ViewReader
from tickwork.hosts.net.client.client import Client
from tickwork.hosts.net.modes import Pending
from tickwork.hosts.net.server.options import Options
from tickwork.hosts.net.server.server import Server
from tickwork.hosts.net.transport import UdpNetwork
from tickwork.hosts.playtest.unsupervised import open_session
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.orders import Order, SetControl
from tickwork.messages.protocol import TICK_NS
from tickwork.ops.bench.measure import Row, row

CLIENTS, ACTORS, SECONDS = 64, 2000, 5
# A view is acknowledged this many ticks after it came, as over a round trip of 150 ms.
_LAG_TICKS = 9
_LOOPBACK = ("127.0.0.1", 0)
SIGHTS = {
    "distance": "distance(side.champion, it) < 560",
    "search": "any(eye in Hero within 560 of it where eye.team == side)",
}
# Every actor with a place moves on every tick, and a side sees about a twentieth of them.
RULES = """
plane 4000 by 4000
pool Health max 100 damage
pool Mana max 50 hidden
link team allegiance
link champion
archetype Side {
  var Seat
  on start {
    seat holder as Seat
    set holder.champion = create Hero at point(roll(300, 3700), roll(300, 3700)) with team = holder
  }
}
ability Jab { target actor Beast within 60; cooldown 1s; do { deal 1 to target } }
archetype Hero { auto Jab at Beast within 60 }
archetype Beast {
  var GoalX = roll(0, 4000)
  var GoalY = roll(0, 4000)
  every 1 { step toward point(GoalX, GoalY) by 0.7 }
}
start { repeat BEASTS { create Beast at point(roll(0, 4000), roll(0, 4000)) } }
"""


class Pilot(tw.Component):
    player: int


def herd(clients: int, actors: int, sight: str) -> tw.Game:
    game = tw.Game("herd", players=clients)
    game.netplay("authority", players=clients)
    game.axis("x", keys=("a", "d"))
    game.axis("y", keys=("w", "s"))
    game.rules(f"{RULES.replace('BEASTS', str(actors - clients))}sight {sight}")
    game.prefab("Beast", tw.Prefab(tw.Circle(6, "gray")))
    game.prefab("Hero", tw.Prefab(tw.Box(12, 12, "gold"), Pilot(0)))

    @game.start
    def seat(world: tw.World, rules: tw.Rules) -> None:
        for player in range(clients):
            side = rules.create("Side", vars={"Seat": player}).actor
            hero = rules.link(side, "champion") if side else None
            assert hero
            hero[Pilot].player = player

    @game.system(phase="motion")
    def walk(world: tw.World, pilot: tw.Read[Pilot], pos: tw.Columns[tw.Pos]) -> None:
        controls = [world.input[player] for player in pilot.player.tolist()]
        pos.x += [2 * each.axis("x") for each in controls]
        pos.y += [2 * each.axis("y") for each in controls]

    return game


class _Listener:
    """A follower that acknowledges views and predicts nothing. With a reader it checks them."""

    def __init__(self, reader: ViewReader | None) -> None:
        self.is_ready, self.reader, self.view_count = False, reader, 0
        self.confirmed_tick = self.tick = self.acknowledged = self.taken_batch = 0
        self._heard: deque[wire.Heading] = deque()

    def hear(self, data: bytes) -> None:
        self._heard.append(wire.decode(data).heading)
        self.view_count += 1
        if self.reader:
            self.reader.hear(data)

    def outward(self, order: Order) -> Order:
        return order

    def take_outcomes(self) -> None:
        return None

    def run_to(self, tick: int, pending: Mapping[int, Sequence[Pending]]) -> None:
        self.tick = tick
        if heard := self._heard:
            self.is_ready, self.confirmed_tick = True, heard[-1].tick
            self.taken_batch = heard[-1].taken_batch
            while heard[0].tick <= self.confirmed_tick - _LAG_TICKS or not self.acknowledged:
                self.acknowledged = heard[0].number
                if len(heard) == 1:
                    break
                heard.popleft()

    def settle(self, tick: int) -> bool:
        return True

    def gauges(self) -> dict[str, Any]:
        return {}


class _Player(Client):
    listener: _Listener

    def _begin(self, begin: messages.Begin) -> None:
        super()._begin(begin)
        assert self._stint
        reader = ViewReader(self._game.world(), 0) if begin.match.player == 0 else None
        self._stint.follower = self.listener = _Listener(reader)


class Measured(NamedTuple):
    """Each is for one second of play, and all but the first for one client."""

    server_ms: float
    views: float
    sent_bytes: float
    entities_seen: int


class _Match:
    def __init__(self, game: tw.Game, stack: ExitStack) -> None:
        self.now_ns, self.server_s, self._random = 0, 0.0, Random(1)

        def socket() -> UdpNetwork:
            return stack.enter_context(closing(UdpNetwork(_LOOPBACK)))

        options = Options(players=game.players, seed=1, tell=lambda text: None)
        self.server = stack.enter_context(closing(Server(game, socket(), self.clock, options)))
        session, invitation = open_session(game, game.world()), self.server.invitations[0]
        self.players = [
            _Player(game, session, socket(), self.clock, invitation, f"p{seat}", seat=seat)
            for seat in range(game.players)
        ]
        for player in self.players:
            player.source = self._steer
            player.ready()

    def clock(self) -> int:
        return self.now_ns

    def _steer(self) -> list[Order]:
        """About six changes of course a second."""
        if self._random.random() > 0.1:
            return []
        return [SetControl(0, self._random.choice("xy"), self._random.choice((-1, 1)))]

    def run(self, seconds: int) -> None:
        for _ in range(seconds * TICKS_PER_SECOND):
            self.now_ns += TICK_NS + 1
            started = process_time()
            self.server.poll()
            self.server_s += process_time() - started
            for player in self.players:
                player.poll()

    def totals(self) -> tuple[float, int, int, int]:
        contest = self.server.rooms[0].contest
        assert contest and all(player.status == "playing" for player in self.players)
        views = sum(player.listener.view_count for player in self.players)
        heard = sum(player.link.stats.received_bytes for player in self.players)
        return 1000 * self.server_s, views, heard, contest.world.tick


def measured(
    clients: int = CLIENTS, actors: int = ACTORS, sight: str = "distance", seconds: int = SECONDS
) -> Measured:
    with ExitStack() as stack:
        match = _Match(herd(clients, actors, SIGHTS[sight]), stack)
        match.run(3)
        before = match.totals()
        match.run(seconds)
        spent, views, heard, ticks = (b - a for a, b in zip(before, match.totals(), strict=True))
        reader = match.players[0].listener.reader
        view = reader.take() if reader else None
        assert view
    played = ticks / TICKS_PER_SECOND
    seen = sum(len(table["slot"]) for table in view.snapshot.tables.values())
    return Measured(spent / played, views / played / clients, heard / played / clients, seen)


def server() -> Iterator[Row]:
    for name, sight in (("server", "distance"), ("server, sight by search", "search")):
        got = measured(sight=sight)
        print(
            f"each client: {got.views:.1f} views and {got.sent_bytes / 1000:.1f} kB a second; "
            f"the first sees {got.entities_seen} entities",
            file=sys.stderr,
        )
        yield row(name, got.server_ms, "one core", 1000, speedup=1)
