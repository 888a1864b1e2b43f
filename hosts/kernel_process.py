"""A kernel's life from its plan to its last word: `python -m tickwork.hosts.kernel_process`."""

import os
import sys
from base64 import b64decode
from collections.abc import Callable
from contextlib import suppress

import msgspec

from tickwork.hosts.game import Game
from tickwork.hosts.loading import load
from tickwork.hosts.plan import Ended, Plan
from tickwork.hosts.runner import Runner
from tickwork.hosts.supervisor_link import Abandoned, SupervisorLink
from tickwork.messages.errors import ContentError, TickworkError


def run_kernel(plan: Plan, game: Game | None, abandoned: Callable[[], bool]) -> None:
    """`abandoned` says whether the supervisor has gone, after which there is no one to tell."""
    link = SupervisorLink(plan, abandoned)
    try:
        with suppress(Abandoned):
            _serve(link, game)
    finally:
        link.server.close()
        sys.stdout.flush()


def _serve(link: SupervisorLink, game: Game | None) -> None:
    plan, runner = link.plan, None
    try:
        link.listen()
        game = game or load(plan.settings.game)
        if plan.settings.autopilot and game.pilot is None:
            raise ContentError(f"{game.name} has no autopilot. Write one with @game.autopilot.")
        runner = Runner(link, game)
        link.send(runner.run())
    except TickworkError as error:
        tick = runner.simulation.world.tick if runner else 0
        link.send(Ended(2 if isinstance(error, ContentError) else 1, str(error), tick=tick))
    finally:
        # Only after the last word, or the supervisor would take the services' exits for deaths.
        if runner:
            runner.hub.close()


def main() -> None:
    plan = msgspec.msgpack.decode(b64decode(os.environ.pop("TICKWORK_PLAN")), type=Plan)
    parent = os.getppid()
    run_kernel(plan, None, lambda: os.getppid() != parent)


if __name__ == "__main__":
    main()
