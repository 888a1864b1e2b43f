"""Faults that are done to one process, or to its link."""

from collections.abc import Callable, Generator
from contextlib import suppress
from time import monotonic

import psutil

from tickwork.hosts.supervision.plan import Replace
from tickwork.launch.profile import KERNEL
from tickwork.ops.soak.full.injecting import Injector, Steps, pause, until
from tickwork.ops.soak.trial import Fault

_DELAY_S = 1.0


def _signal(
    injector: Injector, fault: Fault, send: Callable[[psutil.Process], None]
) -> Generator[None, None, psutil.Process]:
    """To whichever process has that name now, though it may still be starting."""
    while True:
        with suppress(psutil.NoSuchProcess):
            process = injector.run.process(fault.target)
            if process and process.status() != psutil.STATUS_ZOMBIE:
                send(process)
                injector.done[fault.kind] += 1
                return process
        yield


def _replaced(injector: Injector, fault: Fault, old: psutil.Process, since: float) -> Steps:
    run, name = injector.run, fault.target
    if name == run.remote and run.rows:  # its row has no pid, and says "running" until it is missed
        restarts, supervisor = run.rows[name].restarts, run.supervisor
        yield from until(
            lambda: (
                not run.serves(name)
                or run.rows[name].restarts != restarts
                or run.supervisor is not supervisor
            )
        )
    yield from until(lambda: run.serves(KERNEL, name) and run.rows[name].pid != old.pid)
    injector.recovered(fault, since)


def kill(injector: Injector, fault: Fault) -> Steps:
    yield from pause(fault.amount / 1000)
    process = yield from _signal(injector, fault, psutil.Process.kill)
    yield from _replaced(injector, fault, process, monotonic())


def freeze(injector: Injector, fault: Fault) -> Steps:
    process = yield from _signal(injector, fault, psutil.Process.suspend)
    yield from pause(fault.amount / 1000)
    with suppress(psutil.NoSuchProcess):
        process.resume()
    yield from injector.going_on(fault)


def hang(injector: Injector, fault: Fault) -> Steps:
    """Only once it serves, since a kernel has minutes to load."""
    run, name = injector.run, fault.target
    yield from until(lambda: run.serves(KERNEL, name))
    if name == run.remote or run.rows[name].placement == "inline":
        return
    process = yield from _signal(injector, fault, psutil.Process.suspend)
    since = monotonic()
    with suppress(psutil.NoSuchProcess):
        while process.status() != psutil.STATUS_ZOMBIE:
            process.suspend()  # again, since a freeze may have ended meanwhile
            yield
    yield from _replaced(injector, fault, process, since)


def restart(injector: Injector, fault: Fault, *words: str) -> Steps:
    """A replacement that fails by itself is found in the run's log."""
    since = monotonic()
    if not (yield from injector.ask(Replace(fault.target, [*words], "/"))).error:
        injector.done[fault.kind] += 1
        injector.recovered(fault, since)


def swap(injector: Injector, fault: Fault) -> Steps:
    run = injector.run
    # Shaders that compile inline would pass for the hang that such a trial waits out.
    stays_out = fault.target == "render" and run.hangs_kernel
    goes_in = fault.amount and not stays_out and run.rows[fault.target].placement != "inline"
    return restart(injector, fault, "inline" if goes_in else "process")


def _upset(injector: Injector, fault: Fault, setting: str, value: float, seconds: float) -> Steps:
    run = injector.run
    yield from until(lambda: run.serves(fault.target))
    setattr(run.relay, setting, value)
    injector.done[fault.kind] += 1
    yield from pause(seconds)
    setattr(run.relay, setting, type(value)())
    yield from injector.going_on(fault)


def drop(injector: Injector, fault: Fault) -> Steps:
    return _upset(injector, fault, "drops", True, fault.amount / 1000)


def cut(injector: Injector, fault: Fault) -> Steps:
    return _upset(injector, fault, "is_cut", True, fault.amount / 1000)


def delay(injector: Injector, fault: Fault) -> Steps:
    return _upset(injector, fault, "delay_s", fault.amount / 1000, _DELAY_S)


FAULTS: dict[str, Callable[[Injector, Fault], Steps]] = {
    each.__name__: each for each in (kill, freeze, hang, restart, swap, drop, cut, delay)
}
