"""`tickwork synctest`: a game against itself, in each way that could make it come out otherwise."""

import argparse
import json
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tickwork.content.locate import locate_game
from tickwork.hosts.authoring.faults import Stopped, games_code
from tickwork.hosts.authoring.loading import load_with
from tickwork.hosts.authoring.modding import chosen_mods
from tickwork.hosts.debugging.repeats import repeating
from tickwork.hosts.guard.cautions import noting_cautions
from tickwork.hosts.guard.guard import off_by_default
from tickwork.hosts.levels.naming import level_named
from tickwork.hosts.playtest.generated import generated_input
from tickwork.hosts.playtest.invariants import check_invariants
from tickwork.hosts.saves.compare import first_difference
from tickwork.hosts.saves.save import Save
from tickwork.hosts.supervision.plan import Settings
from tickwork.hosts.ticking.embedded import Embedded, embedded
from tickwork.hosts.ticking.piloting import has_autopilot
from tickwork.kernel.snapshot import Snapshot
from tickwork.launch.profile import load_profile
from tickwork.messages.errors import GameFault
from tickwork.messages.orders import Order
from tickwork.ops.diff import Finding, world_after

# Rollbacks go from one tick deep to this, in turn.
_DEPTH_MAX = 8
_RESTARTS = 30
_SNAPSHOT_TICKS = 64
_LIKELY_CAUSES = {
    "rollback": "Something outside the world changes: a module's variable, `random` or the clock.",
    "restart": "A lockstep service keeps something that it cannot rebuild from the world.",
    "process": "Something differs between processes: a module's variable, the order of a set of "
    "objects, `id` or `random`.",
    "guard": "`tickwork run` stops there too.",
}


class _Test:
    """The checks. Each returns its name and what it found, or None."""

    def __init__(self, run: Embedded, flags: argparse.Namespace, recording: Path) -> None:
        self._run, self._session, self._flags = run, run.session, flags
        self._simulation, self._recording = run.session.simulation, recording
        self._game, self._world = self._simulation.game, self._simulation.world
        self._simulation.snapshot_every(1)
        self._orders: list[list[Order]] = []
        self._kept: dict[int, Snapshot] = {0: self._world.snapshot()}
        self._recent: dict[int, Save] = {}
        self._keyframe_ticks = {flags.ticks * third // 3 for third in (0, 1, 2)}
        self.rollbacks = self.restarts = self.processes = 0

    def play(self) -> tuple[str, Finding] | None:
        """Take each tick, then go back and take the last few again."""
        ticks = self._flags.ticks
        services = [*self._session.services, *filter(None, [self._session.computing.name])]
        for tick in range(1, ticks + 1):
            self._orders.append(self._input())
            try:
                self._session.advance(self._orders[-1])
            except Stopped:  # the game ended itself
                break
            check_invariants(self._session)
            self._recent[tick] = self._simulation.save()
            self._recent.pop(tick - _DEPTH_MAX, None)
            if finding := self._again(1 + tick % _DEPTH_MAX):
                return "rollback", finding
            if services and not tick % max(ticks // _RESTARTS, 1):
                for name in services:
                    self._run.restart_service(name)
                    self.restarts += 1
                if finding := self._again(_DEPTH_MAX):
                    return "restart", finding
            if not tick % _SNAPSHOT_TICKS:
                self._kept[tick] = self._world.snapshot()
        return None

    def _input(self) -> list[Order]:
        if has_autopilot(self._game):
            with games_code():
                return self._session.autopilot_orders()
        return generated_input(self._session, self._flags.seed)

    @repeating()
    def _again(self, depth: int) -> Finding | None:
        now = self._world.tick
        start = max(now - depth, self._simulation.oldest_tick)
        self._session.rollback(start)
        self.rollbacks += 1
        for tick in range(start + 1, now + 1):
            try:
                self._session.advance(self._orders[tick - 1])
            except (GameFault, Stopped) as failure:
                cause = str(failure) or "the game exits"
                return Finding(tick, None, f"it passed once, and fails when taken again: {cause}")
            if self._simulation.hash() != self._recent[tick].head.hash:
                return Finding(tick, first_difference(self._recent[tick], self._simulation.save()))
            # For a new process to start from. It is made again whenever a rollback cuts it off.
            if tick in self._keyframe_ticks:
                self._session.chronicle.keyframe()
        self._session.hub.pump(0)
        return None

    def fresh_processes(self) -> tuple[str, Finding] | None:
        """Start a new world, and carry on from ours, each in a new process."""
        flags = ("--profile", self._flags.profile, "--unpaced")
        start: tuple[str, ...] = (
            "run",
            self._flags.game,
            "--seed",
            str(self._flags.seed),
            "--ticks",
            "0",
            *_content_flags(self._flags),
        )
        if level := self._session.link.plan.settings.level:
            start += ("--level", level)
        replays = [
            ("replay", str(self._recording), "--trust", "--seek", str(tick))
            for tick in sorted(self._keyframe_ticks)
            if tick <= self._world.tick
        ]
        self._session.chronicle.close()
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            outcomes = {each: pool.submit(world_after, *each, *flags) for each in (start, *replays)}
        for words, outcome in outcomes.items():
            self.processes += 1
            theirs, agreed = outcome.result()
            if words is start or not agreed:
                ours = self._world_at(theirs.head.tick)
                difference = first_difference(ours, theirs)
                if difference or not agreed:
                    remark = "" if difference else "the next tick fails in a new process"
                    return "process", Finding(ours.head.tick, difference, remark)
        return None

    @repeating()
    def under_guard(self) -> tuple[str, Finding] | None:
        """Play once more, for what comes out alike here but may not on another machine."""
        self._session.restore(self._kept[0], "load")
        self._game.guard, tick = True, 0
        try:
            with games_code():
                self._game.world(self._flags.seed)
            for orders in self._orders:
                tick += 1
                self._input()
                self._session.advance(orders)
        except Stopped:
            pass
        except GameFault as fault:
            return "guard", Finding(tick, None, str(fault))
        return None

    def _world_at(self, tick: int) -> Save:
        start = tick - tick % _SNAPSHOT_TICKS
        self._session.restore(self._kept[start], "load")
        for orders in self._orders[start:tick]:
            self._session.advance(orders)
        return self._simulation.save()


def _content_flags(flags: argparse.Namespace) -> list[str]:
    folders = [f"--mods={folder}" for folder in flags.mods]
    return folders + ["--no-mods"] * flags.no_mods + ["--trust"] * flags.trust


def run(flags: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory() as folder:
        recording = Path(folder, "synctest.twrec")
        game = str(locate_game(flags.game))
        settings = Settings(game=game, seed=flags.seed, paced=False, record=str(recording))
        loaded = load_with(game, chosen_mods(flags), flags.trust)
        settings.level = level_named(getattr(flags, "level", None))
        is_guarded, loaded.guard = loaded.guard, False  # it comes last, or it would hide the rest
        with off_by_default(), embedded(settings, load_profile(flags.profile), loaded) as running:
            test = _Test(running, flags, recording)
            found = test.play()
            simulation = running.session.simulation
            ticks, last_hash = simulation.world.tick, simulation.hash()
            found = found or test.fresh_processes()
            with noting_cautions() as cautions:
                found = found or (test.under_guard() if is_guarded else None)
    if found:
        check, finding = found
        result = {"ok": False, "check": check, **finding.as_json()}
        told = f"not deterministic ({check}): {finding}\n{_LIKELY_CAUSES[check]}"
    else:
        result = {"ok": True, "tick": ticks, "hash": last_hash, "cautions": list(cautions)}
        told = (
            f"deterministic over {ticks} ticks, with {test.rollbacks} rollbacks, "
            f"{test.restarts} service restarts and {test.processes} new processes"
        )
        if cautions:
            told += ", but only on machines like this one:\n" + "\n".join(cautions)
    print(json.dumps(result) if flags.json else told)
    return 1 if found else 0
