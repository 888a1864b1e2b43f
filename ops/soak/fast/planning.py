"""A fast trial's driver and faults, from its seed."""

from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from tickwork.hosts.authoring.loading import load
from tickwork.hosts.computing.need import may_use_kernels
from tickwork.hosts.ticking.piloting import has_autopilot
from tickwork.ops.soak.trial import Fault, Trial

_TICKS_PER_FAULT, _FAULTS_MIN, _FAULTS_MAX = 60, 6, 100
# From less than a tick to more than the watchdog's patience.
_SPANS_MS = (5, 40, 300, 1500, 3000, 12_000)
_FILES = ("save", "journal", "checkpoint", "recording")
_SHARES = (0, 1, 100, 500, 900, 999)


class _Kind(NamedTuple):
    name: str
    weight: int
    targets: tuple[str, ...] = ("",)
    amounts: tuple[int, ...] = (0,)


def _kinds(connected: tuple[str, ...], services: tuple[str, ...]) -> list[_Kind]:
    """Those that load the game again are the rarest, as they cost the most."""
    return [
        _Kind("kill", 2, ("kernel",)),
        _Kind("kill", 4, services, (0, 1)),
        _Kind("swap", 2, services),
        _Kind("freeze", 3, (*connected, "kernel"), _SPANS_MS),
        _Kind("drop", 2, connected),
        _Kind("delay", 2, connected, _SPANS_MS),
        _Kind("cut", 2, connected, _SPANS_MS),
        _Kind("save", 3),
        _Kind("load", 4),
        _Kind("rewind", 5, amounts=(1, 2, 7, 30, 90)),
        _Kind("reload", 1),
        _Kind("power_cut", 1),
        _Kind("tear", 2, _FILES, _SHARES),
        _Kind("fill_disk", 1, _FILES, _SHARES),
        _Kind("clock_jump", 2, amounts=(-2000, -20, 100, 5000, 3_600_000)),
        _Kind("jitter", 1, amounts=(3, 25, 120)),
    ]


@cache
def _traits(entry: Path) -> tuple[bool, bool, bool]:
    game = load(entry, trust=True)
    return has_autopilot(game), bool(game.lua_scene), may_use_kernels(game)


def fault_kinds() -> set[str]:
    return {kind.name for kind in _kinds((), ())}


def plan(entry: Path, seed: int, ticks: int, count: int = 0) -> Trial:
    has_pilot, has_lua, has_kernels = _traits(entry)
    random = Random(f"fast {seed}")
    is_piloted = random.random() < 0.5 and has_pilot
    connected = ("follower", *["script"] * has_lua)
    kinds = _kinds(connected, (*connected, *["compute"] * has_kernels))
    count = min(count or min(max(ticks // _TICKS_PER_FAULT, _FAULTS_MIN), _FAULTS_MAX), ticks)
    faults = [
        Fault(tick, kind.name, random.choice(kind.targets), random.choice(kind.amounts))
        for tick in sorted(random.sample(range(ticks), count))
        for kind in random.choices(kinds, [kind.weight for kind in kinds])
    ]
    return Trial("fast", seed, ticks, "autopilot" if is_piloted else "generated", tuple(faults))
