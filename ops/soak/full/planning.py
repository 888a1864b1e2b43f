"""A full trial's faults, drawn from its seed."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from tickwork.hosts.authoring import loading
from tickwork.hosts.ticking.piloting import has_autopilot
from tickwork.hosts.ticking.session import services_for
from tickwork.launch.profile import KERNEL, load_profile
from tickwork.ops.soak.trial import Driver, Fault, Trial

LINK_FAULTS = ("drop", "delay", "cut")
_FAULTS_MIN, _FAULTS_MAX = 8, 15
# The share of trials with a relay, and of faults that land on the recovery from the one before.
_RELAY_CHANCE, _OVERLAP_CHANCE, _AUTOPILOT_CHANCE = 0.4, 0.25, 0.75
# No tick passes while a kernel recovers, so a kill is spread over that time by its amount.
_RECOVERY_MS = 1000
# By kind, its weight and the range of its amount. The slow ones are rare.
_KINDS = {
    "kill": (10, 0, 0),
    "freeze": (4, 50, 1200),
    "hang": (1, 0, 0),
    "restart": (4, 0, 0),
    "swap": (4, 0, 1),
    "crash": (1, 0, 0),
    "save": (3, 0, 0),
    "load": (3, 0, 0),
    "rewind": (3, 1, 120),
    "reload": (3, 0, 0),
    "tear": (2, 1, 300),
    "garble": (1, 1, 300),
    "fill": (2, 0, 40),
    "drop": (3, 50, 3000),
    "delay": (3, 5, 200),
    "cut": (3, 10, 3000),
}
_FILES = ("journal", "recording", "save")


def fault_kinds() -> set[str]:
    return set(_KINDS)


def plan(entry: Path, seed: int, ticks: int) -> Trial:
    random, game = Random(f"full {seed}"), loading.load(entry, trust=True)
    is_piloted = has_autopilot(game) and random.random() < _AUTOPILOT_CHANCE
    driver: Driver = "autopilot" if is_piloted else "generated"
    services = sorted(services_for(game, load_profile("offscreen").services))
    remote = random.choice(services) if random.random() < _RELAY_CHANCE else ""
    kinds = [kind for kind in _KINDS if remote or kind not in LINK_FAULTS]
    count = random.randint(_FAULTS_MIN, _FAULTS_MAX)
    faults: list[Fault] = []
    for tick in sorted(random.randrange(max(ticks, 1)) for _ in range(count)):
        (kind,) = random.choices(kinds, [_KINDS[each][0] for each in kinds])
        if kind == "load" and not any(each.kind == "save" for each in faults):
            kind = "save"
        amount = random.randint(*_KINDS[kind][1:])
        if faults and random.random() < _OVERLAP_CHANCE:
            tick = faults[-1].tick
            amount = random.randrange(_RECOVERY_MS) if kind == "kill" else amount
        target = random.choice(_targets(kind, services, remote))
        faults.append(Fault(tick, kind, target, amount))
    return Trial("full", seed, ticks, driver, tuple(faults))


def _targets(kind: str, services: list[str], remote: str) -> Sequence[str]:
    local = [name for name in services if name != remote]
    match kind:
        case "kill" | "freeze":
            return [KERNEL, KERNEL, *services]
        case "hang" | "restart":
            return [KERNEL, *local]
        case "swap":
            return local
        case "tear" | "garble" | "fill":
            return _FILES
    return [remote if kind in LINK_FAULTS else ""]
