"""Where a window goes among the monitors: its first size, fullscreen, and the way back."""

from collections.abc import Sequence
from math import ceil
from typing import Any, NamedTuple

import glfw
from msgspec.structs import replace

from tickwork.messages.protocol import WindowPlace
from tickwork.services.render.viewport import Size

# The rest of the monitor is left for the title bar and the desktop.
_MONITOR_SHARE = 0.9


class Monitor(NamedTuple):
    """Its box is in the desktop's coordinates."""

    x: int
    y: int
    width: int
    height: int
    # As the system gives it: 0 if unknown.
    hertz: int
    handle: Any = None

    @property
    def refresh_hz(self) -> float:
        # Windows rounds 59.94 down. Too fast is held back by vsync, but too slow drops pictures.
        return float(self.hertz + 1 if self.hertz in (59, 119, 143, 239) else self.hertz or 60)

    def overlap(self, place: WindowPlace) -> int:
        across = min(self.x + self.width, place.x + place.width) - max(self.x, place.x)
        down = min(self.y + self.height, place.y + place.height) - max(self.y, place.y)
        return max(across, 0) * max(down, 0)


def monitors() -> list[Monitor]:
    """The primary one is first."""
    found = []
    for handle in glfw.get_monitors():
        (x, y), mode = glfw.get_monitor_pos(handle), glfw.get_video_mode(handle)
        found.append(Monitor(x, y, *mode.size, max(mode.refresh_rate, 0), handle))
    return found


def monitor_under(place: WindowPlace, among: Sequence[Monitor]) -> Monitor | None:
    """The one with most of the window, or else the first."""
    return max(among, key=lambda monitor: monitor.overlap(place), default=None)


def first_size(game: Size, monitor_px: Size, density: float = 1.0) -> Size:
    """The largest whole multiple of the game's size that fits, or else a fraction that does.

    It is a multiple in pixels, and is given in the desktop's units, of `density` pixels each.
    """
    room = _MONITOR_SHARE * min(monitor_px[0] / game[0], monitor_px[1] / game[1])
    scale = int(room) or room
    width, height = (ceil(max(1, round(side * scale)) / density) for side in game)
    return width, height


def first_place(game: Size, fullscreen: bool) -> WindowPlace:
    """In the middle of the primary monitor."""
    monitor = glfw.get_primary_monitor()
    x, y, width, height = glfw.get_monitor_workarea(monitor) if monitor else (0, 0, 0, 0)
    if not (width and height):
        return WindowPlace(0, 0, *game, fullscreen=fullscreen)
    # X11 and Windows measure in pixels. macOS has points, and Wayland has them for windows only.
    platform, density, area_px = glfw.get_platform(), 1.0, (width, height)
    if platform in (glfw.PLATFORM_COCOA, glfw.PLATFORM_WAYLAND):
        density = glfw.get_monitor_content_scale(monitor)[0] or 1.0
    if platform == glfw.PLATFORM_COCOA:
        area_px = round(width * density), round(height * density)
    size = first_size(game, area_px, density)
    left, top = x + (width - size[0]) // 2, y + (height - size[1]) // 2
    return WindowPlace(left, top, *size, fullscreen=fullscreen)


class Placer:
    """Shows a window at `place`, and keeps that up to date."""

    def __init__(self, handle: Any, place: WindowPlace) -> None:
        self._handle, self.place = handle, replace(place, fullscreen=False)
        self.refresh_hz = 60.0
        self._fullscreen_size: Size | None = None
        glfw.set_window_size(handle, place.width, place.height)
        if any(monitor.overlap(place) for monitor in monitors()):  # or it has been unplugged
            glfw.set_window_pos(handle, place.x, place.y)
        if place.maximized:
            glfw.maximize_window(handle)
        glfw.show_window(handle)
        if place.fullscreen:
            self.toggle_fullscreen()

    def toggle_fullscreen(self) -> None:
        """The monitor keeps its video mode."""
        place = self.place
        if place.fullscreen:
            box = place.x, place.y, place.width, place.height
            no_monitor: Any = None  # its annotation leaves that out
            glfw.set_window_monitor(self._handle, no_monitor, *box, glfw.DONT_CARE)
        elif monitor := monitor_under(place, monitors()):
            size = self._fullscreen_size = monitor.width, monitor.height
            hertz = monitor.hertz or glfw.DONT_CARE
            glfw.set_window_monitor(self._handle, monitor.handle, 0, 0, *size, hertz)
        self.place = replace(place, fullscreen=self._is_fullscreen())

    def look(self) -> None:
        """After the window may have moved, or changed its size."""
        size = glfw.get_window_size(self._handle)
        seen = WindowPlace(*glfw.get_window_pos(self._handle), *size)
        monitor = monitor_under(seen, monitors())
        self.refresh_hz = monitor.refresh_hz if monitor else 60.0
        if self._is_fullscreen():
            return
        if glfw.get_window_attrib(self._handle, glfw.MAXIMIZED):
            self.place = replace(self.place, maximized=True, fullscreen=False)
        elif size == self._fullscreen_size:  # the window manager has yet to shrink it
            self.place = replace(self.place, fullscreen=False)
        else:
            self.place = seen

    def _is_fullscreen(self) -> bool:
        """GLFW itself ends that when the monitor is unplugged."""
        return bool(glfw.get_window_monitor(self._handle))
