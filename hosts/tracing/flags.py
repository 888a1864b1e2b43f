"""The flags that ask for a trace and a pacing report."""

import argparse
from contextlib import AbstractContextManager, nullcontext


def add_trace_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--trace", metavar="FILE", help="write a trace for Perfetto, as .json or .json.gz")
    add("--pacing", action="store_true", help="end with a report on tick and picture times")


def traced_if_asked(
    flags: argparse.Namespace, name: str, results: dict[str, object]
) -> AbstractContextManager[str]:
    """Around a whole run. Gives the trace's whole path, and adds to `results` for --json."""
    if flags.trace is None and not flags.pacing:
        return nullcontext("")
    from tickwork.hosts.tracing.report import traced_run  # only its users pay

    return traced_run(flags, name, results)


def ticks_traced(path: str, name: str) -> AbstractContextManager[None]:
    """Around the work of a process that takes ticks."""
    if not path:
        return nullcontext()
    from tickwork.hosts.tracing.probes import tracing_ticks

    return tracing_ticks(path, name)
