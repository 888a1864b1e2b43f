"""`tickwork bench`."""

import argparse
import os
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module

import msgspec

from tickwork.messages.errors import ContentError, suggest
from tickwork.ops.bench.measure import LimitRow, MemoryRow, Row

AnyRow = Row | MemoryRow | LimitRow

# Each benchmark is the function of its name, in this module of the package.
_MODULES = {
    "iterate": "storage",
    "rows": "rows",
    "churn": "storage",
    "snapshot": "storage",
    "tick": "tick",
    "record": "record",
    "mixer": "mixer",
    "physics": "physics",
    "physics-scenes": "physics",
    "rays": "rays",
    "rollback": "physics",
    "script": "script",
    "script-rollback": "script",
    "chase": "chase",
    "sprites": "sprites",
    "sprites-gpu": "sprites",
    "meshes": "meshes",
    "compute": "compute",
    "compute-gpu": "compute_gpu",
    "rules": "melee",
    "rules-space": "rules_space",
    "labels": "labels",
    "map": "tilemap",
    "frames": "frames",
    "scatter": "scatter",
    "digging": "digging",
    "world-files": "world_files",
    "picking": "picking",
    "editor": "editor",
    "walking": "walking",
    "server": "server",
    "links": "links",
    "netplay-hosts": "netplay_hosts",
    "valley": "valley",
    "batch": "batches",
    "browser": "browser",
    "restart": "commands",
    "start": "commands",
    "memory": "memory",
    "growth": "memory",
    "endless": "endless",
    "scaling": "scaling.sweep",
}
# These take up to a quarter of an hour each, and the last needs root.
_ONLY_BY_NAME = {"growth", "endless", "scaling", "netplay-hosts"}


def run(flags: argparse.Namespace) -> int:
    names = flags.names or [name for name in _MODULES if name not in _ONLY_BY_NAME]
    os.environ.setdefault("TICKWORK_GUARD", "off")  # also for the runs that they start
    rows = []
    for benchmark in [_benchmark(name) for name in names]:
        for row in benchmark():
            print(_line(row), flush=True)
            rows.append(row)
    if flags.json:
        print(msgspec.json.encode(rows).decode())
    return 0


def _benchmark(name: str) -> Callable[[], Iterable[AnyRow]]:
    """`scaling-lua` stands for the cases of `scaling` whose names begin with `lua`."""
    if name.startswith("scaling-"):
        from tickwork.ops.bench.scaling.sweep import scaling

        return partial(scaling, name.removeprefix("scaling-"))
    if name not in _MODULES:
        raise ContentError(f"there is no benchmark {name!r}. {suggest(name, _MODULES)}")
    module = f"{__package__}.{_MODULES[name]}"
    return lambda: getattr(import_module(module), name.replace("-", "_"))()


def _line(row: AnyRow) -> str:
    verdict = "met" if row.met else "MISSED"
    if isinstance(row, MemoryRow):
        return f"{row.name:36}{row.ours_mb:10.1f} MB   limit {row.limit_mb:g} MB: {verdict}"
    floor = f"   floor {row.floor}: {verdict}" if row.floor else ""
    if isinstance(row, LimitRow):
        parts = ", ".join(f"{name} {figure:g}" for name, figure in (row.parts or {}).items())
        return f"{row.name:36}{row.ours_ms:10.5g} {row.unit}{floor}   {parts}".rstrip()
    line = (
        f"{row.name:36}{row.ours_ms:10.5g} {row.unit}   {row.peer:9}{row.peer_ms:9.4g} {row.unit}"
    )
    return f"{line}{row.speedup:9.3g}x{floor}"
