"""What the user does at a GLFW window, as messages."""

import time
from typing import Any

import glfw

from tickwork.messages.keys import KEYS
from tickwork.messages.protocol import Message, WindowEvents
from tickwork.messages.window import WindowEvent
from tickwork.services.render.camera import Framing

_EVENTS_PER_MESSAGE = 4096
_BUTTONS = {
    glfw.MOUSE_BUTTON_LEFT: "mouse_left",
    glfw.MOUSE_BUTTON_RIGHT: "mouse_right",
    glfw.MOUSE_BUTTON_MIDDLE: "mouse_middle",
}
_KEYS = {getattr(glfw, f"KEY_{name.upper()}"): name for name in KEYS - set(_BUTTONS.values())}


class Listener:
    def __init__(self, handle: Any) -> None:
        self._handle = handle
        self._events: list[WindowEvent] = []
        glfw.set_key_callback(self._handle, self._on_key)
        glfw.set_mouse_button_callback(self._handle, self._on_button)
        glfw.set_window_focus_callback(self._handle, self._on_focus)

    def take(self, framing: Framing | None) -> list[Message]:
        """Called after each poll of the window. `framing` is that of the picture on show."""
        events, self._events = self._events, []
        messages: list[Message] = [
            WindowEvents(events[first : first + _EVENTS_PER_MESSAGE])
            for first in range(0, len(events), _EVENTS_PER_MESSAGE)
        ]
        return messages

    def _on_key(self, _window: Any, key: int, _scancode: int, action: int, _mods: int) -> None:
        self._record(_KEYS.get(key), action)

    def _on_button(self, _window: Any, button: int, action: int, _mods: int) -> None:
        self._record(_BUTTONS.get(button), action)

    def _record(self, name: str | None, action: int) -> None:
        if name and action != glfw.REPEAT:
            now_ns = time.monotonic_ns()
            self._events.append(WindowEvent("down" if action == glfw.PRESS else "up", name, now_ns))

    def _on_focus(self, _window: Any, focused: int) -> None:
        # GLFW calls this before it makes up a release for each key that is held.
        if not focused:
            self._events.append(WindowEvent("blur", "", time.monotonic_ns()))
