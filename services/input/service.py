"""The input service: a source of orders, made from the window's keys and from gamepads."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from tickwork.messages.game import GameInfo
from tickwork.messages.orders import AnyOrder
from tickwork.messages.protocol import (
    Command,
    Frame,
    Message,
    Submit,
    Subscription,
    Welcome,
    WindowEvent,
    WindowEvents,
)
from tickwork.messages.service import Host, Service, read_options
from tickwork.services.input.controls import KEYBOARD, Controls

if TYPE_CHECKING:
    from tickwork.services.input.gamepads import Gamepads

PAD_POLL_NS = 4_000_000
NO_PAD_POLL_NS = 500_000_000


class Options(msgspec.Struct):
    gamepads: bool = True


class Input(Service):
    kind = "source"
    _game: GameInfo
    _controls: Controls

    def __init__(self) -> None:
        self._pads: Gamepads | None = None
        self._due_ns: int | None = None
        self._timeline = 0

    def start(self, welcome: Welcome, host: Host) -> Subscription:
        options = read_options(welcome, Options, "input")
        self._game = welcome.game
        self._controls = Controls(welcome.game)
        self._timeline = welcome.timeline
        if options.gamepads and any(binding.pad for binding in welcome.game.bindings):
            # SDL is slow to load, so that waits for the first poll.
            self._due_ns = 0
            if self._pads is not None:
                self._pads.restart(welcome.game.players)
        else:
            self.close()
        return Subscription(window_events=True)

    def handle(self, message: Message) -> Sequence[Message]:
        replies: list[Message] = []
        if isinstance(message, WindowEvents):
            for event in message.events:
                self._on_window_event(event, replies)
        elif isinstance(message, Frame) and message.timeline != self._timeline:
            # The world jumped and the player's fingers did not.
            self._timeline = message.timeline
            _submit(self._controls.held(), 0, replies)
        return replies

    def due_ns(self) -> int | None:
        return self._due_ns

    def poll(self, now_ns: int) -> Sequence[Message]:
        self._pads = self._pads or _open_gamepads(self._game.players)
        if self._pads is None:
            self._due_ns = None
            return ()
        replies: list[Message] = []
        for switch, level in self._pads.changes():
            _submit(self._controls.move(switch, level), now_ns, replies)
        self._due_ns = now_ns + (PAD_POLL_NS if self._pads.any_attached() else NO_PAD_POLL_NS)
        return replies

    def close(self) -> None:
        if self._pads is not None:
            self._pads.close()
        self._pads = self._due_ns = None

    def _on_window_event(self, event: WindowEvent, replies: list[Message]) -> None:
        if event.what == "blur":
            _submit(self._controls.release_all(), event.at_ns, replies)
            replies += [Command("end_rewind")] * ("rewind" in self._game.host_keys.values())
        elif event.key not in self._game.host_keys:
            orders = self._controls.move((KEYBOARD, event.key), float(event.what == "down"))
            _submit(orders, event.at_ns, replies)
        elif event.what == "down":
            replies.append(Command(self._game.host_keys[event.key]))
        elif self._game.host_keys[event.key] == "rewind":
            replies.append(Command("end_rewind"))


def _submit(orders: list[AnyOrder], at_ns: int, replies: list[Message]) -> None:
    """Add `orders` to `replies`, sharing one `Submit` with others of the same moment."""
    if replies and isinstance(last := replies[-1], Submit) and last.at_ns == at_ns:
        last.orders += orders
    elif orders:
        replies.append(Submit(orders, at_ns=at_ns))


def _open_gamepads(players: int) -> "Gamepads | None":
    try:
        from tickwork.services.input.gamepads import Gamepads

        return Gamepads(players)
    except (ImportError, OSError) as error:
        print(f"Playing without gamepads: SDL did not start ({error}).", file=sys.stderr)
        return None
