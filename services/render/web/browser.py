"""A browser's tab as the place where pictures go, and the source of what the user does."""

import sys
from collections.abc import Sequence

from msgspec.structs import replace

from tickwork.messages.controls import INPUT_MODE, NOBODY
from tickwork.messages.game import TICKS_PER_SECOND, GameInfo
from tickwork.messages.protocol import Frame, Message, Viewing, WindowPlace
from tickwork.messages.streaming import run_folder, sound_address
from tickwork.services.render.camera import Framing
from tickwork.services.render.gpu import Gpu, Texture
from tickwork.services.render.placing import LockWish
from tickwork.services.render.target import Offscreen
from tickwork.services.render.viewport import Size, expanded_size
from tickwork.services.render.web import wire
from tickwork.services.render.web.door import is_loopback, open_door
from tickwork.services.render.web.hands import Hands
from tickwork.services.render.web.server import Server
from tickwork.services.render.web.tab import Tab

# A larger page is drawn at this many, and stretched.
PIXELS_MAX = 3840 * 2160
SIDE_MAX = 8192
# The server's thread wakes us for what the user does, so this is only a fallback.
_IDLE_POLL_NS = 50_000_000
_DRAWING_POLL_NS = 1_000_000


class Browser:
    refresh_hz = float(TICKS_PER_SECOND)

    def __init__(self, gpu: Gpu, game: GameInfo, host: str, port: int, fullscreen: bool) -> None:
        door, listening = open_door(run_folder("render"), host, port)
        if listening:
            print(f"Play at {door.url}", file=sys.stderr, flush=True)
            if not is_loopback(listening):
                print("Other machines can reach it, and it is not encrypted.", file=sys.stderr)
        self._server = Server(door, listening, sound_address("render"))
        self.wakes = self._server.wakes
        self._gpu, self._canvas = gpu, Offscreen(gpu, game.size)
        self.size: Size = game.size
        self.damaged = self.hidden = True
        self._tab: Tab | None = None
        self._hands = Hands()
        self._fullscreen = fullscreen
        # Whether the canvas has a picture that is to be read once the GPU has finished it.
        self._is_presented = False

    def attach(self, game: GameInfo, pauses: bool) -> None:
        """Serve a new connection, with the same tab. With `pauses`, hiding it asks for one."""
        self._game, self._pauses = game, pauses
        self._hands.pointing, self._hands.grab = game.pointer, None
        self._lock, self._takes_text = LockWish(), False
        self._told: Viewing | None = None
        self._wishes: wire.Wishes | None = None
        self._polled_ns = 0

    def follow_pointer(self, frame: Frame) -> None:
        self._hands.pointing = frame.grab is not None or self._game.pointer
        self._hands.grab = frame.grab
        self._lock.follow(frame)
        if frame.changes and INPUT_MODE in frame.changes.states:
            self._takes_text = frame.changes.states[INPUT_MODE]["typist"] != NOBODY
        self._tell_wishes()

    def toggle_fullscreen(self) -> None:
        self._fullscreen = not self._fullscreen
        self._tell_wishes()

    def copy(self, text: str) -> None:
        if self._tab:
            self._tab.tell(wire.Copy(text))

    def events_due_ns(self) -> int:
        return self._polled_ns + (_DRAWING_POLL_NS if self._is_presented else _IDLE_POLL_NS)

    def events(self, now_ns: int, framing: Framing | None) -> Sequence[Message]:
        self._polled_ns = now_ns
        self._server.check()
        self._send_if_drawn()
        if (tab := self._server.tab) is not self._tab:
            self._change_to(tab, now_ns)
        if tab:
            for _ in range(len(tab.unread)):
                self._hear(*tab.unread.popleft(), framing)
        messages, pauses = self._hands.take(framing), self.hidden and self._pauses
        place = WindowPlace(0, 0, *self.size, fullscreen=self._fullscreen)
        viewing = Viewing(expanded_size(self._game, self.size), self.hidden, pauses, place)
        if viewing != self._told:
            self._told = viewing
            messages.append(replace(viewing))  # sending stamps it
        return messages

    def acquire(self) -> Texture | None:
        self._send_if_drawn()
        if self.hidden or self._is_presented or not (self._tab and self._tab.has_room):
            return None
        if self._canvas.size != self.size:
            self._canvas.close()
            self._canvas = Offscreen(self._gpu, self.size)
        return self._canvas.texture

    def present(self) -> None:
        self._is_presented = True

    def close(self) -> None:
        self._server.close()
        self._canvas.close()

    def _hear(self, said: wire.Said, at_ns: int, framing: Framing | None) -> None:
        if isinstance(said, wire.Shape):
            self.size, self.hidden, self.damaged = _drawn_size(said), said.hidden, True
        elif isinstance(said, wire.Filled):
            self._fullscreen = said.fullscreen
            self._tell_wishes()
        else:
            self._hands.hear(said, at_ns, framing)

    def _send_if_drawn(self) -> None:
        if self._is_presented and not self._gpu.is_busy():
            self._is_presented = False
            if self._tab:
                self._tab.show(self._canvas.read_rgba())

    def _change_to(self, tab: Tab | None, now_ns: int) -> None:
        """A new one counts as hidden until it has given its shape."""
        if self._tab:
            self._hands.hear(wire.Blur(), now_ns, None)
        self._tab, self._wishes, self.hidden = tab, None, True
        self._tell_wishes()

    def _tell_wishes(self) -> None:
        holds = self._hands.grab.holds if self._hands.grab else ()
        typing = self._takes_text or any(hold.types for hold in holds)
        wishes = wire.Wishes(self._game.name, self._lock.is_wanted, typing, self._fullscreen)
        if self._tab and wishes != self._wishes:
            self._wishes = wishes
            self._tab.tell(wishes)


def _drawn_size(shape: wire.Shape) -> Size:
    sides = shape.width, shape.height
    scale = min(1, (PIXELS_MAX / (sides[0] * sides[1])) ** 0.5, SIDE_MAX / max(sides))
    width, height = (max(int(side * scale), 1) for side in sides)
    return width, height
