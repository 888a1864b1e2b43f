"""The supervisor's end of the kernel: the line to it, and whether it still lives."""

import os
from collections.abc import Iterator
from time import monotonic

from tickwork.hosts.supervision import plan as control
from tickwork.hosts.supervision.children import GRACE_S, Child, Janitor
from tickwork.hosts.supervision.starting import start_kernel
from tickwork.hosts.supervision.wards import Instance, Ward
from tickwork.launch.profile import KERNEL
from tickwork.messages.endpoints import Client
from tickwork.messages.protocol import Message
from tickwork.messages.system import signals

# A large world's last save, or a slow disk, is no hang.
_CLOSING_S = 60.0


class KernelWatch:
    def __init__(self, plan: control.Plan) -> None:
        self._plan, self._spec = plan, plan.profile.kernel
        self.ward = Ward(KERNEL, self._spec)
        self.pulse = control.Pulse()
        self.loaded = False
        self._connect()

    def _connect(self) -> None:
        """What is sent waits here until a kernel has bound the address."""
        self._link = Client(control.FromKernel, self._plan.supervisor_route)
        self.socket = self._link.socket
        self._link.connect(self._plan.address)
        self._link.send(control.Attached())
        self.silent_s, self.loaded, self.told_to_stop = 0.0, False, False
        self._is_closing = False

    @property
    def child(self) -> Child | None:
        return self.ward.current.child if self.ward.current else None

    def start(self, janitor: Janitor) -> None:
        child = start_kernel(self._plan, janitor) if self._spec.placement == "process" else None
        self.ward.current, self.ward.start_at = Instance(0, self._spec, child), None
        self.ward.restarts, self.silent_s = self._plan.incarnation - 1, 0.0

    @property
    def can_resume(self) -> bool:
        in_process = self._spec.placement == "process"
        return in_process and self.pulse.keeps_state and not self._plan.settings.replay

    def bury(self, cause: str) -> float | None:
        """The wait until a restart, or None if there will be none."""
        wait_s = self.ward.bury(cause, self.silent_s, self.told_to_stop or not self.can_resume)
        if wait_s is not None:
            self._await_next()
        return wait_s

    def retire(self) -> None:
        """End it for another to take over, which counts as no death."""
        self.end("")
        self.ward.current, self.ward.start_at, self.ward.deaths_in_a_row = None, monotonic(), 0
        self._await_next()

    def _await_next(self) -> None:
        self._plan.incarnation += 1
        self._plan.paused = self.pulse.paused
        self.close()  # with whatever was meant for the dead one
        self._connect()

    def send(self, message: Message) -> None:
        if isinstance(message, control.Act) and message.action == "stop" and not self.told_to_stop:
            self.told_to_stop, self.silent_s = True, 0.0
        self._link.send(message)

    def messages(self, wait_ms: int) -> Iterator[Message]:
        while message := self._link.receive(wait_ms):
            self.silent_s = 0.0
            if isinstance(message, control.Loaded):
                self.loaded = True
                if listen := self._plan.profile.listen:
                    listen.address = message.listening
            elif isinstance(message, control.Closing):
                self._is_closing = True
            elif isinstance(message, control.Pulse):
                self.pulse = message
                if (current := self.ward.current) and not message.recovering:
                    current.serving_since = current.serving_since or monotonic()
            yield message

    def has_exited(self) -> bool:
        return self.child is not None and self.child.has_exited()

    def hang(self) -> str:
        """How it has hung, if it has."""
        grace_s = _CLOSING_S if self._is_closing else GRACE_S
        if self.told_to_stop and self.silent_s > grace_s:
            return f"did not stop in {grace_s:g} s"
        limit_s = self._spec.silence_s if self.loaded else self._spec.ready_s
        # An inline kernel shares this process, and may well be sitting in a debugger.
        kernel = self.ward.current
        if kernel and kernel.child and kernel.patience.has_run_out(self.silent_s, limit_s):
            return f"hung: no heartbeat for {self.silent_s:.1f} s"
        return ""

    def end(self, cause: str) -> str:
        """End its process, and say what became of it."""
        if cause and self.child and not self.child.is_stopped():
            # It has hung. On this signal it writes down where, and exits.
            signals.send(self.child.pid, signals.USER_1)
            self.child.wait_until(monotonic() + 0.5)
        ending = self.child.end() if self.child else ""
        return cause or ending

    def ask_for_last_ticks(self) -> None:
        """The run has failed without it. On this signal it leaves them, and exits."""
        if self.loaded and (child := self.child) and not child.has_exited():
            signals.send(child.pid, signals.USER_2)
            child.wait_until(monotonic() + GRACE_S)

    def row(self) -> control.ProcessRow:
        return self.ward.row(os.getpid())

    def close(self) -> None:
        self.socket.linger = 0
        self._link.close()
