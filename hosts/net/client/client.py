"""One player's or spectator's stay in a room, through its matches and over any number of links."""

import secrets
from collections.abc import Callable, Iterable
from typing import Any, Literal

from msgspec.structs import replace

from tickwork.hosts.authoring.faults import Stopped, game_fault, games_code
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.net import messages
from tickwork.hosts.net.allowed import Allowed
from tickwork.hosts.net.client.devices import Devices
from tickwork.hosts.net.client.stint import Stint
from tickwork.hosts.net.fingerprint import Fingerprint, engine
from tickwork.hosts.net.links import Clock, Network
from tickwork.hosts.net.messages import TALK, Hello, Lobby, Result, say
from tickwork.hosts.net.modes import Follower, Match
from tickwork.hosts.net.packing import rounded
from tickwork.hosts.net.transport import Dialled, Invitation, dial
from tickwork.hosts.ticking.session import Session
from tickwork.messages.errors import ContentError, GameFault, ProtocolError, TickworkError
from tickwork.messages.lobby import NAME_LENGTH_MAX, RESULT_LENGTH_MAX, plain_line
from tickwork.messages.orders import Call, DeviceOrder, Order
from tickwork.messages.protocol import TICK_NS

Status = Literal["connecting", "lobby", "playing", "over", "reconnecting", "ended"]

# How long it goes on dialling a server that it has lost, and its pauses between tries.
PATIENCE_NS = 120 * 10**9
_PAUSE_NS, _PAUSE_NS_MAX = 10**8, 2 * 10**9
_REASON_LENGTH_MAX = 1000


class Client:
    def __init__(
        self,
        game: Game,
        session: Session,
        network: Network,
        clock: Clock,
        invitation: Invitation,
        name: str = "",
        token: bytes = b"",
        spectate: bool = False,
        seat: int | None = None,
    ) -> None:
        """`token` gets a player their seat back. With none, that works while this client lasts."""
        self.session, self.network, self.invitation = session, network, invitation
        self.name, self.token = plain_line(name, NAME_LENGTH_MAX), token or secrets.token_bytes(16)
        self._game, self._clock, self._files = game, clock, Fingerprint(game)
        self._allowed = Allowed(session.simulation.info, game.net.scene_orders)
        # Asked before each tick for more orders, and told before a match first touches the world.
        self.source: Callable[[], Iterable[Order]] = list
        self.before_match: Callable[[], None] = lambda: None
        self.lobby: Lobby | None = None
        # Of the match that the world has settled on, until the next begins.
        self.result: Result | None = None
        # Why its stay has ended, and why it last lost its link.
        self.ended = self.lost = ""
        self.spectates, self._seat, self._is_ready = spectate, seat, False
        self._devices = Devices()
        self._stint: Stint | None = None
        self._has_reached = self._is_admitted = self._is_in_stint = False
        self._farewell: messages.Farewell | None = None
        self._lost_ns: int | None = None
        self._redial_ns: int | None = None
        self._pause_ns = _PAUSE_NS
        self.link = self._dial()

    @property
    def status(self) -> Status:
        if self.ended:
            return "ended"
        if not self._is_admitted:
            return "reconnecting" if self.lobby or self._stint else "connecting"
        if self._is_in_stint:
            return "playing"
        return "over" if self.result or (self.lobby and self.lobby.result) else "lobby"

    @property
    def match(self) -> Match | None:
        return self._stint.match if self._stint else None

    @property
    def follower(self) -> Follower | None:
        return self._stint.follower if self._stint else None

    @property
    def due_ns(self) -> int:
        """When `poll` next has work, unless a datagram comes first."""
        now_ns = self._clock()
        return self._stint.due_ns(now_ns) if self._stint and self._is_in_stint else now_ns + TICK_NS

    @property
    def tick_due_ns(self) -> int:
        """When the latest tick fell due, on the smoothed clock."""
        return self._stint.tick_due_ns if self._stint else 0

    def stats(self) -> dict[str, Any]:
        """For the overlay."""
        link = self.link.stats
        stats: dict[str, Any] = {
            "round_trip_ms": link.round_trip_ns / 10**6,
            "jitter_ms": link.jitter_ns / 10**6,
            "loss": link.loss,
            "sent_per_second": link.sent_per_second,
            "received_per_second": link.received_per_second,
        }
        if follower := self.follower:
            stats["predicted_ticks"] = max(follower.tick - follower.confirmed_tick, 0)
            stats |= follower.gauges()
        return stats

    def give(self, orders: Iterable[Order]) -> None:
        """For the next tick, as this seat's. Outside a match, only what is held is remembered."""
        for given in orders:
            if isinstance(given, DeviceOrder | Call):
                order = replace(given, player=0, by="")
                if reason := self._allowed.why_not(order, 0) or self._why_not_now(order):
                    self.session.tell(f"An order was not sent: {reason}")
                else:
                    self._devices.add(rounded(order))

    def _why_not_now(self, order: Order) -> str:
        is_cut_off = isinstance(order, Call) and self.status == "reconnecting"
        return "there is no link to the server" if is_cut_off else ""

    def autopilot(self) -> list[Order]:
        """A `source`: the game's own scripted player, for this seat."""
        assert self._stint
        stint, session = self._stint, self.session
        try:
            with games_code():
                orders = session.autopilot_orders(stint.match.player)
        except (GameFault, ContentError):
            if not session.simulation.is_guess or session.hub.fault_is_final:
                raise
            stint.doubts_guess = True
            if session.hub.fault:
                session.restart_scripts()
            return []
        # It would give a typed order again on each tick until it saw that carried out.
        ahead = (batch for batch in stint.sender.untaken if batch.tick > stint.follower.tick)
        if any(isinstance(order, Call) for batch in ahead for order in batch.orders):
            return [order for order in orders if not isinstance(order, Call)]
        return orders

    def ready(self, is_ready: bool = True) -> None:
        """For the first match, or for a rematch."""
        self._is_ready = is_ready
        self._say(messages.Ready(is_ready))

    def sit(self, seat: int | None = None) -> None:
        self.spectates, self._seat = False, seat
        self._say(messages.Sit(seat, False))

    def spectate(self) -> None:
        self.spectates, self._seat = True, None
        self._say(messages.Sit(None, True))

    def leave(self) -> None:
        """Poll on until `has_parted`, or the server may keep the seat for a while."""
        self._end("You have left.")
        self.link.flush()

    @property
    def has_parted(self) -> bool:
        return bool(self.ended) and self.link.is_finished

    def _say(self, talk: messages.Talk) -> None:
        if self._is_admitted and not self.link.ended:
            say(self.link, talk)

    def _end(self, reason: str) -> None:
        if self.ended:
            return
        self.ended = reason
        self._drop_stint()
        if self.link.is_open:
            say(self.link, messages.Leave())
        self.link.close("The player has left.")

    def _drop_stint(self) -> None:
        if self._is_in_stint and (close := getattr(self.follower, "close", None)):
            close()
        self._is_in_stint = False

    def poll(self) -> bool:
        """Returns whether the world may have changed. A fault of the game's ends the stay too."""
        now_ns = self._clock()
        if self._redial_ns is not None and now_ns >= self._redial_ns and not self.ended:
            self.link, self._redial_ns = self._dial(), None
        self.link.poll()
        self._has_reached |= self.link.is_open or self.link.forgotten
        has_changed = False
        try:
            if not self.ended:
                has_changed = self._work(now_ns)
        except ProtocolError as error:
            self._end(f"The server sent what it should not: {plain_line(str(error), 300)}")
        except Exception as error:
            if isinstance(fault := game_fault(error), Stopped):
                raise
            self._end(str(error if isinstance(error, TickworkError) else fault))
        self.link.flush()
        return has_changed

    def _work(self, now_ns: int) -> bool:
        for message in self.link.receive():
            kind, epoch, data = messages.split(message)
            if kind == TALK:
                self._hear(messages.read_server(data))
            elif self._stint and self._is_in_stint and epoch == self._stint.epoch:
                self._stint.hear(kind, data)
            if self.ended:
                return False
        has_changed = self._play(self._stint, now_ns) if self._stint else False
        if (self._farewell or self.link.ended) and self._redial_ns is None:
            self._lose_link(now_ns)
        return has_changed

    def _play(self, stint: Stint, now_ns: int) -> bool:
        if not self._is_in_stint:
            return False
        if result := stint.result:
            if result.is_fault or stint.follower.settle(result.tick):
                self._settle(result)
            return True
        if not stint.run(now_ns, lambda: self.give(self.source())):
            return False
        self.link.flush()  # the orders need not wait for the prediction
        stint.predict()
        return True

    def _settle(self, result: Result) -> None:
        if result.is_fault:
            self._drop_stint()
        self.result, self._is_in_stint = result, False
        self._say(messages.Settled())

    def _dial(self) -> Dialled:
        link = dial(self.network, self._clock, self.invitation)
        self._farewell = None
        say(link, self._hello(self._files.digest))
        return link

    def _hello(self, content: str) -> Hello:
        who = self.name, self.token, self.spectates, self._seat
        self._asked = self.spectates, self._seat
        return Hello(engine(), self._game.name, content, *who)

    def _lose_link(self, now_ns: int) -> None:
        farewell = self._farewell
        self.lost = plain_line(farewell.reason if farewell else self.link.ended, _REASON_LENGTH_MAX)
        self._lost_ns = now_ns if self._lost_ns is None else self._lost_ns
        is_hopeless = farewell.is_final if farewell else not self._has_reached
        if is_hopeless or now_ns - self._lost_ns > PATIENCE_NS:
            self._end(self.lost or "The server has closed the connection.")
            return
        if self._stint and self._is_in_stint:
            self._stint.abandon_orders()
        self._drop_stint()
        self.link.close("It will dial again.")
        self._is_admitted, self._redial_ns = False, now_ns + self._pause_ns
        self._pause_ns = min(self._pause_ns * 2, _PAUSE_NS_MAX)

    def _hear(self, talk: messages.FromServer) -> None:
        match talk:
            case messages.Farewell():
                self._farewell = talk
            case messages.Files():
                if differences := self._files.differences(talk.hashes):
                    self._end(differences)
                else:
                    say(self.link, self._hello(talk.content))
            case Lobby():
                self.lobby = _cleaned(talk)
                self._note_admitted()
                self._note_seat(talk.player)
            case messages.Begin():
                self._begin(talk)
            case Result() if self._stint and talk.number == self._stint.match.number:
                self._stint.result = _cleaned_result(talk)

    def _note_admitted(self) -> None:
        if self._is_admitted:
            return
        self._is_admitted, self._lost_ns, self._pause_ns = True, None, _PAUSE_NS
        if self._asked != (self.spectates, self._seat):
            self._say(messages.Sit(self._seat, self.spectates))
        if self._is_ready:
            self._say(messages.Ready(True))

    def _note_seat(self, player: int | None) -> None:
        self._seat = self._seat if player is None else player

    def _begin(self, begin: messages.Begin) -> None:
        self._drop_stint()
        self._is_ready, self.result = False, None
        self._note_admitted()
        self._note_seat(begin.match.player)
        self.before_match()
        self._stint = Stint(self.session, self.link, begin, self._devices, self._allowed)
        self._is_in_stint = True


def _cleaned(lobby: Lobby) -> Lobby:
    """A server's text is anyone's text."""
    places = (lobby.player, lobby.seats), (lobby.spectator, lobby.spectators)
    if any(own is not None and own >= len(every) for own, every in places):
        raise ProtocolError("the lobby lacks this client's place")
    lobby.seats = [replace(s, name=plain_line(s.name, NAME_LENGTH_MAX)) for s in lobby.seats]
    lobby.spectators = [plain_line(name, NAME_LENGTH_MAX) for name in lobby.spectators]
    lobby.result = _cleaned_result(lobby.result) if lobby.result else None
    return lobby


def _cleaned_result(result: Result) -> Result:
    result.reason = plain_line(result.reason, _REASON_LENGTH_MAX)
    result.text = plain_line(result.text, RESULT_LENGTH_MAX)
    result.hash = plain_line(result.hash, 64)
    return result
