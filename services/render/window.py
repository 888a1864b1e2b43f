"""A GLFW window: a surface to draw on, and the source of keys and mouse buttons."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import glfw
import wgpu

from tickwork.messages.errors import ContentError
from tickwork.messages.protocol import Command, Message
from tickwork.services.render.camera import Framing
from tickwork.services.render.gpu import Gpu, Texture
from tickwork.services.render.listener import Listener
from tickwork.services.render.viewport import Size

# Events are stamped when they are polled, so this bounds the error of their times.
POLL_NS = 3_000_000
# The rest of the monitor is left for the title bar and the desktop.
_MONITOR_SHARE = 0.9


class Window:
    def __init__(self, gpu: Gpu, title: str, game_size: Size, vsync: bool) -> None:
        self._handle = _create_window(title, game_size)
        self._polled_ns = 0
        self._beat: Callable[[], None] = lambda: None
        self.refresh_hz = _refresh_hz(self._handle)
        self.damaged = True
        self._context = wgpu.gpu.get_canvas_context({**_native(self._handle), "vsync": vsync})
        self._context.set_physical_size(*glfw.get_framebuffer_size(self._handle))
        # An sRGB format would encode our colours a second time.
        preferred = self._context.get_preferred_format(gpu.adapter)
        self._context.configure(device=gpu.device, format=preferred.removesuffix("-srgb"))
        self._listener = Listener(self._handle)
        glfw.set_window_pos_callback(self._handle, self._on_move)
        glfw.set_window_refresh_callback(self._handle, self._on_damage)
        glfw.set_window_iconify_callback(self._handle, self._on_damage)
        glfw.set_framebuffer_size_callback(self._handle, self._on_damage)

    def attach(self, title: str, beat: Callable[[], None]) -> None:
        """Serve a new connection, with the same window."""
        glfw.set_window_title(self._handle, title)
        self._beat = beat

    def events_due_ns(self) -> int:
        return self._polled_ns + POLL_NS

    def events(self, now_ns: int, framing: Framing | None) -> Sequence[Message]:
        self._polled_ns = now_ns
        glfw.poll_events()
        messages = self._listener.take(framing)
        if glfw.window_should_close(self._handle):
            glfw.set_window_should_close(self._handle, False)
            messages.append(Command("stop"))
        return messages

    def acquire(self) -> Texture | None:
        size = glfw.get_framebuffer_size(self._handle)
        if not all(size) or glfw.get_window_attrib(self._handle, glfw.ICONIFIED):
            return None
        self._context.set_physical_size(*size)
        try:
            return self._context.get_current_texture()
        except wgpu.DrawCancelled:
            return None

    def present(self) -> None:
        self._context.present()

    def close(self) -> None:
        # The surface must go while its window still exists.
        self._context.unconfigure()
        self._context._release()
        # GLFW itself stays. Mesa would take a new X connection for the old one, and abort.
        glfw.destroy_window(self._handle)

    def _on_move(self, _window: Any, _x: int, _y: int) -> None:
        self.refresh_hz = _refresh_hz(self._handle)
        self._beat()

    def _on_damage(self, *_: Any) -> None:
        self.damaged = True
        # On some platforms `poll_events` does not return until a resize is over.
        self._beat()


def first_size(game: Size, monitor: Size) -> Size:
    """The largest whole multiple of the game's size that fits, or else a fraction that does."""
    room = _MONITOR_SHARE * min(monitor[0] / game[0], monitor[1] / game[1])
    scale = int(room) or room
    return max(1, round(game[0] * scale)), max(1, round(game[1] * scale))


def _create_window(title: str, game_size: Size) -> Any:
    glfw.ERROR_REPORTING = "ignore"  # we check results, and it would warn on stderr
    if not glfw.init():
        raise _no_window("there is no display")
    monitor = glfw.get_primary_monitor()
    area = glfw.get_monitor_workarea(monitor)[2:] if monitor else (0, 0)
    glfw.window_hint(glfw.CLIENT_API, glfw.NO_API)
    size = first_size(game_size, area) if all(area) else game_size
    handle = glfw.create_window(*size, title, None, None)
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


def _refresh_hz(handle: Any) -> float:
    """That of the monitor under the window's centre, or of the primary one."""
    (left, top), (width, height) = glfw.get_window_pos(handle), glfw.get_window_size(handle)
    rates: list[int] = []
    for monitor in glfw.get_monitors():
        (x, y), mode = glfw.get_monitor_pos(monitor), glfw.get_video_mode(monitor)
        across, down = left + width // 2 - x, top + height // 2 - y
        is_under = 0 <= across < mode.size.width and 0 <= down < mode.size.height
        rates.insert(0 if is_under else len(rates), mode.refresh_rate)
    hertz = rates[0] if rates and rates[0] > 0 else 60
    # Windows rounds 59.94 down. Too fast is held back by vsync, but too slow drops pictures.
    return float(hertz + 1 if hertz in (59, 119, 143, 239) else hertz)
