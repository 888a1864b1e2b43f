"""Holding the pointer in a window, for a game that looks around with the mouse."""

from typing import Any

import glfw

from tickwork.messages.protocol import Frame
from tickwork.messages.window import COORDINATE_MAX, WindowEvent
from tickwork.services.render.placing import LockWish


class PointerLock:
    """The user always has the last word: Escape frees it, whatever has become of the game."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle
        self.is_locked = False
        self._wish = LockWish()
        # Whether the user has turned to the game since they last left it.
        self._is_engaged = False
        self._last: tuple[float, float] | None = None
        self._moved = 0.0, 0.0

    def follow(self, frame: Frame) -> None:
        self._wish.follow(frame)
        self._settle()

    def forget_game(self) -> None:
        self._wish = LockWish()
        self._settle()

    def hear(self, event: WindowEvent) -> None:
        # A click counts once it is over, so that it ends where it began.
        turns_to_game = "up" if event.key.startswith("mouse_") else "down"
        if event.what == "blur":
            self._is_engaged = False
        # GLFW makes up a release for each button that is held at a blur.
        elif event.what == turns_to_game and self._has_focus():
            self._is_engaged = not (self.is_locked and event.key == "escape")
        self._settle()

    def move_to(self, x: float, y: float) -> None:
        if self._last:
            self._moved = self._moved[0] + x - self._last[0], self._moved[1] + y - self._last[1]
        self._last = x, y

    def take(self, at_ns: int) -> list[WindowEvent]:
        """All the movement since the last call, as one event."""
        (x, y), self._moved = self._moved, (0.0, 0.0)
        is_news = 0 < abs(x) + abs(y) <= COORDINATE_MAX
        return [WindowEvent("move", "", at_ns, wheel=(x, y))] if is_news else []

    def _has_focus(self) -> bool:
        return bool(glfw.get_window_attrib(self._handle, glfw.FOCUSED))

    def _settle(self) -> None:
        wanted = self._wish.is_wanted and self._is_engaged
        if wanted == self.is_locked:
            return
        self.is_locked, self._last = wanted, None
        mode = glfw.CURSOR_DISABLED if wanted else glfw.CURSOR_NORMAL
        glfw.set_input_mode(self._handle, glfw.CURSOR, mode)
        if wanted:
            self._last = glfw.get_cursor_pos(self._handle)
        if glfw.raw_mouse_motion_supported():  # without the desktop's acceleration
            glfw.set_input_mode(self._handle, glfw.RAW_MOUSE_MOTION, wanted)
