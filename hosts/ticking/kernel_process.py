"""A kernel's life from its plan to its last word. The supervisor runs this module."""

import gc
import os
import signal
import sys
from base64 import b64decode
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import msgspec

from tickwork.hosts.authoring.faults import Stopped
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.debugging.debugger import debugging
from tickwork.hosts.debugging.prints import stamping_prints
from tickwork.hosts.monitoring import log
from tickwork.hosts.monitoring.stopping import Reprieve
from tickwork.hosts.recordings.state_folder import StateFolder
from tickwork.hosts.supervision.plan import Ended, Plan
from tickwork.hosts.ticking.director import Director
from tickwork.hosts.ticking.live import Live
from tickwork.hosts.ticking.recovery import open_world
from tickwork.hosts.ticking.runner import Runner, failure
from tickwork.hosts.ticking.session import Session, services_for
from tickwork.hosts.ticking.simulation import Simulation
from tickwork.hosts.ticking.supervisor_link import Abandoned, SupervisorLink
from tickwork.hosts.tracing.flags import ticks_traced
from tickwork.hosts.tracing.last_ticks import leave
from tickwork.hosts.tracing.last_words import answer_signals, leaving_last_ticks
from tickwork.launch.profile import KERNEL
from tickwork.messages.errors import TickworkError

_REPRIEVE = Reprieve()


def run_kernel(plan: Plan, game: Game | None, abandoned: Callable[[], bool]) -> None:
    """`abandoned` says whether the supervisor has gone, after which there is no one to tell."""
    link = SupervisorLink(plan, abandoned)
    try:
        with suppress(Abandoned), ticks_traced(plan.settings.trace, KERNEL):
            _serve(link, game)
    finally:
        link.server.close()
        sys.stdout.flush()


def _serve(link: SupervisorLink, game: Game | None) -> None:
    director = None
    try:
        link.listen()
        with stamping_prints(), debugging(link.plan.settings), ExitStack() as resources:
            director = _director(link, game, resources)
            runner = Runner(director)
            _show_operator(runner, director.session.simulation)
            with leaving_last_ticks(director.session):
                ended = runner.run()
            if ended.error:
                leave(director.session)
    except TickworkError as error:
        ended = failure(error)
    except Stopped:  # in a debugger, before there was a world
        ended = Ended()
    ended.is_kernels = True
    link.send(ended)
    # Only after the last word, or the supervisor would take the services' exits for deaths.
    # A kernel that crashes leaves them running, for the next one.
    if director:
        director.session.hub.close()


def _show_operator(runner: Runner, simulation: Simulation) -> None:
    if log.records:
        log.records.place = lambda: {"tick": simulation.world.tick}
    _REPRIEVE.is_stopping = lambda: runner.was_told_to_stop


def _director(link: SupervisorLink, game: Game | None, resources: ExitStack) -> Director:
    if link.plan.settings.replay:
        from tickwork.hosts.ticking.replay import Replay

        return Replay(link)
    plan, state = link.plan, None
    if folder := plan.settings.state or plan.scratch:
        durable = bool(plan.settings.state)
        state = resources.enter_context(closing(StateFolder(Path(folder), durable)))
    return live_director(link, game, state)


def live_director(link: SupervisorLink, game: Game | None, state: StateFolder | None) -> Live:
    opening = open_world(link.plan, game, state)
    specs = services_for(opening.game, link.plan.profile.services, link.plan.incarnation == 1)
    viewed = any(spec.kind == "source" for spec in specs.values())
    simulation = Simulation(opening.game, opening.world, viewed)
    return Live(Session(link, simulation, specs, state), opening)


def main() -> None:
    plan = msgspec.msgpack.decode(b64decode(os.environ.pop("TICKWORK_PLAN")), type=Plan)
    parent = os.getppid()
    gc.freeze()  # no game is loaded yet, and the engine is never garbage
    answer_signals()
    signal.signal(signal.SIGTERM, _REPRIEVE.hear)
    with ExitStack() as held:
        if plan.log_mark:
            from tickwork.hosts.monitoring.records import recording  # only its users pay

            held.enter_context(recording(plan.log_mark, plan.log_name, KERNEL, sys.stdout))
        run_kernel(plan, None, lambda: os.getppid() != parent)


if __name__ == "__main__":
    main()
