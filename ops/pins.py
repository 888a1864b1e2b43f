"""`tickwork pins`: does this machine play each sample to the hash that every other does?"""

import argparse
import json
import platform
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

from tickwork.hosts.authoring.loading import load
from tickwork.hosts.playtest.playtest import Playtest
from tickwork.hosts.ticking.piloting import has_autopilot
from tickwork.messages.errors import ContentError, suggest
from tickwork.ops.plays import hashes_of


@dataclass(frozen=True)
class Run:
    """A sample under its autopilot, if it has one."""

    sample: str
    seed: int
    ticks: int

    def __call__(self) -> str:
        game = load(self.sample, mods=False)
        play = Playtest(game, self.seed, autopilot=has_autopilot(game))
        play.step(self.ticks)
        return play.world.hash()


class Pin(NamedTuple):
    hash: str
    make: Callable[[], str]


def _plays_of_the_rulebook() -> str:
    return xxh3_64_hexdigest("".join(hashes_of(load("rulebook", mods=False))).encode())


# If a hash changes and its sample has not, SIMULATION_VERSION must rise.
PINS = {
    "arena": Pin("c8d4f79a78afd76b", Run("arena", seed=3, ticks=900)),
    "duel": Pin("f93e4ed319ce6013", Run("duel", seed=0, ticks=1200)),
    "flock": Pin("c87af22702a0e64b", Run("flock", seed=1, ticks=60)),
    "platformer": Pin("7df14a6bc1f545c0", Run("platformer", seed=1, ticks=240)),
    "pong": Pin("6a5f66cff31aaf00", Run("pong", seed=1, ticks=600)),
    "rooms": Pin("7d3496c45eeb54eb", Run("rooms", seed=0, ticks=640)),
    "rulebook": Pin("94daa6df0463f891", _plays_of_the_rulebook),
    "sandbox": Pin("046200ce5ff12744", Run("sandbox", seed=3, ticks=500)),
    "shooter": Pin("daca1d51cce9ff5d", Run("shooter", seed=1, ticks=600)),
    "sokoban": Pin("0537aab6041a9f54", Run("sokoban", seed=1, ticks=600)),
    "swarm": Pin("4530fb5000ce878c", Run("swarm", seed=1, ticks=400)),
    "towers": Pin("fa2a8cef62f28708", Run("towers", seed=1, ticks=420)),
    "valley": Pin("ee09a3313b3351ca", Run("valley", seed=1, ticks=600)),
}


def check(pins: Mapping[str, Pin], names: Sequence[str], as_json: bool = False) -> int:
    """Those that are named, or all. Returns the exit status."""
    names = [name.lower() for name in names]
    for name in names:
        if name not in pins:
            raise ContentError(f"there is no pin named {name!r}. {suggest(name, pins)}")
    found = {}
    for name in dict.fromkeys(names or pins):
        found[name], pinned = pins[name].make(), pins[name].hash
        if not as_json:
            verdict = "ok" if found[name] == pinned else f"differs from {pinned}"
            print(f"{name:12} {found[name]} {verdict}", flush=True)
    differing = [name for name in found if found[name] != pins[name].hash]
    machine = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    result = {"ok": not differing, "machine": machine, "hashes": found, "differing": differing}
    summary = f"{len(found) - len(differing)} of {len(found)} agree on {machine}"
    print(json.dumps(result) if as_json else summary)
    return 1 if differing else 0


def run(flags: argparse.Namespace) -> int:
    return check(PINS, flags.names, flags.json)
