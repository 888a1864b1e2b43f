"""Which two frames to show at a given time, and how far between them."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tickwork.messages.blobs import blobs_after
from tickwork.messages.drawing import AnyShape
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.grids import SentGrid, grids_after
from tickwork.messages.protocol import TICK_NS, Changes, Frame
from tickwork.messages.scatter import SentScatter, scatters_after
from tickwork.messages.scenes import LEVEL, Stack, stack_after
from tickwork.messages.viewing import TELEPORT_EVENT, teleported

# The events that the picture depends on.
EVENTS = [TELEPORT_EVENT]
# When full, the oldest is dropped unseen.
FRAMES_MAX = 8
# The most that the picture is held back to hide frames that come late.
JITTER_NS_MAX = 2 * TICK_NS
# How many frames' teleports are remembered, for whoever draws fewer pictures than there are frames.
_TELEPORTS_MAX = 64
# How many ticks the GPU's kernels make up for in one picture.
CATCH_UP_TICKS_MAX = 4
# The columns that a teleport sets at once.
_PLACES = "Pos.", "Transform."

Columns = dict[str, np.ndarray]
Views = dict[str, Columns]
Teleports = tuple[tuple[int, list[int]], ...]


class Drawn(NamedTuple):
    """What one frame asks of the GPU's kernels. `number` counts the frames."""

    number: int = 0
    tick: int = 0
    shapes: Sequence[AnyShape] = ()
    blobs: Mapping[int, bytes] = {}
    stack: Stack = Stack()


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
    # The tick and the ids of the latest teleports, oldest first.
    teleports: Teleports = ()
    # Goes up at each keyframe or change of timeline.
    era: int = 0
    # If a rollback began this era, the last tick that it shares with the one before.
    shared_tick: int | None = None
    stack: Stack = Stack()
    grids: Mapping[str, SentGrid] = {}
    # The latest frames of this era, ending with its own, as some may have had no picture.
    lately: tuple[Drawn, ...] = (Drawn(),)
    scatters: Mapping[int, SentScatter] = {}
    # In a match, whose picture it is.
    seat: int | None = None

    @property
    def exact_tick(self) -> float:
        return self.tick - self.lag * self.ticks

    def looks_like(self, other: "Moment") -> bool:
        return (
            self.views is other.views
            and self.names is other.names
            and self.drawing is other.drawing
            and self.before is other.before
            and self.stack is other.stack
            and self.grids is other.grids
            and self.scatters is other.scatters
            and (self.lag == other.lag or self.before is self.views)
        )

    def on_level(self, level: int) -> "Moment":
        """By the clock of the scene at that place on the stack, which stops while it is frozen."""
        own = self.stack.levels[min(level, len(self.stack.levels) - 1)]
        if own.frozen_at is None and not own.lost_ticks:
            return self
        return self._replace(
            tick=own.clock(self.tick),
            ticks=self.ticks if own.frozen_at is None else 0,
            teleports=tuple((own.clock(at), ids) for at, ids in self.teleports),
            shared_tick=self.shared_tick and own.clock(self.shared_tick),
        )

    def of_row(self, kind: str, row: int) -> "Moment":
        """By the clock of the scene that owns that row of a view."""
        levels = self.views[kind].get(LEVEL)
        return self if levels is None else self.on_level(int(levels[row]))

    def teleported_since(self, tick: int) -> list[int]:
        return [each for at, ids in self.teleports if at > tick for each in ids]


class _Arrival(NamedTuple):
    moment: Moment
    tick: int
    due_ns: int
    # The views that it is reached from.
    before: Views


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
        ids = [i for e in frame.events if e.name == TELEPORT_EVENT for i in teleported(e.data)]
        before, past = self.newest.views, self._past(frame, ids)
        stack = stack_after(frame.changes, self.newest.stack)
        grids, scatters = self.newest.grids, self.newest.scatters
        if (changes := frame.changes) is not None:
            grids = grids_after(changes.grids, {} if changes.keyframe else grids)
            scatters = scatters_after(changes.scatters, {} if changes.keyframe else scatters)
        lately = self._lately(frame, drawing, stack)
        self.newest = Moment(
            views, names, drawing, views, 0.0, 1, frame.tick, *past, stack, grids, lately, scatters
        )
        if frame.seat is not None:
            self.newest = self.newest._replace(seat=frame.seat)
        if self._follows_on(frame):
            self._clock.observe(frame.due_ns, now_ns)
        elif self._repeats(frame):
            last = self._frames[-1]
            before = _landed(last.before, views, ids)
            self._frames[-1] = last._replace(moment=self.newest, before=before)
            self._history = frame.incarnation, frame.timeline
            return
        else:
            self._frames.clear()
        self._history = frame.incarnation, frame.timeline
        self._frames.append(
            _Arrival(self.newest, frame.tick, frame.due_ns, _landed(before, views, ids))
        )

    def at(self, now_ns: int) -> Moment:
        frames = self._frames
        playhead_ns = now_ns - self._clock.offset_ns - TICK_NS
        while len(frames) > 1 and frames[1].due_ns <= playhead_ns:
            frames.popleft()
        if len(frames) < 2:
            return self.newest
        old, new = frames[0], frames[1]
        ticks = new.tick - old.tick
        # Time for which the world was held is no part of the move.
        span_ns = min(new.due_ns - old.due_ns, ticks * TICK_NS)
        lag = min((new.due_ns - playhead_ns) / span_ns, 1.0)
        return new.moment._replace(before=new.before, lag=lag, ticks=ticks)

    def _past(self, frame: Frame, ids: list[int]) -> tuple[Teleports, int, int | None]:
        """A moment's `teleports`, `era` and `shared_tick`."""
        last = self.newest
        teleports = ((frame.tick, ids),) if ids else ()
        if self._is_same_era(frame):
            return (last.teleports + teleports)[-_TELEPORTS_MAX:], last.era, last.shared_tick
        return teleports, last.era + 1, frame.began if frame.rolled_back else None

    def _lately(self, frame: Frame, shapes: Sequence[AnyShape], stack: Stack) -> tuple[Drawn, ...]:
        last = self.newest.lately[-1]
        blobs = last.blobs if shapes is last.shapes else blobs_after(shapes, last.blobs)
        earlier = self.newest.lately[1 - CATCH_UP_TICKS_MAX :] if self._is_same_era(frame) else ()
        return *earlier, Drawn(last.number + 1, frame.tick, shapes, blobs, stack)

    def _is_same_era(self, frame: Frame) -> bool:
        is_keyframe = frame.changes and frame.changes.keyframe
        return not is_keyframe and (frame.incarnation, frame.timeline) == self._history

    def _is_running_on(self, frame: Frame) -> bool:
        # A match corrects itself many a time a second, and must move evenly through that.
        is_corrected = frame.rolled_back and frame.seat is not None and bool(self._frames)
        return self._paced and not frame.paused and (is_corrected or self._is_same_era(frame))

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
                if key not in old or not _is_same(column, old[key])
            }
            if differing:
                views = {**views, name: old | differing}
        return views, names


def _is_same(new: np.ndarray, old: np.ndarray) -> bool:
    """Copying a short column's bytes takes a fraction of the time of one numpy call."""
    return new.tobytes() == old.tobytes() if new.nbytes < 4096 else np.array_equal(new, old)


def _landed(before: Views, views: Views, ids: list[int]) -> Views:
    """`before`, with those entities already where `views` has them."""
    if not ids or before is views:
        return before
    landed = dict(before)
    for name, old in before.items():
        view = views.get(name, old)
        places = [key for key in old if key.startswith(_PLACES)]
        if view is old or not places:
            continue
        rows, old_rows = (np.flatnonzero(np.isin(each["id"], ids)) for each in (view, old))
        _, found, old_found = np.intersect1d(
            view["id"][rows], old["id"][old_rows], assume_unique=True, return_indices=True
        )
        if len(found):
            landed[name] = old | {key: old[key].copy() for key in places}
            for key in places:
                landed[name][key][old_rows[old_found]] = view[key][rows[found]]
    return landed
