"""Spans for the inside of a step: its phases, and each system by name."""

from collections import Counter, deque
from collections.abc import Callable, Mapping
from typing import Any, cast
from weakref import WeakKeyDictionary

from tickwork.hosts.authoring.scheduled import Scheduled
from tickwork.hosts.authoring.screen import Screen
from tickwork.kernel import world as world_module
from tickwork.kernel.rows import Rows
from tickwork.kernel.storage import Storage
from tickwork.kernel.systems import built_in
from tickwork.kernel.systems.routines import Routine
from tickwork.kernel.world import World
from tickwork.messages import spans
from tickwork.messages.spans import COSTS, Span

# So that a phase lies strictly around its systems, even in microseconds as floats.
_MARGIN_NS = 20

# The phases of the step that is under way.
_phases: dict[str, Span] = {}
_PHASE_OF: WeakKeyDictionary[Routine, str] = WeakKeyDictionary()


def probe_routines() -> None:
    spans.probe(Routine, "call", "", "routine", _name_routine)
    spans.probe(built_in, "run_step", "", "system", _name_built_in)


def probe_steps() -> None:
    probe_routines()
    spans.probe(World, "step", "step", "kernel", _end_step)
    spans.probe(world_module, "apply_orders", "orders", "kernel", _count_orders)
    spans.probe(Storage, "commit", "commit", "kernel")
    spans.probe(Rows, "recall", "write rows back", "kernel")
    spans.probe(World, "hash", "hash", "kernel")
    spans.probe(World, "snapshot", "snapshot", "kernel")
    spans.probe(World, "restore", "restore", "kernel")


def _name_routine(
    span: Span, _: object, routine: Routine, world: World, extras: Mapping[type, object] = {}
) -> None:
    span.name = routine.name
    if Screen in extras:
        span.category = "draw"
    elif world.is_stepping and routine in world._systems:
        # The engine's own are shown one by one, inside it.
        span.category = "kernel" if routine.name == "built_in_systems" else "system"
        name = _PHASE_OF.get(routine) or _PHASE_OF.setdefault(routine, _phase_of(routine, world))
        began_ns = span.began_ns - _MARGIN_NS
        phase = _phases.setdefault(name, Span(name, "phase", began_ns, 0, span.thread))
        phase.ended_ns = span.ended_ns + _MARGIN_NS


def _phase_of(routine: Routine, world: World) -> str:
    """By its function, since a scene's systems are copies. A predicting client has a stand-in."""
    for name, systems in cast(Scheduled, world.blueprint).phases.items():
        if any(each.function is routine.function for each in systems):
            return name
    return "commit"


def built_in_name(step: Callable[[World], None]) -> str:
    package = step.__module__.removeprefix("tickwork.kernel.systems.").partition(".")[0]
    return package if step.__name__ == "step" else step.__name__


def _name_built_in(span: Span, _: None, step: Callable[[World], None], world: World) -> None:
    span.name = built_in_name(step)


def _end_step(span: Span, _: object, world: World, *rest: Any, **options: Any) -> None:
    span.notes = {"tick": world.tick}
    for phase in _phases.values():
        if phase.began_ns > span.began_ns:  # or it is left from a time when only `top` listened
            spans.emit(phase)
    _phases.clear()


def _count_orders(
    span: Span, _: object, world: World, given: tuple[object, ...], *rest: Any
) -> None:
    span.notes = {"orders": len(given)}


class SystemTimes:
    """What each system has cost over the last few readings, for `top`."""

    def __init__(self, readings: int) -> None:
        self._spent_ns: Counter[str] = Counter()
        self._readings: deque[tuple[int, Counter[str]]] = deque(maxlen=readings)
        probe_routines()
        spans.listeners.append(self._add)

    def read(self, ticks: int) -> None:
        self._readings.append((ticks, self._spent_ns))
        self._spent_ns = Counter()

    def costliest(self, count: int) -> dict[str, float]:
        """Milliseconds a tick."""
        ticks = sum(ticks for ticks, _ in self._readings)
        totals = sum((spent_ns for _, spent_ns in self._readings), Counter[str]())
        return {name: ns / ticks / 1e6 for name, ns in totals.most_common(count) if ticks}

    def close(self) -> None:
        spans.listeners.remove(self._add)

    def _add(self, span: Span) -> None:
        if span.category in COSTS:
            self._spent_ns[span.name] += span.ended_ns - span.began_ns
