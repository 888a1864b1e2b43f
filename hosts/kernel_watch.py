"""The supervisor's end of the kernel: the line to it, and whether it still lives."""

import os
from collections.abc import Iterator
from time import monotonic

from tickwork.hosts import plan as control
from tickwork.hosts.children import GRACE_S, Janitor
from tickwork.hosts.starting import start_kernel
from tickwork.hosts.wards import Instance, Ward
from tickwork.launch.profile import KERNEL
from tickwork.messages.endpoints import Client
from tickwork.messages.protocol import Message


class KernelWatch:
    def __init__(self, plan: control.Plan) -> None:
        self._plan, self._spec = plan, plan.profile.kernel
        self.instance = Instance(plan.incarnation, self._spec)
        self._link = Client(control.FromKernel, plan.supervisor_route)
        self.socket = self._link.socket
        self.pulse = control.Pulse()
        self.silent_s = 0.0
        self.loaded = self.told_to_stop = False

    def start(self, janitor: Janitor) -> None:
        if self._spec.placement == "process":
            self.instance.child = start_kernel(self._plan, janitor)
        self._link.connect(self._plan.address)
        self._link.send(control.Attached())

    def send(self, message: Message) -> None:
        if isinstance(message, control.Act) and message.action == "stop" and not self.told_to_stop:
            self.told_to_stop, self.silent_s = True, 0.0
        self._link.send(message)

    def messages(self, wait_ms: int) -> Iterator[Message]:
        while message := self._link.receive(wait_ms):
            self.silent_s = 0.0
            self.loaded |= isinstance(message, control.Loaded)
            if isinstance(message, control.Pulse):
                self.pulse = message
                self.instance.serving_since = self.instance.serving_since or monotonic()
            yield message

    def has_exited(self) -> bool:
        return self.instance.child is not None and self.instance.child.has_exited()

    def hang(self) -> str:
        """How it has hung, if it has."""
        if self.told_to_stop and self.silent_s > GRACE_S:
            return f"did not stop in {GRACE_S:g} s"
        limit_s = self._spec.silence_s if self.loaded else self._spec.ready_s
        # An inline kernel shares this process, and may well be sitting in a debugger.
        if self.instance.child and self.silent_s > limit_s:
            return f"hung: no heartbeat for {self.silent_s:.1f} s"
        return ""

    def end(self, cause: str) -> str:
        """End its process, and say what became of it."""
        child, self.instance.child = self.instance.child, None
        ending = child.end() if child else ""
        return f"the kernel (pid {child.pid if child else os.getpid()}) {cause or ending}"

    def row(self) -> control.ProcessRow:
        return Ward(KERNEL, self._spec, self.instance).row(os.getpid())

    def close(self) -> None:
        self.socket.linger = 0
        self._link.close()
