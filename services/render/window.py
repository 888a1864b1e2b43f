"""A GLFW window: a surface to draw on, and the source of what the user does."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import glfw
import wgpu

from tickwork.messages.errors import ContentError
from tickwork.messages.game import GameInfo
from tickwork.messages.protocol import Command, Frame, Message, Viewing, WindowPlace
from tickwork.services.render.camera import Framing
from tickwork.services.render.gpu import Gpu, Texture
from tickwork.services.render.listener import Listener
from tickwork.services.render.monitors import Placer, first_place
from tickwork.services.render.submitting import await_software
from tickwork.services.render.viewport import expanded_size

# Events are stamped when they are polled, so this bounds the error of their times.
POLL_NS = 3_000_000
# Also how often a window that is seen is asked whether it still is: X11 has no callback for all.
HIDDEN_POLL_NS = 100_000_000
# How wgpu says that a covered window takes no picture: on macOS, and on Wayland.
_COVERED = ("Occluded", "Timeout")


class Window:
    def __init__(
        self, gpu: Gpu, game: GameInfo, vsync: bool, fullscreen: bool, place: WindowPlace | None
    ) -> None:
        """The `place` of an earlier window overrides `fullscreen`."""
        self._gpu = gpu
        self._handle = _create_window(game.name)
        self._placer = Placer(self._handle, place or first_place(game.size, fullscreen))
        self._listener = Listener(self._handle)
        self.attach(game, lambda: None, pauses=False)
        self._size: tuple[int, int] = glfw.get_framebuffer_size(self._handle)
        self._acquired_size = self._size
        self.damaged = self._has_changed = True
        self._is_put_away = self._is_covered = False
        self._looked_ns = 0
        self._context = wgpu.gpu.get_canvas_context({**_native(self._handle), "vsync": vsync})
        self._context.set_physical_size(*self._size)
        # An sRGB format would encode our colours a second time.
        preferred = self._context.get_preferred_format(gpu.adapter)
        self._context.configure(device=gpu.device, format=preferred.removesuffix("-srgb"))
        glfw.set_window_pos_callback(self._handle, self._on_move)
        glfw.set_window_maximize_callback(self._handle, self._on_move)
        glfw.set_window_refresh_callback(self._handle, self._on_damage)
        glfw.set_window_iconify_callback(self._handle, self._on_damage)
        glfw.set_window_content_scale_callback(self._handle, self._on_damage)
        glfw.set_framebuffer_size_callback(self._handle, self._on_damage)

    @property
    def refresh_hz(self) -> float:
        return self._placer.refresh_hz

    @property
    def size(self) -> tuple[int, int]:
        return self._size

    @property
    def hidden(self) -> bool:
        return self._is_put_away or self._is_covered

    def attach(self, game: GameInfo, beat: Callable[[], None], pauses: bool) -> None:
        """Serve a new connection, with the same window. With `pauses`, hiding it asks for one."""
        glfw.set_window_title(self._handle, game.name)
        self._listener.pointing = game.pointer
        self._listener.lock.forget_game()
        self._game, self._beat, self._pauses = game, beat, pauses
        self._told: tuple[object, ...] = ()
        self._polled_ns = 0

    def follow_pointer(self, frame: Frame) -> None:
        self._listener.pointing = frame.grab is not None or self._game.pointer
        self._listener.lock.follow(frame)

    def toggle_fullscreen(self) -> None:
        self._placer.toggle_fullscreen()
        self._on_damage()

    def copy(self, text: str) -> None:
        glfw.set_clipboard_string(self._handle, text)

    def events_due_ns(self) -> int:
        return self._polled_ns + (HIDDEN_POLL_NS if self.hidden else POLL_NS)

    def events(self, now_ns: int, framing: Framing | None) -> Sequence[Message]:
        self._polled_ns = now_ns
        glfw.poll_events()
        messages = self._listener.take(framing)
        if self._has_changed or now_ns - self._looked_ns >= HIDDEN_POLL_NS:
            self._look(now_ns)
        state = self._size, self.hidden, self._placer.place
        if state != self._told:
            self._told, size = state, expanded_size(self._game, self._size)
            pauses = self.hidden and self._pauses
            messages.append(Viewing(size, self.hidden, pauses, self._placer.place))
        if glfw.window_should_close(self._handle):
            glfw.set_window_should_close(self._handle, False)
            messages.append(Command("stop"))
        return messages

    def acquire(self) -> Texture | None:
        if self._is_put_away:
            return None
        self._context.set_physical_size(*self._size)
        try:
            texture = self._context.get_current_texture()
        except wgpu.DrawCancelled as cancelled:
            # Only trying again can tell that it has been uncovered.
            self._is_covered, self.damaged = str(cancelled).startswith(_COVERED), True
            return None
        self._is_covered, self._acquired_size = False, (texture.width, texture.height)
        return texture

    def present(self) -> None:
        await_software(self._gpu, self._beat)
        self._context.present()
        # A texture that was held back keeps its size through a resize.
        self.damaged |= self._acquired_size != self._size

    def close(self) -> None:
        # The surface must go while its window still exists.
        self._context.unconfigure()
        self._context._release()
        # GLFW itself stays. Mesa would take a new X connection for the old one, and abort.
        glfw.destroy_window(self._handle)

    def _look(self, now_ns: int) -> None:
        handle, size = self._handle, glfw.get_framebuffer_size(self._handle)
        self._is_put_away = bool(
            not all(size)
            or glfw.get_window_attrib(handle, glfw.ICONIFIED)
            or not glfw.get_window_attrib(handle, glfw.VISIBLE)
        )
        self.damaged |= self._is_put_away
        if not self._is_put_away:
            self._size = size
            if self._has_changed:
                self._placer.look()
            self._has_changed = False
        self._looked_ns = now_ns

    def _on_move(self, *_: Any) -> None:
        self._has_changed = True
        # On some platforms `poll_events` does not return until a move or a resize is over.
        self._beat()

    def _on_damage(self, *_: Any) -> None:
        self.damaged = True
        self._on_move()


def _create_window(title: str) -> Any:
    """It is not shown yet."""
    glfw.ERROR_REPORTING = "ignore"  # we check results, and it would warn on stderr
    if not glfw.init():
        raise _no_window("there is no display")
    glfw.window_hint(glfw.CLIENT_API, glfw.NO_API)
    glfw.window_hint(glfw.VISIBLE, False)
    # So that it keeps its apparent size on a monitor of another density.
    glfw.window_hint(glfw.SCALE_TO_MONITOR, True)
    # Only on Windows does a fullscreen window stay over the one that takes the focus.
    glfw.window_hint(glfw.AUTO_ICONIFY, sys.platform == "win32")
    handle = glfw.create_window(320, 240, title, None, None)
    if not handle:
        raise _no_window("the display refused it")
    return handle


def _no_window(cause: str) -> ContentError:
    return ContentError(
        f"render: a window cannot be opened, as {cause}. "
        "Run it on a desktop, or with --profile offscreen."
    )


def _native(handle: Any) -> dict[str, Any]:
    """The window as wgpu wants to be told of it."""
    library: Any = glfw  # its platform calls are not annotated
    if sys.platform == "win32":
        found = {"platform": "windows", "window": library.get_win32_window(handle)}
    elif sys.platform == "darwin":
        found = {"platform": "cocoa", "window": library.get_cocoa_window(handle)}
    elif glfw.get_platform() == glfw.PLATFORM_WAYLAND:
        window, display = library.get_wayland_window(handle), library.get_wayland_display()
        found = {"platform": "wayland", "window": window, "display": display}
    else:
        window, display = library.get_x11_window(handle), library.get_x11_display()
        found = {"platform": "x11", "window": window, "display": display}
    return {"method": "screen", **found}
