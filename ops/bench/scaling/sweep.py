"""Finding the cases, and timing each at three sizes."""

import os
import pkgutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from importlib import import_module
from statistics import median
from time import process_time

from tickwork.messages.errors import ContentError, suggest
from tickwork.ops.bench.measure import LimitRow

Work = Callable[[], object]
Preparing = Callable[[int], Iterator[Work]]

# Ten times the work may cost about this many times the time.
_GROWTH_MAX = 12
_FACTORS = (1, 10, 100)
_ROUNDS, _ROUND_S, _PATIENCE_S = 5, 0.02, 1.0


@dataclass(frozen=True)
class Case:
    name: str
    size: int
    prepared: Callable[[int], AbstractContextManager[Work]]


def case(size: int) -> Callable[[Preparing], Case]:
    """Decorates a generator that sets up for a size, yields the work, and may then check it."""

    def made(prepare: Preparing) -> Case:
        name = f"{prepare.__module__.rpartition('.')[2]}-{prepare.__name__}"
        return Case(name.replace("_", "-"), size, contextmanager(prepare))

    return made


def cases(beginning: str = "") -> Iterator[Case]:
    """Those of this package whose names begin so. A name begins with its module's."""
    package = import_module(__package__)
    for module in pkgutil.iter_modules(package.__path__):
        name = module.name.replace("_", "-")
        if name.startswith(beginning) or beginning.startswith(name):
            found = [*vars(import_module(f"{__package__}.{module.name}")).values()]
            yield from (c for c in found if isinstance(c, Case) and c.name.startswith(beginning))


def scaling(beginning: str = "") -> Iterator[LimitRow]:
    """The figure is the worse of the two steps. Its parts are milliseconds, by size."""
    if not (chosen := list(cases(beginning))):
        remedy = suggest(beginning, [each.name for each in cases()])
        raise ContentError(f"no case of `scaling` begins with {beginning!r}. {remedy}")
    for each in chosen:
        times_ms = {}
        for factor in _FACTORS:
            with each.prepared(each.size * factor) as work:
                times_ms[f"{each.size * factor}:"] = float(f"{_cpu_ms(work):.3g}")
        small, middle, large = times_ms.values()
        growth = round(max(middle / small, large / middle), 1)
        yield LimitRow.of(each.name, growth, _GROWTH_MAX, "x", times_ms)


def _cpu_ms(work: Work) -> float:
    """The first call is left out, since it may compile or fill a cache."""
    first_s = _cpu_s(work, 1)
    calls = max(round(_ROUND_S / max(_cpu_s(work, 1), 1e-6)), 1) if first_s < _PATIENCE_S else 1
    rounds = [_cpu_s(work, calls)]
    while len(rounds) < _ROUNDS and sum(rounds) * calls < _PATIENCE_S:
        rounds.append(_cpu_s(work, calls))
    return median(rounds) * 1000


def _cpu_s(work: Work, calls: int) -> float:
    started = _spent_s()
    for _ in range(calls):
        work()
    return (_spent_s() - started) / calls


def _spent_s() -> float:
    """With the commands that have ended."""
    times = os.times()
    return process_time() + times.children_user + times.children_system
