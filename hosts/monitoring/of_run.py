"""The vitals of `tickwork run`, as its supervisor sees them."""

import os
from collections.abc import Iterable
from time import monotonic

from tickwork.hosts.monitoring.monitor import Monitor
from tickwork.hosts.monitoring.vitals import LOADING, STOPPING, STUCK_S, Service, Vitals
from tickwork.hosts.monitoring.work import Work
from tickwork.hosts.supervision.kernel_watch import KernelWatch
from tickwork.hosts.supervision.plan import Plan, ProcessRow
from tickwork.hosts.supervision.wards import Ward
from tickwork.launch.profile import KERNEL, ServiceSpec


class RunWatch:
    def __init__(self, monitor: Monitor, plan: Plan, kernel: KernelWatch) -> None:
        self._monitor, self._plan, self._kernel = monitor, plan, kernel
        # Each kernel counts from nothing, so the work of those before it is kept here.
        self._earlier, self._latest, self._incarnation = Work(), Work(), 0
        self._advanced_at = monotonic()
        self._has_begun = self._was_stopping = False

    @property
    def is_due(self) -> bool:
        return self._monitor.is_due or self._kernel.told_to_stop != self._was_stopping

    def report(self, rows: list[ProcessRow], wards: Iterable[Ward[ServiceSpec]]) -> None:
        kernel, pulse = self._kernel, self._kernel.pulse
        self._was_stopping = kernel.told_to_stop
        self._follow()
        absence, hang, hold = self._absence(), self._hang(), self._hold(wards)
        if absence or hold or pulse.paused or pulse.hidden or pulse.waiting or self._plan.joining:
            self._advanced_at = monotonic()
        elif (still_s := monotonic() - self._advanced_at) > STUCK_S:
            hold = f"the world is held: no tick for {still_s:.1f} s"
        pids = {row.name: row.pid for row in rows if row.pid and row.placement != "inline"}
        vitals = Vitals(
            STOPPING if kernel.told_to_stop else absence or hang or hold,
            # The supervisor itself replaces a kernel that is a process.
            is_stuck=bool(hang) and kernel.child is None,
            tick=pulse.tick,
            entities=pulse.entities,
            is_paused=pulse.paused,
            is_held=bool(hold) and not (absence or hang),
            work=self._earlier + self._latest,
            services={row.name: Service(row.state == "running", row.restarts) for row in rows},
            pids={"supervisor" if KERNEL in pids else KERNEL: os.getpid(), **pids},
        )
        self._has_begun |= not vitals.trouble
        self._monitor.report(vitals)

    def _follow(self) -> None:
        pulse = self._kernel.pulse
        if pulse.work is None:
            return
        if pulse.incarnation != self._incarnation:
            self._earlier, self._incarnation = self._earlier + self._latest, pulse.incarnation
        if pulse.work.ticks != self._latest.ticks:
            self._advanced_at = monotonic()
        self._latest = pulse.work

    def _absence(self) -> str:
        kernel = self._kernel
        is_current = kernel.loaded and kernel.pulse.incarnation == self._plan.incarnation
        if is_current and kernel.pulse.has_begun:
            return ""
        return "the kernel is restarting" if self._has_begun else LOADING

    def _hang(self) -> str:
        silent_s = self._kernel.silent_s
        is_hung = self._kernel.loaded and silent_s > STUCK_S
        return f"the kernel is hung: no heartbeat for {silent_s:.1f} s" if is_hung else ""

    def _hold(self, wards: Iterable[Ward[ServiceSpec]]) -> str:
        if self._kernel.pulse.fault:
            return "the world is held for a fault, until the game's files change"
        for ward in wards:
            decides = ward.spec.kind == "lockstep" and not ward.spec.computes
            if decides and (state := ward.row(None).state) != "running":
                return f"the world is held: {ward.name} is {state}"
        return ""
