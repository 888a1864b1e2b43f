"""Preparing a level on a thread while play goes on, and holding the world if that is late."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from time import monotonic_ns
from typing import Any

from tickwork.hosts.debugging.repeats import is_repeating
from tickwork.hosts.switchboard.lockstep import Lockstep
from tickwork.hosts.ticking.simulation import Simulation
from tickwork.kernel.journal import Entry
from tickwork.kernel.plain import unpack
from tickwork.kernel.systems.levels import preparing
from tickwork.kernel.systems.levels.active import Cancelled, Failed, in_play
from tickwork.kernel.systems.levels.code import Request

_WAIT_MS = 2
# A tick gives up the GIL at many of numpy's calls, and waits this long for it each time.
_SWITCH_S = 1e-4
_WHY = {
    "cancelled": "it was cancelled",
    "superseded": "another was asked for",
    "scene_ended": "its scene ended",
}


class Aside:
    """Nothing here decides anything: a world that is offered no result prepares its own."""

    def __init__(self, simulation: Simulation, lockstep: Lockstep, threaded: bool) -> None:
        self._simulation, self._lockstep, self._threaded = simulation, lockstep, threaded
        self._job: tuple[object, Future[preparing.Prepared]] | None = None
        self._is_offered = False

    def before_tick(self) -> None:
        world, game = self._simulation.world, self._simulation.game
        asked = in_play(world).pending
        if self._is_offered:  # to a tick that failed, and may have changed it
            self._job, self._is_offered, game.level_code.desk.ahead = None, False, None
        if not (self._threaded and asked and asked.name):
            return
        key = (game, preparing.key_of(game, asked, world.seed))
        is_due = asked.due <= world.tick + 1
        if not (self._job and self._job[0] == key):
            # One thread at a time, however often the game changes its mind.
            if self._job and not (self._job[1].done() or is_due):
                return
            preparing.make_ready(game)
            request = Request(asked.name, world.seed, unpack(asked.args))
            self._job = key, _on_a_thread(partial(preparing.prepare, game, request))
        if is_due:
            self._hold(result := self._job[1])
            game.level_code.desk.ahead, self._is_offered = (key[1], result.result), True

    def after_tick(self, entry: Entry, tell: Callable[[str], None]) -> None:
        world, desk = self._simulation.world, self._simulation.game.level_code.desk
        # A result serves once. One for a frozen scene is offered again.
        is_taken, is_wanted = self._is_offered and not desk.ahead, in_play(world).pending
        if self._job and self._job[1].done() and (is_taken or not is_wanted):
            self._job = None
        desk.ahead, self._is_offered = None, False
        for event in () if is_repeating() else entry.events:
            name, reason = event.data.get("name"), event.data.get("reason")
            if event.name == Failed.NAME and desk.complaint:
                tell(desk.complaint)
            elif event.name == Cancelled.NAME and isinstance(reason, str) and reason in _WHY:
                print(f"The level {name!r} was not entered: {_WHY[reason]}", file=sys.stderr)
        desk.complaint = ""

    def _hold(self, result: Future[Any]) -> None:
        started_ns = monotonic_ns()
        while not result.done():
            self._lockstep.wait(wait_ms=_WAIT_MS)
        self._lockstep.note_wait(started_ns)


def _on_a_thread(work: Callable[[], preparing.Prepared]) -> Future[preparing.Prepared]:
    """A daemon, so that a run can end without it."""
    result: Future[preparing.Prepared] = Future()

    def run() -> None:
        usual_s = sys.getswitchinterval()
        sys.setswitchinterval(min(usual_s, _SWITCH_S))
        try:
            result.set_result(work())
        except BaseException as error:  # raised on the tick that takes it, as it would be inline
            result.set_exception(error)
        finally:
            if usual_s > _SWITCH_S:
                sys.setswitchinterval(usual_s)

    threading.Thread(target=run, name="level", daemon=True).start()
    return result
