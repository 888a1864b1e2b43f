"""Each process's frame times, for the F3 overlay and `tickwork top`. Nothing is timed unasked."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from time import monotonic_ns
from weakref import finalize

from tickwork.hosts.supervision.plan import HISTORY_READINGS, MeterReport, MeterRow
from tickwork.hosts.switchboard.meter_panel import meter_panel
from tickwork.hosts.ticking.session import Session
from tickwork.hosts.tracing.systems import SystemTimes
from tickwork.launch.profile import KERNEL
from tickwork.messages.metering import Metered, Tally
from tickwork.messages.protocol import Measure, Timings

READING_NS = 250 * 10**6
# Timing goes on for this long after `tickwork top` last asked.
_LEASE_NS = 3 * 10**9
# Means and rates are over the last second.
_RECENT_READINGS = 4
_SYSTEMS_SHOWN = 5
_WAITING = "(waiting)"


class Meters:
    def __init__(self, session: Session) -> None:
        self._session, self._hub = session, session.hub
        self.shown = session.link.plan.meters_shown
        # When the next reading is taken, or None while nothing is timed.
        self.due_ns: int | None = None
        self._leased_until_ns = 0
        self.net: Callable[[], dict[str, float]] = dict
        if self.shown:
            self._start()

    def toggle(self) -> None:
        self.shown = not self.shown
        if self.shown:
            self._start()
        self._show()

    def lease(self) -> MeterReport:
        """The figures so far, for one who will ask again soon."""
        self._leased_until_ns = monotonic_ns() + _LEASE_NS
        self._start()
        return self._report()

    def time_tick(self, tick: Callable[[int | None], None], due_ns: int | None) -> None:
        with self.timing():
            tick(due_ns)

    @contextmanager
    def timing(self, was_tick: Callable[[], bool] = lambda: True) -> Iterator[None]:
        began_ns, waited_ns = monotonic_ns(), self._waited_ns()
        yield
        if self.due_ns is None or not was_tick():
            return
        spent_ns = monotonic_ns() - began_ns
        # An inline service may work during a wait, or go.
        waited_ns = min(max(self._waited_ns() - waited_ns, 0), spent_ns)
        self._tallies[KERNEL].add(spent_ns - waited_ns)
        self._tallies[_WAITING].add(waited_ns)

    def poll(self) -> None:
        if self.due_ns is None or (now_ns := monotonic_ns()) < self.due_ns:
            return
        if self.shown or now_ns < self._leased_until_ns:
            self.due_ns = now_ns + READING_NS
            self._read()
            self._show()
        else:
            self.due_ns = None
            self._stop_timing_systems()
        self._ask_services()

    def _start(self) -> None:
        if self.due_ns is None:
            self._tallies = {KERNEL: Tally(), _WAITING: Tally()}
            self._systems = SystemTimes(_RECENT_READINGS)
            self._stop_timing_systems = finalize(self, self._systems.close)
            self._readings: dict[str, deque[Timings]] = {}
            self.due_ns = monotonic_ns() + READING_NS
            self._ask_services()

    def _ask_services(self) -> None:
        for seat in list(self._hub.seats.values()):
            if seat.peer:
                seat.peer.timings = None
                seat.peer.send(Measure(on=self.due_ns is not None))

    def _waited_ns(self) -> int:
        inline = [peer.service for peer in self._hub.inline]
        inline_ns = sum(each.spent_ns for each in inline if isinstance(each, Metered))
        return self._session.lockstep.waited_ns + inline_ns

    def _read(self) -> None:
        """The services' readings are their answers to the last request."""
        latest: dict[str, Timings | None] = {name: t.take() for name, t in self._tallies.items()}
        self._systems.read(ticks.frames if (ticks := latest[KERNEL]) else 0)
        for name, seat in self._hub.seats.items():
            latest[name] = seat.peer.timings if seat.peer else None
        old, self._readings = self._readings, {}
        for name, timings in latest.items():
            self._readings[name] = old.get(name, deque(maxlen=HISTORY_READINGS))
            self._readings[name].append(timings or Timings())

    def _report(self) -> MeterReport:
        hub, world = self._hub, self._hub.simulation.world
        restarts = {KERNEL: hub.incarnation - 1, _WAITING: 0}
        restarts |= {name: seat.restarts for name, seat in hub.seats.items()}
        rows = [_row(name, self._readings.get(name, ()), count) for name, count in restarts.items()]
        systems = self._systems.costliest(_SYSTEMS_SHOWN)
        return MeterReport(world.tick, world.count(), rows, self.net(), systems)

    def _show(self) -> None:
        panel = partial(meter_panel, report=self._report()) if self.shown else None
        self._session.publisher.show(panel, "meters")


def _row(name: str, readings: Sequence[Timings], restarts: int) -> MeterRow:
    answers = [each for each in readings if each.span_ns]
    recent = [each for each in list(readings)[-_RECENT_READINGS:] if each.span_ns]
    frames = sum(each.frames for each in recent)
    history_ms = [each.worst_ns / 1e6 for each in readings]
    return MeterRow(
        name,
        mean_ms=sum(each.total_ns for each in recent) / frames / 1e6 if frames else None,
        worst_ms=max(history_ms) if any(each.frames for each in answers) else None,
        per_second=frames * 1e9 / sum(each.span_ns for each in recent) if recent else None,
        history_ms=history_ms,
        restarts=restarts,
        gauges=recent[-1].gauges if recent else {},
    )
