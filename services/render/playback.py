"""Which two frames to show at a given time, and how far between them."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tickwork.messages.drawing import AnyShape
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.protocol import Changes, Frame

# The events that the picture depends on.
EVENTS: list[str] = []
TICK_NS = 1_000_000_000 // TICKS_PER_SECOND
# When full, the oldest is dropped unseen.
FRAMES_MAX = 8
# The most that the picture is held back to hide frames that come late.
JITTER_NS_MAX = 2 * TICK_NS

Columns = dict[str, np.ndarray]
Views = dict[str, Columns]


class Moment(NamedTuple):
    """One picture. Whatever is unchanged from an earlier one is the same object."""

    views: Views
    names: Sequence[str]
    drawing: Sequence[AnyShape]
    before: Views
    # How far back towards `before`, from 0 to 1, and how many ticks back that is.
    lag: float = 0.0
    ticks: int = 1
    # Only what is animated shows it, so `looks_like` leaves it out.
    tick: int = 0

    @property
    def exact_tick(self) -> float:
        return self.tick - self.lag * self.ticks

    def looks_like(self, other: "Moment") -> bool:
        return (
            self.views is other.views
            and self.names is other.names
            and self.drawing is other.drawing
            and self.before is other.before
            and self.lag == other.lag
        )


class _Arrival(NamedTuple):
    moment: Moment
    tick: int
    due_ns: int


class KernelClock:
    """How long after its `due_ns` a frame can be counted on, by our clock.

    That is the offset between two machines' clocks plus the delay of nearly every frame. The two
    cannot be told apart, and need not be.
    """

    def __init__(self) -> None:
        self._samples: deque[int] = deque(maxlen=2 * TICKS_PER_SECOND)
        self.offset_ns = 0

    def observe(self, due_ns: int, now_ns: int) -> None:
        self._samples.append(now_ns - due_ns)
        ranked = sorted(self._samples)
        wanted = min(ranked[len(ranked) * 95 // 100], ranked[0] + JITTER_NS_MAX)
        error = wanted - self.offset_ns
        if len(ranked) > 8 and abs(error) <= 2 * JITTER_NS_MAX:
            # A change of speed of 1% cannot be seen, where a jump could.
            error = max(-TICK_NS // 100, min(error, TICK_NS // 100))
        self.offset_ns += error


class Playback:
    """Plays frames one tick behind their arrival. One that comes early waits its turn."""

    def __init__(self, paced: bool) -> None:
        self._paced = paced
        self._clock = KernelClock()
        self._frames: deque[_Arrival] = deque(maxlen=FRAMES_MAX)
        self._history: tuple[int, int] | None = None
        views: Views = {}
        self.newest = Moment(views, (), (), views)

    def push(self, frame: Frame, now_ns: int) -> None:
        views, names, drawing = self.newest[:3]
        if frame.changes is not None:
            views, names = self._apply(frame.changes)
        if frame.drawing is not None and frame.drawing != drawing:
            drawing = frame.drawing
        self.newest = Moment(views, names, drawing, views, tick=frame.tick)
        if self._follows_on(frame):
            self._clock.observe(frame.due_ns, now_ns)
        elif self._repeats(frame):
            self._frames[-1] = self._frames[-1]._replace(moment=self.newest)
            return
        else:
            self._frames.clear()
        self._history = frame.incarnation, frame.timeline
        self._frames.append(_Arrival(self.newest, frame.tick, frame.due_ns))

    def at(self, now_ns: int) -> Moment:
        frames = self._frames
        playhead_ns = now_ns - self._clock.offset_ns - TICK_NS
        while len(frames) > 1 and frames[1].due_ns <= playhead_ns:
            frames.popleft()
        if len(frames) < 2:
            return self.newest
        old, new = frames[0], frames[1]
        if old.moment.views is new.moment.views:
            return new.moment
        ticks = new.tick - old.tick
        # Time for which the world was held is no part of the move.
        span_ns = min(new.due_ns - old.due_ns, ticks * TICK_NS)
        lag = min((new.due_ns - playhead_ns) / span_ns, 1.0)
        return new.moment._replace(before=old.moment.views, lag=lag, ticks=ticks)

    def _is_running_on(self, frame: Frame) -> bool:
        return (
            self._paced
            and not frame.paused
            and not (frame.changes and frame.changes.keyframe)
            and (frame.incarnation, frame.timeline) == self._history
        )

    def _follows_on(self, frame: Frame) -> bool:
        if not self._is_running_on(frame):
            return False
        return frame.tick > self._frames[-1].tick and frame.due_ns > self._frames[-1].due_ns

    def _repeats(self, frame: Frame) -> bool:
        """Whether it is the last tick again, as when only the drawing is new."""
        return self._is_running_on(frame) and frame.tick == self._frames[-1].tick

    def _apply(self, changes: Changes) -> tuple[Views, Sequence[str]]:
        """As `Mirror` does, but into copies, since earlier frames are still to be shown."""
        views, names = ({}, ()) if changes.keyframe else self.newest[:2]
        if changes.names:
            names = (*names[: changes.names_from], *changes.names)
        for name, columns in changes.views.items():
            old = views.get(name, {})
            # A column that was written is resent even if no value changed. Comparing is cheap.
            differing = {
                key: column
                for key, column in columns.items()
                if key not in old or not np.array_equal(column, old[key])
            }
            if differing:
                views = {**views, name: old | differing}
        return views, names
