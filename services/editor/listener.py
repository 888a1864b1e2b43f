"""The window's events, shared between ImGui and the game."""

from typing import Any

import glfw
from imgui_bundle import imgui

from tickwork.messages.window import Place
from tickwork.services.render.camera import Framing
from tickwork.services.render.listener import Listener
from tickwork.services.render.placing import place_of

_RENAMED = {
    "left": "left_arrow", "right": "right_arrow", "up": "up_arrow", "down": "down_arrow",
    "left_control": "left_ctrl", "right_control": "right_ctrl", "kp_enter": "keypad_enter",
    **{str(digit): f"_{digit}" for digit in range(10)},
}  # fmt: skip
_NAMES = {code: name[4:].lower() for name, code in vars(glfw).items() if name.startswith("KEY_")}
_KEYS = {
    code: key
    for code, name in _NAMES.items()
    if (key := getattr(imgui.Key, _RENAMED.get(name, name), None)) is not None
}
_MODIFIERS = {
    imgui.Key.mod_ctrl: (glfw.KEY_LEFT_CONTROL, glfw.KEY_RIGHT_CONTROL),
    imgui.Key.mod_shift: (glfw.KEY_LEFT_SHIFT, glfw.KEY_RIGHT_SHIFT),
    imgui.Key.mod_alt: (glfw.KEY_LEFT_ALT, glfw.KEY_RIGHT_ALT),
    imgui.Key.mod_super: (glfw.KEY_LEFT_SUPER, glfw.KEY_RIGHT_SUPER),
}
# With Control, these work the play buttons, and so are never the game's.
_TRANSPORT = glfw.KEY_P, glfw.KEY_PERIOD
_BUTTONS_MAX = 5


class SharedListener(Listener):
    """ImGui hears everything. The game hears what is meant for it, and the end of that."""

    def __init__(self, handle: Any) -> None:
        super().__init__(handle)
        self.game_has_keys = self.game_has_pointer = False
        # Where the game's picture lies in the window, in pixels.
        self.corner = 0.0, 0.0
        self._down: set[int] = set()
        # Keys, and buttons as their complements.
        self._lent: set[int] = set()

    def share(self, keys: bool, pointer: bool) -> None:
        if self.game_has_keys and not keys:
            self._lent.clear()
            super()._on_focus(self._handle, False)
        self.game_has_keys, self.game_has_pointer = keys, pointer or self.lock.is_locked

    def _is_games(self, code: int, action: int, is_meant: bool) -> bool:
        if action == glfw.PRESS and is_meant:
            self._lent.add(code)
        is_lent = code in self._lent
        if action == glfw.RELEASE:
            self._lent.discard(code)
        return is_lent

    def _in_pixels(self, x: float, y: float) -> tuple[float, float]:
        width, height = glfw.get_window_size(self._handle)
        across, down = glfw.get_framebuffer_size(self._handle)
        return x * across / (width or 1), y * down / (height or 1)

    def _moves(self, framing: Framing) -> Any:
        return super()._moves(framing) if self.game_has_keys else []

    def _locate(self, cursor: tuple[float, float, bool], framing: Framing) -> Place:
        if self.lock.is_locked:
            width, height = framing.viewport.target
            return place_of(width / 2, height / 2, framing)
        x, y = self._in_pixels(*cursor[:2])
        is_over = cursor[2] and self.game_has_pointer
        return place_of(x - self.corner[0], y - self.corner[1], framing, is_over)

    def _on_key(self, window: Any, key: int, scancode: int, action: int, mods: int) -> None:
        (self._down.discard if action == glfw.RELEASE else self._down.add)(key)
        io, typed = imgui.get_io(), _as_typed(key, scancode)
        if action == glfw.RELEASE and any(key in keys for keys in _MODIFIERS.values()):
            _end_pass()  # or a chord's key that is still queued would lose its modifier
        for modifier, keys in _MODIFIERS.items():
            io.add_key_event(modifier, not self._down.isdisjoint(keys))
        if typed in _KEYS:
            io.add_key_event(_KEYS[typed], action != glfw.RELEASE)
        is_ours = typed in _TRANSPORT and bool(mods & (glfw.MOD_CONTROL | glfw.MOD_SUPER))
        if self._is_games(key, action, self.game_has_keys and not is_ours):
            super()._on_key(window, key, scancode, action, mods)

    def _on_character(self, window: Any, code_point: int) -> None:
        imgui.get_io().add_input_character(code_point)
        if self.game_has_keys:
            super()._on_character(window, code_point)

    def _on_button(self, window: Any, button: int, action: int, mods: int) -> None:
        if button < _BUTTONS_MAX and not (self.lock.is_locked and action == glfw.PRESS):
            # As a finger's, it waits a pass after a move. A tab must be hovered before a click.
            io = imgui.get_io()
            io.add_mouse_source_event(imgui.MouseSource.touch_screen)
            io.add_mouse_button_event(button, action == glfw.PRESS)
            io.add_mouse_source_event(imgui.MouseSource.mouse)
        if self._is_games(~(button + 1), action, self.game_has_pointer):
            super()._on_button(window, button, action, mods)

    def _on_cursor(self, window: Any, x: float, y: float) -> None:
        if not self.lock.is_locked:
            imgui.get_io().add_mouse_pos_event(*self._in_pixels(x, y))
        super()._on_cursor(window, x, y)

    def _on_enter(self, window: Any, entered: int) -> None:
        if entered:
            self._on_cursor(window, *glfw.get_cursor_pos(self._handle))
        elif not imgui.is_any_mouse_down():
            imgui.get_io().add_mouse_pos_event(-imgui.FLT_MAX, -imgui.FLT_MAX)
        super()._on_enter(window, entered)

    def _on_wheel(self, window: Any, left: float, up: float) -> None:
        imgui.get_io().add_mouse_wheel_event(left, up)
        if self.game_has_pointer:
            super()._on_wheel(window, left, up)

    def _on_focus(self, window: Any, focused: int) -> None:
        imgui.get_io().add_focus_event(bool(focused))
        super()._on_focus(window, focused)


def _end_pass() -> None:
    """ImGui leaves later events to its next pass once a key has changed twice."""
    for is_down in True, False:
        imgui.get_io().add_key_event(imgui.Key.f24, is_down)


def _as_typed(key: int, scancode: int) -> int:
    """Shortcuts go by the letter on a key, and not by its place."""
    name = (glfw.get_key_name(key, scancode) or "") if key < glfw.KEY_ESCAPE else ""
    return ord(name.upper()) if name.isascii() and name.isalpha() and len(name) == 1 else key
