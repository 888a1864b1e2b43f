"""Giving the user's events their places in the picture, whatever shows it."""

import time

from msgspec.structs import replace

from tickwork.messages.controls import POINTER_LOCK
from tickwork.messages.protocol import Frame, Message, WindowEvents
from tickwork.messages.window import COORDINATE_MAX, Place, WindowEvent
from tickwork.services.render.camera import Framing
from tickwork.services.render.viewport import Box

_EVENTS_PER_MESSAGE = 4096

# In the window's coordinates, which are not pixels on every desktop, and whether it is over it.
Cursor = tuple[float, float, bool]


class Placing:
    """A subclass records events and moves the cursor."""

    def __init__(self) -> None:
        # Whether the game wants to know where the cursor is.
        self.pointing = True
        # Each with the cursor, if it is to be placed.
        self._events: list[tuple[WindowEvent, Cursor | None]] = []
        self._cursor: Cursor | None = None
        self._placed_from: tuple[Cursor, Framing] | None = None
        self._place: Place | None = None

    def take(self, framing: Framing | None) -> list[Message]:
        """Called after each poll of the window. `framing` is that of the picture on show."""
        recorded, self._events = self._events, []
        events = [event for event, _ in recorded]
        if framing and self.pointing:
            for at, (event, cursor) in enumerate(recorded):
                if cursor:
                    self._place, self._placed_from = self._locate(cursor, framing), None
                    events[at] = replace(event, place=self._place)
            events += self._moves(framing)
        events += self._motion()
        messages: list[Message] = [
            WindowEvents(events[first : first + _EVENTS_PER_MESSAGE])
            for first in range(0, len(events), _EVENTS_PER_MESSAGE)
        ]
        return messages

    def _moves(self, framing: Framing) -> list[WindowEvent]:
        """The cursor has moved, or the world has moved under it."""
        cursor = self._shown_cursor()
        if cursor is None or self._placed_from == (cursor, framing):
            return []
        self._placed_from = cursor, framing
        before, self._place = self._place, self._locate(cursor, framing)
        return [WindowEvent("point", "", time.monotonic_ns(), self._place)] * (
            self._place != before
        )

    def _motion(self) -> list[WindowEvent]:
        """How far a locked pointer has moved, if that is not among the events."""
        return []

    def _shown_cursor(self) -> Cursor | None:
        raise NotImplementedError

    def _locate(self, cursor: Cursor, framing: Framing) -> Place:
        raise NotImplementedError


class LockWish:
    """Whether the world asks for the pointer to be locked, and nothing else needs it."""

    def __init__(self) -> None:
        self._is_asked = self.is_wanted = False

    def follow(self, frame: Frame) -> None:
        if frame.changes and POINTER_LOCK in frame.changes.states:
            self._is_asked = bool(frame.changes.states[POINTER_LOCK]["locked"])
        holds = frame.grab.holds if frame.grab else ()
        is_needed = frame.paused or any(hold.player == 0 for hold in holds)
        self.is_wanted = self._is_asked and not is_needed


def place_of(x: float, y: float, framing: Framing, over_window: bool = True) -> Place:
    """A pixel of the target, through the topmost shot that has it, or else the nearest."""
    shot = min(reversed(framing.shots), key=lambda shot: _outside(shot.box, x, y))
    view = framing.viewport
    in_world = (x - shot.origin[0]) / shot.scale, (y - shot.origin[1]) / shot.scale
    on_screen = (x - view.x) / view.scale, (y - view.y) / view.scale
    a, b, c, d = (min(max(each, -COORDINATE_MAX), COORDINATE_MAX) for each in in_world + on_screen)
    inside = over_window and not _outside((view.x, view.y, view.width, view.height), x, y)
    return Place(a, b, c, d, inside, max(shot.player, 0))


def _outside(box: Box, x: float, y: float) -> float:
    """By how many pixels."""
    left, top, width, height = box
    return max(left - x // 1, x // 1 - left - width + 1, top - y // 1, y // 1 - top - height + 1, 0)
