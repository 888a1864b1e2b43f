"""What the user does at the page, as window events."""

import re

from tickwork.messages.controls import TOUCHES_MAX
from tickwork.messages.keys import KEYS, MOUSE_BUTTONS, WHEEL_KEYS
from tickwork.messages.menus import Grab
from tickwork.messages.window import Place, WindowEvent
from tickwork.services.render.camera import Framing
from tickwork.services.render.placing import Cursor, Placing, place_of
from tickwork.services.render.web import wire

_BUTTONS = {0: "mouse_left", 1: "mouse_middle", 2: "mouse_right"}
_KEYBOARD = KEYS - MOUSE_BUTTONS - WHEEL_KEYS
_RENAMED = {"Quote": "apostrophe", "Backquote": "grave_accent"}


def key_named(code: str) -> str:
    """Our name for a `KeyboardEvent.code`, or nothing. Both go by a US keyboard's places."""
    name = re.sub(r"^(Key|Digit|Arrow)", "", _RENAMED.get(code, code))
    name = re.sub(r"^(.+)(Left|Right)$", r"\2\1", name.replace("Meta", "Super"))
    name = re.sub(r"(?<=[a-z])(?=[A-Z0-9])", "_", name.replace("Numpad", "Kp")).lower()
    return name if name in _KEYBOARD else ""


class Hands(Placing):
    """Its cursors are in fractions of the page, which stay right through a resize."""

    def __init__(self) -> None:
        super().__init__()
        self.grab: Grab | None = None
        self._is_locked = False
        self._fingers: set[int] = set()
        # The one that works the mouse too.
        self._first_finger: int | None = None

    def hear(self, said: wire.Said, at_ns: int, framing: Framing | None) -> None:
        match said:
            case wire.Key(what, code) if key := key_named(code[:32]):
                self._events.append((WindowEvent(what, key, at_ns), None))
            case wire.Text(text) if text:
                self._events.append((WindowEvent("text", text, at_ns), None))
            case wire.Point(x, y, over):
                self._cursor = x, y, over
            case wire.Button(what, button) if key := _BUTTONS.get(button, ""):
                self._events.append((WindowEvent(what, key, at_ns), self._shown_cursor()))
            case wire.Shift(what, x, y):
                self._events.append((WindowEvent(what, "", at_ns, wheel=(x, y)), None))
            case wire.Finger() if framing:
                self._touch(said, at_ns, framing)
            case wire.Locked(locked):
                self._is_locked = locked
            case wire.Blur():
                self._fingers.clear()
                self._first_finger, self._is_locked = None, False
                self._events.append((WindowEvent("blur", "", at_ns), None))

    def _touch(self, said: wire.Finger, at_ns: int, framing: Framing) -> None:
        cursor, lands = (said.x, said.y, True), said.finger not in self._fingers
        if lands and (said.what == "lift" or len(self._fingers) == TOUCHES_MAX):
            return
        place = self._locate(cursor, framing)
        if lands and not self._fingers and not self._is_for_menus(place):
            self._first_finger = said.finger
            self._events.append((WindowEvent("down", "mouse_left", at_ns), cursor))
        self._events.append((WindowEvent(said.what, "", at_ns, place, finger=said.finger), None))
        (self._fingers.add if said.what == "touch" else self._fingers.remove)(said.finger)
        if said.finger == self._first_finger:
            self._cursor = cursor
            if said.what == "lift":
                self._first_finger = None
                self._events.append((WindowEvent("up", "mouse_left", at_ns), cursor))

    def _is_for_menus(self, place: Place) -> bool:
        """They take a finger as a click already, and would be clicked twice."""
        grab, x, y = self.grab or Grab(), place.screen_x, place.screen_y
        is_over = grab.covers(x, y)
        return is_over or "mouse_left" in grab.keys or any(hold.player == 0 for hold in grab.holds)

    def _shown_cursor(self) -> Cursor | None:
        return (0.5, 0.5, True) if self._is_locked else self._cursor

    def _locate(self, cursor: Cursor, framing: Framing) -> Place:
        width, height = framing.viewport.target
        return place_of(cursor[0] * width, cursor[1] * height, framing, over_window=cursor[2])
