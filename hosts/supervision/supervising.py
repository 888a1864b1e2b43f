"""Seeing a run to its end: the supervisor's thread, an inline kernel, and Ctrl-C."""

import secrets
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import TYPE_CHECKING

from tickwork.hosts.monitoring import stopping
from tickwork.hosts.supervision.plan import Ended, Plan, Settings
from tickwork.hosts.supervision.runs import RunFolder
from tickwork.hosts.supervision.supervisor import Supervisor
from tickwork.hosts.tracing.last_ticks import keep_what_was_left
from tickwork.launch.profile import Profile
from tickwork.messages.collector import import_for_good
from tickwork.messages.system import signals

if TYPE_CHECKING:
    from tickwork.hosts.authoring.game import Game
    from tickwork.hosts.monitoring.monitor import Monitor

# Under --debug, Ctrl-C in a tick that has lasted this long opens the debugger.
_STUCK_S = 1.0
# On Windows, Ctrl-C does not end a wait.
_WAIT_S = 0.1


def make_plan(settings: Settings, profile: Profile, folder: RunFolder) -> Plan:
    scratch = str(folder.path / "state") if profile.kernel.placement == "process" else ""
    return Plan(settings, profile, folder.kernel_address, secrets.token_hex(16).encode(), scratch)


@contextmanager
def supervising(
    plan: Plan, folder: RunFolder, monitor: "Monitor | None" = None
) -> Iterator[Supervisor]:
    """A supervisor on a thread, which leaves this one free for an inline kernel or a window."""
    supervisor = Supervisor(plan, folder, monitor)
    caller = threading.current_thread()

    def watch() -> None:
        supervisor.run()
        if supervisor.kernel_is_stuck and caller is threading.main_thread():
            # Only an exception can bring that thread out of the game's code.
            signals.send_to_main_thread(signal.SIGINT)

    thread = threading.Thread(target=watch, name="supervisor")
    thread.start()
    try:
        yield supervisor
    finally:
        supervisor.aborted = True
        thread.join()
        supervisor.close()


class _Interrupted(BaseException):
    """Not a `KeyboardInterrupt`, which a debugger's prompt would swallow."""


def supervise(
    plan: Plan, folder: RunFolder, game: "Game | None", monitor: "Monitor | None"
) -> Ended:
    settings, echoes = plan.settings, stopping.Echoes()
    has_place = settings.state or settings.save or settings.replay or plan.joining
    with supervising(plan, folder, monitor) as supervisor:

        def stop(number: int, frame: FrameType | None) -> None:
            if echoes.is_echo(number):
                return
            if supervisor.stop_requested or supervisor.kernel_is_stuck:
                raise _Interrupted
            if plan.settings.debug and number == signal.SIGINT:
                from tickwork.hosts.debugging.debugger import take_interrupt

                if take_interrupt(frame, is_stuck=supervisor.kernel_silent_s > _STUCK_S):
                    return
            supervisor.rescues = echoes.was_terminated and not (has_place or plan.profile.personal)
            supervisor.stop_requested = True

        with _on_signals(stop), suppress(_Interrupted, KeyboardInterrupt):
            if plan.profile.kernel.placement == "inline":
                if game is None:
                    import_for_good("tickwork.hosts.ticking.kernel_process")
                from tickwork.hosts.ticking.kernel_process import run_kernel

                run_kernel(plan, game, supervisor.finished.is_set)
            while not supervisor.finished.wait(_WAIT_S):
                pass
        ended = supervisor.outcome()
        # Now, while the run's folder is still there.
        if ended.error and (dump := keep_what_was_left(plan, ended.error, ended.is_kernels)):
            ended.details["last_ticks"] = str(dump)
    return ended


@contextmanager
def _on_signals(handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main_thread else ()
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
        if on_main_thread:
            stopping.keep_exit_status()
