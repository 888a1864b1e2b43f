"""The socket of `tickwork ps` and the other live commands, and those who wait there."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

from tickwork.hosts.supervision import plan as control
from tickwork.hosts.supervision.kernel_watch import KernelWatch
from tickwork.hosts.supervision.plan import Reply
from tickwork.messages.endpoints import Server


class Askers:
    def __init__(self, address: str, kernel: KernelWatch) -> None:
        self._server, self._kernel = Server(control.Request, address), kernel
        self.socket = self._server.socket
        self._by_ticket: dict[int, bytes] = {}
        self._tickets = count(1)
        # Those who wait for a new kernel.
        self.restarters: list[bytes] = []

    def requests(self) -> Iterator[tuple[bytes, Any]]:
        while received := self._server.receive(0):
            yield received

    def pass_on(self, asker: bytes, act: control.Act) -> None:
        act.ticket = next(self._tickets)
        self._by_ticket[act.ticket] = asker
        self._kernel.send(act)

    def hear(self, pulse: control.Pulse, rows: Callable[[], list[control.ProcessRow]]) -> None:
        if asker := self._by_ticket.pop(pulse.ticket, None):
            reply = Reply(pulse.error, 2, hash=pulse.hash, meters=pulse.meters)
            reply.processes = rows() if pulse.meters else []
            self.reply(asker, reply)
        while self.restarters and not pulse.recovering:
            self.reply(self.restarters.pop(), Reply())

    def reply(self, asker: bytes | None, reply: Reply) -> None:
        if asker:
            reply.tick, reply.paused = self._kernel.pulse.tick, self._kernel.pulse.paused
            reply.fault, reply.hidden = self._kernel.pulse.fault, self._kernel.pulse.hidden
            reply.waiting = self._kernel.pulse.waiting
            self._server.send(asker, reply)

    def answer_acts(self, reply: Reply) -> None:
        """Those that the kernel never will."""
        while self._by_ticket:
            self.reply(self._by_ticket.popitem()[1], reply)

    def close(self) -> None:
        self._server.close()
