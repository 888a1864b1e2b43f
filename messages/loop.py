"""The one loop that runs any service as a process: `python -m tickwork.messages.loop HANDLER`."""

import os
import sys
from collections import deque
from collections.abc import Iterable
from time import monotonic_ns
from typing import Any

import msgspec

from tickwork.messages import local, protocol
from tickwork.messages.collector import import_for_good
from tickwork.messages.endpoints import Client, Keys
from tickwork.messages.errors import ContentError, GameFault, ProtocolError, TickworkError
from tickwork.messages.metering import measure, unmetered
from tickwork.messages.protocol import HEARTBEAT_S, Message
from tickwork.messages.service import Service, as_fault, make_service, respond
from tickwork.messages.tracing import Outbox, trace_service

_HEARTBEAT_NS = int(HEARTBEAT_S * 1e9)
_WAIT_MS_MAX = int(HEARTBEAT_S * 500)
# The kernel may hear nothing more after one of these.
_LAST_WORDS = protocol.Finished, protocol.Fault, protocol.Results
_OWN = [
    f"tickwork.services.{name}.service"
    for name in ("audio", "compute", "input", "render", "script")
]


class Connection:
    """A service's link to the kernel, and the `Host` that the service sees."""

    def __init__(
        self,
        service: Service,
        hello: protocol.Hello,
        address: str,
        keys: tuple[Keys, Keys] | tuple[()] = (),
    ) -> None:
        self._service, self._hello, self._address = service, hello, address
        self._client = Client(protocol.ToService)
        self._dialling = None
        if keys:
            from tickwork.messages.handshakes import Dialling  # only a remote service pays

            self._dialling = Dialling(self._client.socket, address)
        self._client.connect(address, *keys)
        self._backlog: deque[Message] = deque()
        self._heard: Message = hello
        # The run, and the timeline of its last frame and the end of that frame's events.
        self._run, self._followed = "", (-1, 0)
        self._sequence = self._sent_ns = self._refusals = 0
        self._serving = self._stopped = False
        self._outbox: Outbox | None = None

    def run(self) -> None:
        """Serve until told to stop."""
        try:
            self._send(self._hello)
            while not self._stopped:
                try:
                    self._turn()
                except Exception as error:
                    self._fail(error)
        finally:
            if self._outbox:
                self._outbox.close()
            self._service.close()
            self._client.close()

    def ask(self, query: protocol.AnyQuery) -> Any:
        if self._serving:
            self._send(protocol.Ask(query))
        refusals = self._refusals
        while self._serving:
            message = self._receive(_WAIT_MS_MAX)
            if type(message) is protocol.Answer:
                if message.error:
                    raise ProtocolError(message.error)
                return message.value
            if message is not None:
                self._backlog.append(message)
            elif self._refusals != refusals:
                _check_query(query)
        raise _Interrupted

    def beat(self) -> None:
        if monotonic_ns() - self._sent_ns >= _HEARTBEAT_NS:
            self._send(protocol.Heartbeat())
            self._check_kernel_is_reachable()

    def _turn(self) -> None:
        due_ns = self._service.due_ns() if self._serving else None
        wait_ms = _WAIT_MS_MAX
        if self._outbox:
            self._send_spans()
        if due_ns is not None:
            wait_ms = min(max(-((monotonic_ns() - due_ns) // 10**6), 0), wait_ms)
        wakes = self._service.wakes
        if wakes is not None and wait_ms and self._serving and not self._backlog:
            if self._client.wait(wait_ms, wakes) and (news := self._service.poll(monotonic_ns())):
                self._reply(news)
                return
            wait_ms = 0
        message = self._backlog.popleft() if self._backlog else self._receive(wait_ms)
        if type(message) is protocol.Welcome:
            self._heard, self._serving = message, True
            if message.run != self._run:
                self._run, self._followed = message.run, (-1, 0)
            self._service = unmetered(self._service)
            subscription = self._service.start(message, self)
            if message.trace:
                self._outbox = self._outbox or Outbox()
                trace_service(self._service, self._hello.name)
            timeline, events_to = self._followed
            had = events_to if timeline == message.timeline else None
            self._reply([protocol.Ready(subscription, had)])
        elif type(message) is protocol.Measure:
            self._service, timings = measure(self._service, message)
            self._reply(timings)
        elif message is not None and self._serving:
            self._heard = message
            self._reply(respond(self._service, message))
            if type(message) is protocol.Frame:
                self._followed = (message.timeline, message.events_to)
        # Waiting messages go first, but cannot put timed work off for long.
        if due_ns is not None and self._serving:
            late_ns = monotonic_ns() - due_ns
            if late_ns >= (0 if message is None else 2 * 10**6):
                self._reply(self._service.poll(due_ns + late_ns))

    def _fail(self, error: Exception) -> None:
        if not self._serving:
            if isinstance(error, _Dismissed):
                raise error
        elif isinstance(error, ContentError | GameFault):
            self._reply([as_fault(error)])
            self._serving = False
        else:
            raise error

    def _receive(self, wait_ms: int) -> Message | None:
        """The next message for the service. Those about the connection are dealt with here."""
        self.beat()
        try:
            message: Message | None = self._client.receive(wait_ms)
        except ProtocolError as error:
            self._serving = False
            raise _Dismissed(str(error)) from None
        match message:
            case protocol.Stop():
                self._serving, self._stopped = False, True
            case protocol.Rejoin():
                self._serving = False
                self._backlog.clear()
                self._send(self._hello)
            case protocol.Refused(fatal=True):
                self._serving = False
                raise _Dismissed(f"the kernel refused this service: {message.reason}")
            case protocol.Refused():
                self._refusals += 1
                print(f"the kernel refused a message: {message.reason}", file=sys.stderr)
            case _:
                return message
        return None

    def _reply(self, messages: Iterable[Message]) -> None:
        # Work that a lost connection cut across is not the new connection's business.
        if self._serving:
            for message in messages:
                if self._outbox and isinstance(message, _LAST_WORDS):
                    self._send_spans(at_once=True)
                self._send(message)

    def _send_spans(self, at_once: bool = False) -> None:
        if self._outbox and self._serving and (spans := self._outbox.take(at_once)):
            self._send(spans)

    def _send(self, message: Message) -> None:
        heard = self._heard
        message.incarnation, message.timeline = heard.incarnation, heard.timeline
        message.tick, message.sequence = heard.tick, self._sequence
        self._sequence += 1
        self._sent_ns = monotonic_ns()
        self._client.send(message)

    def _check_kernel_is_reachable(self) -> None:
        if self._dialling:
            try:
                self._dialling.check()
            except ContentError as error:
                self._serving = False
                raise _Dismissed(str(error)) from None
        elif not local.folder_of(self._address).is_dir():
            self._serving, self._stopped = False, True
            if self._heard is self._hello:
                raise _Dismissed(f"{self._address}: no run is live there")


def _check_query(query: protocol.AnyQuery) -> None:
    """A malformed query is refused like any other message, and so will never be answered."""
    try:
        msgspec.convert(msgspec.to_builtins(query), protocol.AnyQuery)
    except msgspec.ValidationError as error:
        raise ProtocolError(f"malformed query: {error}") from None


class _Interrupted(TickworkError):
    """The connection ended while a service waited for an answer."""


class _Dismissed(ContentError):
    """This service cannot take part in the run."""


def main() -> None:
    try:
        if (module := sys.argv[1].rpartition(":")[0]) in _OWN:
            import_for_good(module)
        service = make_service(sys.argv[1])
        instance = int(os.environ["TICKWORK_INSTANCE"])
        hello = protocol.Hello(os.environ["TICKWORK_NAME"], service.kind, instance)
        Connection(service, hello, os.environ["TICKWORK_ADDRESS"]).run()
    except TickworkError as error:
        print(error, file=sys.stderr)
        sys.exit(2 if isinstance(error, ContentError) else 1)


if __name__ == "__main__":
    main()
