"""The director of a live session while it is in a room."""

import sys
from contextlib import ExitStack, closing
from functools import partial
from time import monotonic_ns, sleep
from typing import Any

from msgspec.structs import replace

from tickwork.hosts.net.client.client import Client
from tickwork.hosts.net.client.tokens import token_for
from tickwork.hosts.net.modes import Match
from tickwork.hosts.net.playing.screens import default_menus
from tickwork.hosts.net.playing.sitting import Sitting
from tickwork.hosts.net.playing.status import failed, figures_of, status_of
from tickwork.hosts.net.transport import Invitation, InvitationError, NetworkError, UdpNetwork
from tickwork.hosts.supervision.plan import Act, InRoom, Joining
from tickwork.hosts.switchboard import overlay
from tickwork.hosts.ticking.director import Declined, Director
from tickwork.hosts.ticking.live import Live
from tickwork.kernel.systems.net.api import is_online
from tickwork.messages.errors import ContentError, TickworkError
from tickwork.messages.lobby import OFFLINE, NetStatus
from tickwork.messages.orders import Order
from tickwork.messages.protocol import Command

_REFUSED = {
    "save": "Nothing can be saved online",
    "load": "Nothing can be loaded online",
    "rewind": "A game cannot be rewound online",
    "restart": "A game cannot be restarted online",
    "level": "A level cannot be changed online",
    "step": "A game cannot be stepped online",
    "pause": "A game cannot be paused online",
}
_PAUSING = ("pause", "resume", "toggle_pause")
# The link's figures change with each packet, and a draw pass is not run for every one.
_FIGURES_NS = 250 * 10**6
# With no tick told for this long, the player is shown that it is the server they wait for.
_STALL_NS = 10**9
# A goodbye is sent again for this long, in case it is lost.
_GOODBYE_NS, _GOODBYE_POLL_S = 300 * 10**6, 0.005
_WAITING = partial(overlay.banner, text="Waiting for the server")


class Online(Director):
    """Until a match begins, a game that draws its own lobby goes on taking its own ticks."""

    def __init__(self, live: Live, joining: Joining) -> None:
        super().__init__(live.session, live.meters)
        self._live, self._joining, session = live, joining, live.session
        self._game, self._settings = session.simulation.game, session.link.plan.settings
        self._client: Client | None = None
        self._sitting = Sitting(live, not joining.is_whole_run, self._match)
        self._error, self._has_left = "", False
        self._net = OFFLINE
        self._facts: tuple[object, ...] = ()
        # The last tick that the server told of, and when.
        self._heard = (0, 0)
        self._held = ExitStack()
        self._held.enter_context(live.online())
        self.paused, self.meters.net = False, self._figures
        session.hub.served = None
        if joining.hosting and not self._settings.game:
            self._error = "only a game that a file makes at its top level can be hosted"
        else:
            session.link.send(InRoom(joining))
            if joining.code or not joining.hosting:
                self._dial()
        self._show()

    def _dial(self) -> None:
        joining = self._joining
        try:
            invitation = Invitation.parse(joining.code)
            network = self._held.enter_context(closing(UdpNetwork()))
            token = joining.token or token_for(invitation, joining.name)
            client = self._client = Client(
                self._game, self.session, network, monotonic_ns, invitation,
                name=joining.name, token=token, spectate=joining.spectates,
            )  # fmt: skip
        except (InvitationError, NetworkError) as error:
            self._error = str(error)
            return
        self.file, self._joining = network.fileno(), replace(joining, code=str(invitation))
        client.source, client.before_match = self._orders, self._prepare
        if joining.readies:
            client.ready(True)

    def _match(self) -> Match | None:
        return self._client.match if self._client else None

    def _prepare(self) -> None:
        lobby = self._client.lobby if self._client else None
        self._sitting.prepare(lobby.mode if lobby else self._game.net.mode)
        self.keeps_time = True
        if self._joining.readies:  # a new kernel must not ask for a rematch by itself
            self._joining = replace(self._joining, readies=False)
            self.session.link.send(InRoom(self._joining))

    @property
    def finished(self) -> bool:
        if not self._joining.is_whole_run:
            return self._live.finished and not self._sitting.is_lent
        is_done = self._net.phase == "failed" or (self._net.phase == "over" and self._has_played)
        return self._has_left or (is_done and not self._is_attended)

    @property
    def _has_played(self) -> bool:
        return bool(self._client and self._client.result)

    @property
    def _is_attended(self) -> bool:
        """Whether somebody could press a button."""
        render = self.session.hub.seats.get("render")
        has_window = render is not None and render.spec.options.get("target") != "offscreen"
        return has_window and not self._settings.autopilot

    def tick(self, due_ns: int | None = None) -> None:
        self._live.tick(due_ns)

    def due_ns(self) -> int | None:
        return self._client.due_ns if self._client and self._net.phase != "failed" else None

    def poll(self) -> None:
        self._live.poll()
        if (served := self.session.hub.served) and not self._has_left:
            self.session.hub.served, self._error = None, served.error
            if served.code and not self._client:
                self._joining = replace(self._joining, code=served.code)
                self.session.link.send(InRoom(self._joining))
                print(f"Others can join with the code {served.code}", file=sys.stderr)
                self._dial()
        if self._client and not self._has_left:
            self._drive(self._client)
        elif self.keeps_time:
            self._sitting.orders(0)
            self._sitting.follow(None, is_running=False)
        if not self._has_left:
            self._show()

    def _drive(self, client: Client) -> None:
        session, tick = self.session, self._world_tick
        with self.meters.timing(lambda: self._world_tick != tick):
            has_changed = client.poll()
            is_running = client.status == "playing" and self._sitting.has_world
            if self.keeps_time and not is_running:
                client.give(self._sitting.orders(0))
            self._sitting.follow(client.follower, is_running)
            if has_changed and self._sitting.has_world:
                self._show()
                session.publish(client.tick_due_ns)

    @property
    def _world_tick(self) -> int:
        return self.session.simulation.world.tick

    def _orders(self) -> list[Order]:
        assert self._client and self._client.match
        orders = self._sitting.orders(self._world_tick + 1 + self._client.match.delay_ticks)
        if self._settings.autopilot and self._sitting.has_world:
            orders += self._client.autopilot()
        return orders

    def _show(self) -> None:
        client, publisher, now_ns = self._client, self.session.publisher, monotonic_ns()
        room = client and (client.status, client.lobby, client.result)
        has_world = self._sitting.has_world
        facts = (room, self._error, self._joining, has_world, now_ns // _FIGURES_NS)
        if facts == self._facts:
            return
        self._facts, self._net, has_screens = facts, self._status(), self._game.net.screens
        # A new kernel may begin with a match's world, whose ticks are not its own to take.
        is_shared = self._sitting.is_lent or is_online(self.session.simulation.world)
        self.keeps_time = has_screens or is_shared
        way_out = "Quit" if self._joining.is_whole_run else "Leave"
        menus = default_menus(self._net, way_out, has_world) if has_screens else []
        publisher.look_paused(publisher.looks_paused and self._net.phase == "playing")
        publisher.show_net(self._net, menus)
        publisher.show(_WAITING if self._is_stalled(now_ns) else None, "match")

    def _status(self) -> NetStatus:
        joining = self._joining
        if self._error:
            return failed(self._error)
        if self._client is None:
            return NetStatus("connecting", hosting=joining.hosting)
        return status_of(self._client, joining.code, joining.hosting)

    def _is_stalled(self, now_ns: int) -> bool:
        follower = self._client.follower if self._client else None
        tick = follower.confirmed_tick if follower and self._net.phase == "playing" else -1
        if tick != self._heard[0] or tick < 0:
            self._heard = tick, now_ns
        return now_ns - self._heard[1] > _STALL_NS

    def _figures(self) -> dict[str, float]:
        return figures_of(self._client) if self._client else {}

    def intercepts(self, act: Act) -> bool:
        """A key or a menu still opens the game's pause menu, behind which the match goes on."""
        publisher, is_pausing = self.session.publisher, act.action in _PAUSING
        resumes = act.action == "resume" or (act.action != "pause" and publisher.looks_paused)
        if is_pausing and not act.ticket and self._net.phase == "playing":
            publisher.look_paused(not resumes)
        if act.action == "end_rewind" or (is_pausing and resumes):
            self.answer(act)
        elif refusal := _REFUSED.get("pause" if is_pausing else act.action):
            self.session.tell(refusal)
            self.answer(act, refusal)
        else:
            return False
        return True

    def carry_out(self, act: Act) -> None:
        match act.action:
            case "ready" | "rematch" | "unready" if self._client:
                self._client.ready(act.action != "unready")
            case "copy_code" if self._net.code:
                if self.session.hub.windows.tell(Command("copy_code", self._net.code)):
                    self.session.tell("Copied the code")
            case "leave":
                self._leave()
            case "host" | "join" | "spectate" if self._may_start_again:
                self._joining = replace(self._joining, is_whole_run=False)
                self._leave()
                self.session.hub.acts.append(act)
                return
            case "spectate" if self._client and not act.target:
                self._client.spectate()
            case _:
                raise Declined(f"a game in a room cannot {act.action.replace('_', ' ')} now")
        self.answer(act)

    @property
    def _may_start_again(self) -> bool:
        has_own_world = not (self._joining.is_whole_run and self._sitting.is_lent)
        return self._net.phase == "failed" and has_own_world

    def _leave(self) -> None:
        self._hang_up()
        if self._joining.is_whole_run:
            return
        session, publisher = self.session, self.session.publisher
        publisher.show_net(OFFLINE, [])
        publisher.show(None, "match")
        publisher.look_paused(False)
        self.meters.net = dict
        self._sitting.give_back()
        self._live.set_hidden(False)
        session.link.send(InRoom())
        self.successor = self._live

    def _hang_up(self) -> None:
        if self._has_left:
            return
        self._has_left, self.file = True, None
        if client := self._client:
            client.leave()
            until_ns = monotonic_ns() + _GOODBYE_NS
            while not client.has_parted and monotonic_ns() < until_ns:
                client.poll()
                sleep(_GOODBYE_POLL_S)
        self._held.close()

    def end(self, fault: TickworkError | None) -> dict[str, Any]:
        net, client, match = self._net, self._client, self._match()
        result = client.result if client else None
        details: dict[str, Any] = {
            "player": match and match.player,
            "finished": bool(result),
            "net": self._figures(),
        }
        if client and result:
            details |= {"winners": list(result.winners), "result": result.text}
            details |= {"match_tick": result.tick, "match_hash": result.hash}
            if match and match.mode == "authority":
                details["holds_last_view"] = client.stats()["holds_last_view"]
        self._hang_up()
        self._sitting.give_back()
        details |= self._live.end(fault)
        # A server may stop as its last match ends, which is no failure.
        error = result.reason * result.is_fault if result else net.error
        if error and self._joining.is_whole_run and not fault:
            raise (TickworkError if match else ContentError)(error)
        return details
