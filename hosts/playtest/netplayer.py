"""One machine of an online playtest: its player's hands, and what is on its screen."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from tickwork.hosts.authoring.screen import Screen
from tickwork.hosts.menus.builder import call_for
from tickwork.hosts.menus.choosing import choose
from tickwork.hosts.net.client.client import Client
from tickwork.hosts.net.playing.screens import default_menus
from tickwork.hosts.net.playing.status import status_of
from tickwork.hosts.playtest.errors import runs_game
from tickwork.hosts.playtest.hands import Hands
from tickwork.hosts.playtest.observed import Observed
from tickwork.hosts.ticking.piloting import device_orders
from tickwork.hosts.ticking.seating import own_menus
from tickwork.kernel import declared
from tickwork.kernel.component import State
from tickwork.kernel.errors import WorldError
from tickwork.kernel.world import World
from tickwork.messages.controls import NOBODY
from tickwork.messages.drawing import AnyShape
from tickwork.messages.lobby import NetStatus
from tickwork.messages.menus import Edits, Effect, RunAction, Value
from tickwork.messages.orders import Call
from tickwork.messages.protocol import Drawing

S = TypeVar("S", bound=State)


class _Sight(Observed):
    """Draws as a window that has joined does."""

    def __init__(self, client: Client) -> None:
        super().__init__(client.session, None)
        self._client = client

    @property
    def net(self) -> NetStatus:
        return status_of(self._client, str(self._client.invitation), hosting=False)

    def _draw(self, player: int, edits: Edits | None = None) -> tuple[Screen, Drawing]:
        net = self._viewers[player].net = self.net
        screen, scripted = super()._draw(player, edits)
        menus = screen.menus + scripted.menus
        if self._client.match:
            menus = own_menus(menus, NOBODY if net.player is None else net.player)
        has_world = bool(self._client.follower and self._client.follower.is_ready)
        if self.game.net.screens and (usual := default_menus(net, "Leave", has_world)):
            menus = [menu for menu in menus if menu.hud] + usual
        screen.menus, scripted.menus = menus, []
        return screen, scripted

    def choose(self, label: str | int, value: Value | None, player: int) -> Effect:
        kept = self._entered.setdefault(player, {})
        return choose(lambda edits: self._menus(player, edits), label, value, player, kept)


class NetPlayer:
    """What it gives takes effect after the input delay, and reaches the others later still."""

    def __init__(self, client: Client, step: Callable[[int], None]) -> None:
        self.client, self._step, self._sight = client, step, _Sight(client)
        self._hands = Hands(self._sight.game, client.session.simulation.info)
        self.has_left = False

    @property
    def net(self) -> NetStatus:
        """What its draw functions have as `screen.net`."""
        return self._sight.net

    @property
    def world(self) -> World:
        """Its own, which is partly a prediction until the match is over."""
        return self._sight.world

    def __getitem__(self, state: type[S] | str) -> Any:
        return self._sight[state]

    @property
    def _seat(self) -> int:
        return self.net.player or 0

    @runs_game
    def hold(self, name: str, value: float = 1) -> None:
        """Hold a control, or one of the first player's keys. An axis takes -1 to 1."""
        if name in self._sight.game.controls:
            self.world.input[self._seat].check(name, value)
        self.client.give(self._hands.move(name, value, 0))

    def release(self, name: str) -> None:
        self.hold(name, 0)

    def press(self, name: str, value: float = 1, *, ticks: int = 1) -> None:
        """Hold, let that long pass for everyone, and release."""
        self.hold(name, value)
        self._step(ticks)
        self.release(name)

    @runs_game
    def point(self, x: float, y: float) -> None:
        self.client.give(device_orders(self.world, self._seat, {"pointer": (x, y)}))

    @runs_game
    def give(self, order: declared.Order | Call) -> None:
        self.client.give([order if isinstance(order, Call) else call_for(self.world, order)])

    @runs_game
    def choose(self, label: str | int, value: Value | None = None) -> None:
        """Choose an item of the game's menus or of the default lobby, or give it a value."""
        effect = self._sight.choose(label, value, self._seat)
        self.client.give(effect.orders)
        if effect.action:
            self._act(effect.action)

    def _act(self, action: RunAction) -> None:
        match action:
            case "ready" | "rematch" | "unready":
                self.client.ready(action != "unready")
            case "leave" | "quit":
                self.leave()
            case "pause" | "resume":
                self._sight.paused = action == "pause"
            case "spectate":
                self.client.spectate()
            case "copy_code" | "fullscreen" | "photograph":
                pass  # there is no window
            case _:
                raise WorldError(f"{action!r} cannot be done in a room")

    def leave(self) -> None:
        self.has_left = True
        self.client.leave()

    def shapes(self) -> list[AnyShape]:
        return self._sight.shapes(player=self._seat)

    def texts(self) -> list[str]:
        """Each text that is on its screen now, in order."""
        return self._sight.texts(player=self._seat)

    def screenshot(self, path: str | Path) -> Path:
        return self._sight.screenshot(path, player=self._seat)
