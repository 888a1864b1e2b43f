"""The input service: a source of orders, made from the window's events and from gamepads."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from tickwork.messages.controls import INPUT_MODE, NOBODY, RESET_EVENT, Mode, seated_bindings
from tickwork.messages.game import Binding
from tickwork.messages.keys import PAD_STICKS
from tickwork.messages.menus import Stroke
from tickwork.messages.orders import AnyOrder, Event, SetBindings
from tickwork.messages.protocol import (
    Command,
    Frame,
    Message,
    Outcomes,
    Submit,
    Subscription,
    Welcome,
    WindowEvents,
)
from tickwork.messages.service import Host, Service, read_options
from tickwork.messages.window import Place, WindowEvent
from tickwork.services.input.controls import KEYBOARD, PRESS_LEVEL, Controls, Switch
from tickwork.services.input.menu_gate import MenuGate
from tickwork.services.input.pointing import Notches, move_to, pointer_orders
from tickwork.services.input.rebinding import Rebinding
from tickwork.services.input.text_entry import TextEntry, is_typed

if TYPE_CHECKING:
    from tickwork.services.input.gamepads import Gamepads

PAD_POLL_NS = 4_000_000
NO_PAD_POLL_NS = 500_000_000
_NOTHING_ASKED = Mode()
_SEATED_PADS_MAX = 16


class Options(msgspec.Struct):
    gamepads: bool = True


class Input(Service):
    kind = "source"

    def __init__(self) -> None:
        self._pads: Gamepads | None = None
        self._due_ns: int | None = None
        self._replies: list[Message] = []

    def start(self, welcome: Welcome, host: Host) -> Subscription:
        self._wants_pads = read_options(welcome, Options, "input").gamepads
        self._game, self._timeline = welcome.game, welcome.timeline
        self._rebinding = Rebinding(welcome.game)
        # In a match every device is the first player's, whom the host takes for this seat.
        self._seat: int | None = None
        self._controls = Controls(welcome.game, self._rebinding.bindings())
        self._gate = MenuGate(self._send_stroke)
        self._gate.rebind(self._rebinding.bindings())
        self._entry, self._notches = TextEntry(), Notches()
        # What the world asks, and what of it is being done.
        self._asked = self._mode = _NOTHING_ASKED
        self._paused = False
        # False in a replay and under an autopilot. None until the host has said.
        self._live: bool | None = None
        self._resets: list[Event] = []
        self._host_keys = welcome.game.host_keys
        self._pad_levels: dict[Switch, float] = {}
        # Pad inputs that were down during a capture, and count again once they have come up.
        self._muted: set[Switch] = set()
        if self._wants_pads and any(binding.pad for binding in self._rebinding.bindings()):
            # SDL is slow to load, so that waits for the first poll.
            self._due_ns = 0
            if self._pads is not None:
                self._pads.restart(welcome.game.players)
        else:
            self.close()
        return Subscription(states=[INPUT_MODE], events=[RESET_EVENT], window_events=True)

    def handle(self, message: Message) -> Sequence[Message]:
        self._replies = []
        if isinstance(message, WindowEvents):
            for event in message.events:
                self._on_window_event(event)
        elif isinstance(message, Frame):
            self._on_frame(message)
        elif isinstance(message, Outcomes):
            self._live = not message.outcomes[0].refused
            # The user's own choice of a key comes before what the key does to the run.
            taken = self._rebinding.chosen_keys() if self._live else ()
            self._host_keys = {k: act for k, act in self._game.host_keys.items() if k not in taken}
            self._follow_world()
        return self._replies

    def due_ns(self) -> int | None:
        return self._due_ns

    def poll(self, now_ns: int) -> Sequence[Message]:
        self._pads = self._pads or _open_gamepads(self._pads_max)
        if self._pads is None:
            self._due_ns, self._wants_pads = None, False
            return ()
        self._replies = []
        for switch, level in self._pads.changes():
            self._on_pad(switch if self._seat is None else (0, switch[1]), level, now_ns)
        self._gate.repeat_pads(now_ns)
        self._due_ns = now_ns + (PAD_POLL_NS if self._pads.any_attached() else NO_PAD_POLL_NS)
        return self._replies

    def close(self) -> None:
        if self._pads is not None:
            self._pads.close()
        self._pads = self._due_ns = None

    @property
    def _pads_max(self) -> int:
        return self._game.players if self._seat is None else _SEATED_PADS_MAX

    def _bindings(self) -> list[Binding]:
        bindings = self._rebinding.bindings()
        return bindings if self._seat is None else seated_bindings(bindings, self._seat)

    def _sit_at(self, seat: int | None) -> None:
        self._seat = seat
        self._controls.let_go_of(lambda switch: switch[0] != KEYBOARD)
        self._controls.rebind(self._bindings())
        self._gate.rebind(self._bindings())
        if self._pads is not None:
            self._pads.restart(self._pads_max)

    def _wanted_mode(self) -> Mode:
        # In a pause the game hears nothing, and the key that ends the pause has to work.
        if not self._live or self._paused:
            return _NOTHING_ASKED
        if self._seat is None:
            return self._asked
        return Mode(typist=0 if self._asked.typist == self._seat != NOBODY else NOBODY)

    def _on_frame(self, frame: Frame) -> None:
        has_moved = frame.seat != self._seat
        if has_moved:
            self._sit_at(frame.seat)
        # A match's rollbacks leave this player's own orders standing.
        has_jumped = frame.timeline != self._timeline and not (
            frame.rolled_back and self._seat is not None
        )
        self._timeline = frame.timeline
        if has_jumped or has_moved:  # and the player's fingers did not
            self._submit(self._controls.held(), 0)
        if frame.changes and INPUT_MODE in frame.changes.states:
            self._asked = msgspec.convert(frame.changes.states[INPUT_MODE], Mode)
        if frame.changes and frame.changes.keyframe:
            self._announce()
        self._paused = frame.paused
        self._resets += frame.events
        if self._gate.follow(frame.grab):
            self._submit(self._controls.let_go_of(self._gate.holder), 0)
            if self._wants_pads and self._due_ns is None and self._gate.wants_pads:
                self._due_ns = 0
        self._follow_world()

    def _follow_world(self) -> None:
        if self._live is None:
            return
        resets, self._resets = self._resets, []
        if resets and self._live and self._seat is None:  # or another player could ask for it
            for event in resets:
                self._rebinding.reset(event)
            self._rebind(0)
        before, mode = self._mode, self._wanted_mode()
        if mode.control and not self._rebinding.can_capture(mode):
            mode = msgspec.structs.replace(mode, control="")
        self._mode = mode
        if mode.typist != NOBODY and before.typist == NOBODY:
            self._submit(self._controls.let_go(KEYBOARD), 0)
        if mode.control and mode != before:
            self._submit(self._controls.let_go(KEYBOARD, mode.player), 0)
            if self._wants_pads and self._due_ns is None and mode.device != "keys":
                self._due_ns = 0

    def _announce(self) -> None:
        bindings = self._rebinding.bindings() if self._rebinding.is_changed() else None
        self._replies.append(Submit([SetBindings(bindings)], ticket=1))

    def _rebind(self, at_ns: int) -> None:
        """Take up new bindings. Whatever is still bound as it was stays held."""
        self._submit(self._controls.rebind(self._bindings()), at_ns)
        self._gate.rebind(self._bindings())
        self._announce()

    def _capture(self, device: int, name: str, at_ns: int) -> None:
        if orders := self._rebinding.capture(self._mode, device, name):
            self._asked = self._mode = msgspec.structs.replace(self._mode, control="")
            self._rebind(at_ns)
            self._submit(orders, at_ns)

    def _on_window_event(self, event: WindowEvent) -> None:
        if self._mode.typist != NOBODY and not self._mode.control and is_typed(event):
            self._submit(self._entry.orders(event, self._mode.typist), event.at_ns)
            self._gate.passed(event)
            return
        self._entry.passed(event)
        if self._mode.control:
            self._gate.passed(event)
        elif self._gate.takes(event, self._host_keys):
            return
        if event.what == "blur":
            self._submit(self._controls.release_all(), event.at_ns)
            self._replies += [Command("end_rewind")] * ("rewind" in self._host_keys.values())
        elif event.what in ("down", "up"):
            self._on_key(event.key, event.what == "down", event.at_ns, event.place)
        elif event.what not in ("repeat", "text"):
            if self._game.pointer:
                self._submit(pointer_orders(event), event.at_ns)
            for key in self._notches.taps(event.wheel) if event.what == "wheel" else ():
                self._on_key(key, True, event.at_ns)
                self._on_key(key, False, event.at_ns)

    def _on_key(self, key: str, down: bool, at_ns: int, place: Place | None = None) -> None:
        if down and self._mode.control:
            self._capture(KEYBOARD, key, at_ns)
        elif key not in self._host_keys:
            orders = self._controls.move((KEYBOARD, key), float(down))
            if place and self._game.pointer:
                orders.insert(0, move_to(place, exact=bool(orders)))
            self._submit(orders, at_ns)
        elif down:
            self._replies.append(Command(self._host_keys[key]))
        elif self._host_keys[key] == "rewind":
            self._replies.append(Command("end_rewind"))

    def _on_pad(self, switch: Switch, level: float, at_ns: int) -> None:
        before, self._pad_levels[switch] = self._pad_levels.get(switch, 0.0), level
        captured = bool(self._mode.control) and switch[0] == self._mode.player
        is_taken = self._gate.takes_pad(switch, level, at_ns, heard=not captured)
        if is_taken and switch[1] not in PAD_STICKS:  # a stick steers again as soon as it may
            self._muted.add(switch)
        if captured:
            self._muted.add(switch)
            if abs(before) < PRESS_LEVEL <= abs(level):
                self._capture(switch[0], "-" * (level < 0) + switch[1], at_ns)
        if not level:
            self._muted.discard(switch)
        if switch not in self._muted and not is_taken:
            self._submit(self._controls.move(switch, level), at_ns)

    def _send_stroke(self, stroke: Stroke) -> None:
        self._replies.append(Submit([], strokes=[stroke]))

    def _submit(self, orders: list[AnyOrder], at_ns: int) -> None:
        """Orders of the same moment share one `Submit`."""
        last = self._replies[-1] if self._replies else None
        if isinstance(last, Submit) and last.at_ns == at_ns and not (last.ticket or last.strokes):
            last.orders += orders
        elif orders:
            self._replies.append(Submit(orders, at_ns=at_ns))


def _open_gamepads(players: int) -> "Gamepads | None":
    try:
        from tickwork.services.input.gamepads import Gamepads

        return Gamepads(players)
    except (ImportError, OSError) as error:
        print(f"Playing without gamepads: SDL did not start ({error}).", file=sys.stderr)
        return None
