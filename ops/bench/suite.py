"""`tickwork bench`."""

import argparse
import os
from importlib import import_module

import msgspec

from tickwork.messages.errors import ContentError, suggest
from tickwork.ops.bench.measure import LimitRow, MemoryRow, Row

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
}
# A million ticks take up to a quarter of an hour, and the last needs root.
_ONLY_BY_NAME = {"growth", "endless", "netplay-hosts"}


def run(flags: argparse.Namespace) -> int:
    for name in flags.names:
        if name not in _MODULES:
            raise ContentError(f"there is no benchmark {name!r}. {suggest(name, _MODULES)}")
    os.environ.setdefault("TICKWORK_GUARD", "off")  # also for the runs that they start
    rows = []
    for name in flags.names or [name for name in _MODULES if name not in _ONLY_BY_NAME]:
        for row in getattr(
            import_module(f"{__package__}.{_MODULES[name]}"), name.replace("-", "_")
        )():
            print(_line(row), flush=True)
            rows.append(row)
    if flags.json:
        print(msgspec.json.encode(rows).decode())
    return 0


def _line(row: Row | MemoryRow | LimitRow) -> str:
    verdict = "met" if row.met else "MISSED"
    if isinstance(row, MemoryRow):
        return f"{row.name:28}{row.ours_mb:10.1f} MB   limit {row.limit_mb:g} MB: {verdict}"
    floor = f"   floor {row.floor}: {verdict}" if row.floor else ""
    if isinstance(row, LimitRow):
        parts = ", ".join(f"{name} {figure:g}" for name, figure in (row.parts or {}).items())
        return f"{row.name:28}{row.ours_ms:10.5g} {row.unit}{floor}   {parts}".rstrip()
    line = (
        f"{row.name:28}{row.ours_ms:10.5g} {row.unit}   {row.peer:9}{row.peer_ms:9.4g} {row.unit}"
    )
    return f"{line}{row.speedup:9.3g}x{floor}"
