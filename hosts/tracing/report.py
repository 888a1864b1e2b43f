"""A run's trace from its flags to its end, and the pacing report in words."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from tickwork.hosts.tables import aligned, plain
from tickwork.hosts.tracing.file import TraceFile
from tickwork.hosts.tracing.pacing import Hitch, Pacing, pacing_of
from tickwork.hosts.tracing.tracer import tracing
from tickwork.messages.errors import ContentError
from tickwork.messages.protocol import TICK_MS

_PYTHON = "Spread its work over several ticks, or move it to columns or a compute kernel."
_DRAWING = "The renderer took too long. Draw less, or try a lower --quality."
# By the category of what took the time.
_REMEDIES = {
    "system": _PYTHON,
    "game": _PYTHON,
    "routine": _PYTHON,
    "draw": "Draw fewer shapes there, or make them entities, which are sent only as they change.",
    "lua": "Spread its work over several ticks, or move it to a Python system over columns.",
    "gc": "Python's collector stopped the world. Keep fewer objects: numbers belong in components.",
    "disk": "The world is slow to write down. Keep large data in components, not in states.",
    "wait": "The world waited for a service. Its own track in a --trace shows why.",
    "compute": "The world waited for a kernel's result. Ask for that result more ticks ahead.",
    "render": _DRAWING,
    "picture": _DRAWING,
    "service": "The service was busy or off the CPU. For the renderer, that is often the GPU.",
}


@contextmanager
def traced_run(flags: argparse.Namespace, name: str, results: dict[str, object]) -> Iterator[str]:
    with _trace_file(flags.trace) as file:
        try:
            with tracing(str(file.path), name):
                yield str(file.path)
        finally:
            file.finish()
        if flags.trace:
            results["trace"] = str(file.path)
        if flags.pacing:
            pacing = pacing_of(file.events())
            results["pacing"] = msgspec.to_builtins(pacing)
            print(pacing_text(pacing), file=sys.stderr if flags.json else sys.stdout, flush=True)


@contextmanager
def _trace_file(named: str | None) -> Iterator[TraceFile]:
    """A report alone needs a trace too."""
    with ExitStack() as held:
        if named is None:
            named = (
                f"{held.enter_context(TemporaryDirectory(prefix='tickwork-pacing-'))}/trace.json.gz"
            )
        path = Path(named).absolute()
        if path.is_dir() or not path.parent.is_dir():
            raise ContentError(f"--trace {named}: name a file in a folder that exists")
        file = TraceFile(path)
        file.begin()
        yield file


def pacing_text(pacing: Pacing) -> str:
    if pacing.tick_ms is None:
        return "Pacing: no tick ran."
    parts = [_spreads(pacing), _counts(pacing), _hitches(pacing), _systems(pacing), _advice(pacing)]
    return "\n\n".join(filter(None, parts))


def _spreads(pacing: Pacing) -> str:
    table = [["PACING (ms)", "COUNT", "P50", "P95", "P99", "MAX"]]
    for name, spread in (
        ("tick time", pacing.tick_ms),
        ("tick lateness", pacing.lateness_ms),
        ("picture interval", pacing.picture_interval_ms),
        ("input to picture", pacing.input_to_picture_ms),
    ):
        if spread:
            count, *figures = msgspec.structs.astuple(spread)
            table.append([name, str(count), *(f"{each:.2f}" for each in figures)])
    return aligned(table)


def _counts(pacing: Pacing) -> str:
    return (
        f"slow ticks {pacing.slow_ticks}, double ticks {pacing.double_ticks}, missed frames "
        f"{pacing.missed_frames}, audio underruns {pacing.audio_underruns}, restarts "
        f"{pacing.restarts}\ndiscarded ticks {pacing.discarded_ticks}, clamped "
        f"{pacing.clamped_ms:g} ms, excluded {pacing.excluded_ms:g} ms"
    )


def _hitches(pacing: Pacing) -> str:
    table = [["WORST HITCHES", "TICK", "MS", "MOSTLY IN"]]
    for hitch in pacing.hitches:
        cause = f"{plain(hitch.cause)} ({hitch.category}), {hitch.cause_ms:.1f} ms"
        table.append([plain(hitch.what), str(hitch.tick), f"{hitch.ms:.1f}", cause])
    return aligned(table) if pacing.hitches else ""


def _systems(pacing: Pacing) -> str:
    table = [["COSTLIEST", "KIND", "MS A TICK", "WORST MS", "ON TICK"]]
    for cost in pacing.systems:
        figures = f"{cost.ms_per_tick:.3f}", f"{cost.worst_ms:.2f}", str(cost.worst_tick)
        table.append([plain(cost.name), cost.category, *figures])
    return aligned(table) if pacing.systems else ""


def _remedy(hitch: Hitch) -> str:
    if hitch.tick <= 1:
        return "The first tick also loads and compiles. Later ticks do not pay for that."
    if hitch.is_stalled:
        return "The kernel was mostly off the CPU: the machine is busy, or that code sleeps."
    return _REMEDIES.get(hitch.category, "Look at that tick in a --trace.")


def _advice(pacing: Pacing) -> str:
    assert pacing.tick_ms
    lines: dict[str, str] = {}
    if pacing.tick_ms.p50 > TICK_MS and pacing.systems:
        name = plain(pacing.systems[0].name)
        lines[""] = f"Most ticks overrun their {TICK_MS:.1f} ms. Begin with {name}."
    for hitch in pacing.hitches:
        lines.setdefault(_remedy(hitch), f"{plain(hitch.cause)}: {_remedy(hitch)}")
    if pacing.audio_underruns:
        lines["audio"] = "The mixer fell behind. Play fewer sounds at once, or free a core."
    if not lines and (pacing.double_ticks or pacing.missed_frames):
        return "No one span is to blame for the late ticks or pictures. Is the machine or GPU busy?"
    return "\n".join(lines.values()) or "Nothing to fix: every tick kept within its time."
