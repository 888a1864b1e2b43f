"""The pacing report's figures, worked out from a trace's events."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from itertools import pairwise
from math import inf
from typing import NamedTuple

from msgspec import Struct

from tickwork.hosts.tracing.file import Event
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.protocol import TICK_MS
from tickwork.messages.spans import COSTS

HITCHES_SHOWN, SYSTEMS_SHOWN = 5, 8
# Another process's span must take this long to be blamed for a wait.
_HEAVY_US = 2000
_CHILDREN_MAX = 65_536


class Spread(Struct):
    """In milliseconds."""

    count: int
    p50: float
    p95: float
    p99: float
    max: float


class Hitch(Struct):
    tick: int
    # The span that was too long, and the one inside it that had the most time of its own.
    what: str
    ms: float
    cause: str
    category: str
    cause_ms: float
    # Whether the kernel's thread was off the CPU for most of it, though it waited for no service.
    is_stalled: bool


class Cost(Struct):
    name: str
    category: str
    ms_per_tick: float
    worst_ms: float
    worst_tick: int


class Pacing(Struct):
    """A spread is None where the run had nothing of the kind."""

    tick_ms: Spread | None
    lateness_ms: Spread | None
    picture_interval_ms: Spread | None
    input_to_picture_ms: Spread | None
    slow_ticks: int
    missed_frames: int
    double_ticks: int
    discarded_ticks: int
    clamped_ms: float
    excluded_ms: float
    audio_underruns: int
    restarts: int
    hitches: list[Hitch]
    systems: list[Cost]


class _Timed(NamedTuple):
    event: Event
    cause: Event
    cause_us: float


def pacing_of(events: Iterable[Event]) -> Pacing:
    reading = _Reading()
    for event in events:
        if event.ph == "X" and event.cat != "phase":
            reading.add_span(event)
        elif event.ph == "i":
            reading.marks[event.cat].append(event)
        elif event.name == "process_name":
            reading.names[event.pid] = str((event.args or {}).get("name")).split()[0]
    return reading.pacing()


def _note(event: Event, name: str) -> float:
    value = (event.args or {}).get(name, 0)
    return 0 if isinstance(value, str) else value


def _end(event: Event) -> float:
    return event.ts + event.dur


def _spread(values_ms: Iterable[float]) -> Spread | None:
    if not (ordered := sorted(values_ms)):
        return None
    ranks = (-(-len(ordered) * percent // 100) for percent in (50, 95, 99, 100))
    return Spread(len(ordered), *(round(ordered[rank - 1], 3) for rank in ranks))


class _Reading:
    def __init__(self) -> None:
        self.marks: defaultdict[str, list[Event]] = defaultdict(list)
        self.names: dict[int, str] = {}
        self._ticks: list[Event] = []
        self._pictures: list[Event] = []
        # By thread, the spans that no span around them has yet claimed.
        self._loose: defaultdict[int, deque[_Timed]] = defaultdict(
            lambda: deque(maxlen=_CHILDREN_MAX)
        )
        self._long: list[_Timed] = []
        self._heavy: list[_Timed] = []
        self._own_us: defaultdict[tuple[str, str], float] = defaultdict(float)
        self._worst: dict[tuple[str, str], tuple[float, float]] = {}

    def add_span(self, event: Event) -> None:
        loose, own_us, cause, cause_us = self._loose[event.tid], event.dur, event, 0.0
        while loose and loose[-1].event.ts >= event.ts:
            child = loose.pop()
            own_us -= child.event.dur
            if child.cause_us > cause_us:
                cause, cause_us = child.cause, child.cause_us
        timed = _Timed(event, *((event, own_us) if own_us >= cause_us else (cause, cause_us)))
        loose.append(timed)
        if event.cat in COSTS:
            key = event.name, event.cat
            self._own_us[key] += own_us
            self._worst[key] = max(self._worst.get(key, (0.0, 0.0)), (own_us, event.ts))
        elif event.cat in ("tick", "picture"):
            (self._ticks if event.cat == "tick" else self._pictures).append(event)
        if own_us > _HEAVY_US:
            self._heavy.append(_Timed(event, event, own_us))
        # A picture may wait for the display through most of a frame.
        if event.dur > TICK_MS * (1000 if event.cat == "tick" else 2000):
            self._long.append(timed)

    def pacing(self) -> Pacing:
        ticks, clock = self._ticks, Counter[str]()
        for events in (ticks, self._pictures, *self.marks.values()):
            events.sort(key=lambda event: event.ts)
        for mark in self.marks["clock"]:
            clock.update({name: _note(mark, name) for name in mark.args or ()})
        intervals = self._intervals()
        return Pacing(
            _spread(tick.dur / 1e3 for tick in ticks),
            _spread(_note(tick, "late_ms") for tick in ticks if "late_ms" in (tick.args or ())),
            _spread(interval_ms for interval_ms, _ in intervals),
            _spread(self._input_delays()),
            slow_ticks=sum(tick.dur > TICK_MS * 1e3 for tick in ticks),
            missed_frames=sum(max(round(ms * hertz / 1e3) - 1, 0) for ms, hertz in intervals),
            double_ticks=sum(mark.name == "catch up" for mark in self.marks["clock"]),
            discarded_ticks=clock["discarded_ticks"],
            clamped_ms=round(clock["clamped_ms"], 1),
            excluded_ms=round(clock["excluded_ms"], 1),
            audio_underruns=len(self.marks["underrun"]),
            restarts=len(self.marks["restart"]),
            hitches=self._hitches(),
            systems=self._costs(),
        )

    def _intervals(self) -> list[tuple[float, float]]:
        """With the display's rate. A gap in which there was nothing to draw is no interval."""
        rests = [mark.ts for mark in self.marks["rest"]]
        begun_us = self._ticks[0].ts if self._ticks else 0.0
        return [
            ((_end(new) - _end(old)) / 1e3, _note(new, "rate_hz"))
            for tid in {picture.tid for picture in self._pictures}
            for old, new in pairwise(each for each in self._pictures if each.tid == tid)
            if old.ts > begun_us and bisect_left(rests, old.ts) == bisect_left(rests, new.ts)
        ]

    def _input_delays(self) -> Iterable[float]:
        """To the first picture of the input's tick, unless that tick changed nothing on screen."""
        shown = [*self._pictures, *(mark for mark in self.marks["rest"] if mark.args)]
        shown.sort(key=lambda event: event.ts)
        for given in self.marks["input"]:
            first = bisect_left(shown, given.ts, key=lambda event: event.ts)
            later = shown[first : first + 4 * TICKS_PER_SECOND]
            found = next((e for e in later if _note(e, "tick") >= _note(given, "tick")), None)
            if found and found.cat == "picture":
                yield (_end(found) - given.ts) / 1e3

    def _tick_at(self, at_us: float) -> int:
        index = bisect_right(self._ticks, at_us, key=lambda event: event.ts)
        return int(_note(self._ticks[index - 1], "tick")) if index else 0

    def _hitches(self) -> list[Hitch]:
        """The longest stretches that held up ticks or pictures, from the first tick to the last."""
        if not self._ticks:
            return []
        paced = {event.tid for event in (*self._ticks, *self._pictures)}
        begun_us, ended_us = self._ticks[0].ts, _end(self._ticks[-1])
        worst: list[_Timed] = []
        for timed in sorted(self._long, key=lambda each: -each.event.dur):
            event = timed.event
            is_part = any(
                other.tid == event.tid and other.ts <= event.ts < _end(other)
                for other, _, _ in worst
            )
            if event.tid in paced and begun_us <= event.ts < ended_us and not is_part:
                worst.append(timed)
            if len(worst) == HITCHES_SHOWN:
                break
        return [self._hitch(timed) for timed in worst]

    def _hitch(self, timed: _Timed) -> Hitch:
        event, cause, cause_us = timed
        if service := (cause.args or {}).get("service"):
            theirs = [
                each
                for each in self._heavy
                if self.names.get(each.event.pid) == service
                and cause.ts < _end(each.event) <= _end(cause)
                and each.cause_us > cause_us / 3
            ]
            _, cause, cause_us = max(theirs, key=lambda each: each.cause_us, default=timed)
        spent_ms, cause_ms = round(event.dur / 1e3, 2), round(cause_us / 1e3, 2)
        is_stalled = timed.cause.cat != "wait" and self._cpu_ms_of(event) < spent_ms / 2
        tick = self._tick_at(event.ts)
        return Hitch(tick, event.name, spent_ms, cause.name, cause.cat, cause_ms, is_stalled)

    def _cpu_ms_of(self, event: Event) -> float:
        """At most, since it is counted from the end of the tick before."""
        index = bisect_left(self._ticks, event.ts, key=lambda tick: tick.ts)
        if event.cat != "tick" or not index or self._ticks[index - 1].tid != event.tid:
            return inf
        return _note(event, "thread_cpu_ms") - _note(self._ticks[index - 1], "thread_cpu_ms")

    def _costs(self) -> list[Cost]:
        costs = []
        for key in sorted(self._own_us, key=lambda key: -self._own_us[key])[:SYSTEMS_SHOWN]:
            worst_us, at_us = self._worst[key]
            mean_ms = round(self._own_us[key] / max(len(self._ticks), 1) / 1e3, 4)
            costs.append(Cost(*key, mean_ms, round(worst_us / 1e3, 3), self._tick_at(at_us)))
        return costs
