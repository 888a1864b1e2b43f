"""A server and its clients in one process, over a simulated network and on its clock."""

from collections.abc import Callable
from pathlib import Path
from types import TracebackType
from typing import Any

from tickwork.hosts.authoring import loading
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.net.client.client import Client
from tickwork.hosts.net.messages import Result
from tickwork.hosts.net.server.contest import Contest
from tickwork.hosts.net.server.options import Options
from tickwork.hosts.net.server.server import Server
from tickwork.hosts.net.transport import SimulatedNetwork
from tickwork.hosts.playtest.unsupervised import open_session
from tickwork.kernel.world import World
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.protocol import TICK_NS

_POLLS_PER_TICK = 2


class Table:
    """`seed` is the first match's and the network's. `delay_ms` is each way.

    A match waits for `players`, who are named p0, p1 and so on and sit in that order. The other
    `options` are the server's. Methods that name no room are about the first.
    """

    def __init__(
        self,
        game: Game | str | Path,
        players: int = 2,
        seed: int = 0,
        delay_ms: float = 0,
        jitter_ms: float = 0,
        loss: float = 0,
        autopilot: bool = False,
        **options: Any,
    ) -> None:
        self.game = game if isinstance(game, Game) else loading.load(game)
        self.autopilot = autopilot
        self.network = SimulatedNetwork(seed, delay_ms, jitter_ms, loss)
        # What the server and the clients have told their users.
        self.log: list[str] = []
        self.options = Options(players=players, seed=seed, tell=self.log.append, **options)
        self.socket = self.network.open()
        self.server = Server(self.game, self.socket, self.network.clock, self.options)
        self.is_serving = True
        self.clients: list[Client] = []
        # Those in here are not polled, as if their machines were busy.
        self.stalled: list[Client | Server] = []
        for seat in range(players):
            self.join(f"p{seat}", seat=seat)

    def __enter__(self) -> "Table":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.server.close()

    @property
    def contest(self) -> Contest:
        contest = self.server.rooms[0].contest
        assert contest, "no match has begun"
        return contest

    @property
    def world(self) -> World:
        """The server's."""
        return self.contest.world

    def join(
        self, name: str = "", *, room: int = 0, game: Game | None = None, **options: Any
    ) -> Client:
        """`options` are the client's: `spectate`, `seat` and `token`."""
        game = game or self.game
        session = open_session(game, game.world())
        session.simulation.recovers, session.tell = True, self.log.append
        socket, invitation = self.network.open(), self.server.invitations[room]
        client = Client(game, session, socket, self.network.clock, invitation, name, **options)
        if self.autopilot:
            client.source = client.autopilot
        self.clients.append(client)
        return client

    def step(self) -> None:
        """Let the time of one tick pass."""
        for _ in range(_POLLS_PER_TICK):
            self.network.advance(TICK_NS // _POLLS_PER_TICK + 1)
            if self.is_serving and self.server not in self.stalled:
                self.server.poll()
            for client in self.clients:
                if client not in self.stalled:
                    client.poll()

    def run(self, ticks: int) -> None:
        for _ in range(ticks):
            self.step()

    def until(self, condition: Callable[[], object], seconds: float = 60) -> None:
        """Raises `AssertionError` if it is still false after `seconds` of the network's time."""
        for _ in range(round(seconds * TICKS_PER_SECOND)):
            if condition():
                return
            self.step()
        states = [f"{each.name}: {each.status} {each.ended}" for each in self.clients]
        raise AssertionError("\n".join([f"still false after {seconds:g} s", *states, *self.log]))

    def start(self) -> None:
        """Ready everyone, and run until each has the world of a new match and it has ticked."""
        self.until(lambda: all(each.status in ("lobby", "over") for each in self._staying()))
        room = self.server.rooms[0]
        number = room.number + 1
        for client in self._staying():
            client.ready()
        self.until(lambda: room.number == number and (self.contest.result or self._has_begun()))

    def _has_begun(self) -> bool:
        return self.world.tick > 0 and all(map(self.is_playing, self._staying()))

    def _staying(self) -> list[Client]:
        return [each for each in self.clients if not each.ended and not each.invitation.room]

    def is_playing(self, client: Client) -> bool:
        """Whether it has the world of the match that is on."""
        match, follower = client.match, client.follower
        if not (match and follower and client.status == "playing" and follower.is_ready):
            return False
        room = self.server.rooms[client.invitation.room]
        return (match.number, match.incarnation) == (room.number, self.server.terms.incarnation)

    def finish(self, seconds: float = 600) -> Result:
        """Run to the match's limit of ticks, or with none end it now. Each client settles."""
        room = self.server.rooms[0]
        if self.options.ticks is None:
            room.finish("The test has ended it.")
        self.until(lambda: self.contest.result, seconds)
        self.until(lambda: all(each.status != "playing" for each in self._staying()))
        assert self.contest.result
        return self.contest.result

    def kill(self, client: Client) -> None:
        """It goes without a word."""
        self.clients.remove(client)
        client.network.close()

    def rejoin(self, client: Client) -> Client:
        """Start a killed client again, and run until it is back in its match, if one is on."""
        room, token = client.invitation.room, client.token
        again = self.join(client.name, room=room, token=token, spectate=client.spectates)
        self.until(lambda: self.is_playing(again) or again.status in ("lobby", "over", "ended"))
        return again

    def kill_server(self) -> None:
        self.server.release()
        self.socket.close()
        self.is_serving = False

    def restart_server(self) -> None:
        """Kill it if it runs, and start another at its address. That needs the option `state`."""
        if self.is_serving:
            self.kill_server()
        self.socket = self.network.open(self.socket.address)
        self.server = Server(self.game, self.socket, self.network.clock, self.options)
        self.is_serving = True
