"""What the user does at a GLFW window, as messages."""

import time
from typing import Any

import glfw

from tickwork.messages.keys import KEYS, MOUSE_BUTTONS, WHEEL_KEYS
from tickwork.messages.window import TEXT_LENGTH_MAX, Place, WindowEvent
from tickwork.services.render.camera import Framing
from tickwork.services.render.placing import Cursor, Placing, place_of
from tickwork.services.render.pointer_lock import PointerLock

_BUTTONS = {
    glfw.MOUSE_BUTTON_LEFT: "mouse_left",
    glfw.MOUSE_BUTTON_RIGHT: "mouse_right",
    glfw.MOUSE_BUTTON_MIDDLE: "mouse_middle",
}
_KEYS = {getattr(glfw, f"KEY_{name.upper()}"): name for name in KEYS - MOUSE_BUTTONS - WHEEL_KEYS}
_ACTIONS: dict[int, Any] = {glfw.PRESS: "down", glfw.RELEASE: "up", glfw.REPEAT: "repeat"}


class Listener(Placing):
    def __init__(self, handle: Any) -> None:
        super().__init__()
        self._handle = handle
        self.lock = PointerLock(handle)
        glfw.set_key_callback(handle, self._on_key)
        glfw.set_char_callback(handle, self._on_character)
        glfw.set_mouse_button_callback(handle, self._on_button)
        glfw.set_cursor_pos_callback(handle, self._on_cursor)
        glfw.set_cursor_enter_callback(handle, self._on_enter)
        glfw.set_scroll_callback(handle, self._on_wheel)
        glfw.set_window_focus_callback(handle, self._on_focus)

    def _motion(self) -> list[WindowEvent]:
        return self.lock.take(time.monotonic_ns())

    def _shown_cursor(self) -> Cursor | None:
        """A locked pointer rests in the middle."""
        if not self.lock.is_locked:
            return self._cursor
        width, height = glfw.get_window_size(self._handle)
        return width / 2, height / 2, True

    def _locate(self, cursor: Cursor, framing: Framing) -> Place:
        (width, height), target = glfw.get_window_size(self._handle), framing.viewport.target
        x, y = cursor[0] * target[0] / (width or 1), cursor[1] * target[1] / (height or 1)
        return place_of(x, y, framing, over_window=cursor[2])

    def _on_key(self, _window: Any, key: int, scancode: int, action: int, mods: int) -> None:
        self._record(WindowEvent(_ACTIONS[action], _KEYS.get(key, ""), time.monotonic_ns()))
        if action != glfw.RELEASE and _is_paste(key, scancode, mods):
            library: Any = glfw  # its annotations have a window and a string here
            self._record_text((library.get_clipboard_string(None) or b"").decode(errors="replace"))

    def _on_character(self, _window: Any, code_point: int) -> None:
        if code_point <= 0x10FFFF and not 0xD800 <= code_point <= 0xDFFF:
            self._record_text(chr(code_point))

    def _on_button(self, _window: Any, button: int, action: int, _mods: int) -> None:
        event = WindowEvent(_ACTIONS[action], _BUTTONS.get(button, ""), time.monotonic_ns())
        self._record(event, self._shown_cursor())

    def _on_cursor(self, _window: Any, x: float, y: float) -> None:
        if self.lock.is_locked:
            self.lock.move_to(x, y)
        else:
            self._cursor = x, y, self._cursor is None or self._cursor[2]

    def _on_enter(self, _window: Any, entered: int) -> None:
        if not self.lock.is_locked:
            x, y = glfw.get_cursor_pos(self._handle)
            self._cursor = x, y, bool(entered)

    def _on_wheel(self, _window: Any, left: float, up: float) -> None:
        event = WindowEvent("wheel", "", time.monotonic_ns(), wheel=(0.0 - left, up))
        self._events.append((event, None))

    def _on_focus(self, _window: Any, focused: int) -> None:
        # GLFW calls this before it makes up a release for each key that is held.
        if not focused:
            event = WindowEvent("blur", "", time.monotonic_ns())
            self._events.append((event, None))
            self.lock.hear(event)

    def _record_text(self, text: str) -> None:
        self._record(WindowEvent("text", text[:TEXT_LENGTH_MAX], time.monotonic_ns()))

    def _record(self, event: WindowEvent, cursor: Cursor | None = None) -> None:
        if event.key:
            self._events.append((event, cursor))
            self.lock.hear(event)


def _is_paste(key: int, scancode: int, mods: int) -> bool:
    if key == glfw.KEY_INSERT:
        return bool(mods & glfw.MOD_SHIFT)
    # Control with Alt is AltGr, which types.
    if not mods & (glfw.MOD_CONTROL | glfw.MOD_SUPER) or mods & glfw.MOD_ALT:
        return False
    # V is where the layout has it or, on one with no Latin letters, in its US place.
    name = glfw.get_key_name(key, scancode) or ""
    return name == "v" or (key == glfw.KEY_V and not name.isascii())
