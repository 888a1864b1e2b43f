"""What a test does to a game that it plays online."""

from collections.abc import Callable
from pathlib import Path

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.net.client.client import Client
from tickwork.hosts.net.messages import Result
from tickwork.hosts.net.table import Table
from tickwork.hosts.playtest.errors import runs_game
from tickwork.hosts.playtest.netplayer import NetPlayer
from tickwork.hosts.playtest.playtest import count_of, source_of
from tickwork.kernel.errors import WorldError
from tickwork.kernel.world import World


class NetPlaytest:
    """A real server and its clients, over a simulated network: no process, socket or clock.

    The same arguments give the same match, lost packets and all. `loss` is each way, from 0 to 1.
    The players wait in the lobby until `start`. With `ticks`, each match ends after that many.
    A fault on the server, a desync, or a client that is thrown out raises `AssertionError`.
    """

    @runs_game
    def __init__(
        self,
        game: Game | str | Path,
        players: int = 2,
        seed: int = 0,
        *,
        round_trip_ms: float = 100,
        jitter_ms: float = 0,
        loss: float = 0,
        autopilot: bool = False,
        ticks: int | None = None,
    ) -> None:
        if not (0 <= loss < 1 and 0 <= round_trip_ms <= 5000 and 0 <= jitter_ms <= 5000):
            raise WorldError("loss is a share from 0 to under 1, and times are 0 to 5000 ms")
        network = round_trip_ms / 2, jitter_ms, loss
        self._table = Table(game, players, seed, *network, autopilot, ticks=ticks)
        # Those who are connected, in the order that they came.
        self.players = [NetPlayer(client, self.step) for client in self._table.clients]
        """Each client, to work and to look at as a `Playtest` is."""
        self.until(lambda: all(len(each.net.members) == players for each in self.players))

    @property
    def world(self) -> World:
        """The server's."""
        return self._table.world

    @property
    def result(self) -> Result | None:
        """Once the server has ended the match: its `tick`, `hash`, `winners` and `text`."""
        contest = self._table.server.rooms[0].contest
        return contest.result if contest else None

    @runs_game
    def start(self) -> None:
        """Ready everyone for a match or a rematch, and step until each is playing it."""
        self._checked(self._table.start)

    @runs_game
    def step(self, ticks: int = 1, *, seconds: float | None = None) -> None:
        """Let the time of so many ticks pass."""
        for _ in range(count_of(ticks, seconds)):
            self._checked(self._table.step)
            if not self._table.game.net.screens:  # its own lobby lies over its offline world
                for client in (each for each in self._table.clients if not each.match):
                    client.session.advance([])

    @runs_game
    def until(self, condition: Callable[[], object], *, seconds: float = 60) -> None:
        """Raises `AssertionError` if `condition()` is still false after `seconds` of play."""
        for _ in range(count_of(0, seconds)):
            if condition():
                return
            self.step()
        if not condition():
            raise self._failure(f"{source_of(condition)} is still false after {seconds:g} s")

    @runs_game
    def finish(self) -> Result:
        """Play out `ticks`, or else end the match now. In rollback, all must have its hash."""
        self._checked(self._table.finish)
        result = self.result
        assert result
        for client in self._table.clients:
            has_it_all = client.result and client.match and client.match.mode == "rollback"
            if has_it_all and (own := client.session.simulation.hash()) != result.hash:
                raise self._failure(f"{client.name} ends on {own}, not on {result.hash}")
        return result

    @runs_game
    def join(self, name: str = "", *, spectate: bool = False) -> NetPlayer:
        """One more comes, and is stepped until it is in the lobby or the match."""
        return self._await(self._table.join(name, spectate=spectate))

    def kill(self, player: NetPlayer) -> None:
        """Its machine goes without a word."""
        self.players.remove(player)
        self._table.kill(player.client)

    @runs_game
    def rejoin(self, player: NetPlayer) -> NetPlayer:
        """Start one that was killed again, and step until it is back."""
        return self._await(self._table.rejoin(player.client))

    def _await(self, client: Client) -> NetPlayer:
        self.players.append(player := NetPlayer(client, self.step))
        self.until(lambda: client.status in ("lobby", "over") or self._table.is_playing(client))
        return player

    def _checked(self, work: Callable[[], object]) -> None:
        work()
        if self.result and self.result.is_fault:
            raise self._failure(self.result.reason)
        for player in self.players:
            client = player.client
            if client.ended and not player.has_left:
                raise self._failure(f"{client.name} is out: {client.ended}")
            # Once it has its report, which names the field.
            if any(each.folder for each in getattr(client.follower, "desyncs", ())):
                raise self._failure(f"{client.name} is out of step with the server")

    def _failure(self, what: str) -> AssertionError:
        return AssertionError("\n  ".join([what, *self._table.log]))
