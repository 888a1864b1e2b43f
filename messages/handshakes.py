"""What each end of a TCP link tells its user about handshakes, which ZeroMQ makes in silence."""

import sys
from collections.abc import Iterator, Sequence
from time import monotonic

import zmq
from zmq.utils.monitor import parse_monitor_message

from tickwork.messages.errors import ContentError

_HINT_AFTER_S = 5
# A kernel that dies during a handshake hangs up too, but not time after time.
_HANG_UPS_MAX = 5
_STRANGERS_TOLD_MAX = 20
_MISTAKES = {
    int(zmq.PROTOCOL_ERROR_ZMTP_CRYPTOGRAPHIC): "its --server-key is not this run's public key",
    int(zmq.PROTOCOL_ERROR_ZMTP_MECHANISM_MISMATCH): "it came with no key",
}


def _say(text: str) -> None:
    print(text, file=sys.stderr)


class _Monitor:
    def __init__(self, socket: zmq.Socket[bytes], events: int) -> None:
        socket.monitor(address := f"inproc://monitor-{id(self)}", events)
        self._events = socket.context.socket(zmq.PAIR)
        # With a bound, ZeroMQ's own thread would wait here while the owner is busy.
        self._events.rcvhwm = 0
        self._events.connect(address)

    def take(self) -> Iterator[tuple[int, int]]:
        while self._events.poll(0):
            event = parse_monitor_message(self._events.recv_multipart())
            yield event["event"], event["value"]


class Door:
    """The kernel's end. It has the list of keys too."""

    def __init__(self, socket: zmq.Socket[bytes], allowed: Sequence[bytes]) -> None:
        self._allowed = set(allowed)
        self._monitor = _Monitor(socket, zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL)
        self._told: set[str] = set()

    def admits(self, key: bytes) -> bool:
        if key not in self._allowed:
            self._tell(f"its key {key.decode()} is not among `allow` in the profile")
        return key in self._allowed

    def check(self) -> None:
        for _, error in self._monitor.take():
            if mistake := _MISTAKES.get(error):
                self._tell(mistake)

    def _tell(self, reason: str) -> None:
        if reason not in self._told and len(self._told) < _STRANGERS_TOLD_MAX:
            self._told.add(reason)
            _say(f"turned a connection away: {reason}")


class Dialling:
    """A remote service's end."""

    def __init__(self, socket: zmq.Socket[bytes], address: str) -> None:
        failures = zmq.EVENT_HANDSHAKE_FAILED_AUTH | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL
        changes = zmq.EVENT_HANDSHAKE_SUCCEEDED | zmq.EVENT_DISCONNECTED
        self._monitor, self._address = _Monitor(socket, failures | changes), address
        self._is_up = False
        self._hang_ups = 0
        self._hint_at: float | None = monotonic() + _HINT_AFTER_S

    def check(self) -> None:
        """Raises `ContentError` once the kernel has refused this machine's key."""
        for event, _ in self._monitor.take():
            self._note(event)
        if self._hint_at and monotonic() > self._hint_at:
            self._hint_at = None
            _say(f"no answer yet from {self._address}: check the address, and that the run is live")

    def _note(self, event: int) -> None:
        address = self._address
        if event == zmq.EVENT_HANDSHAKE_FAILED_AUTH:
            raise ContentError(f"{address} refused this key. Add it to `allow` in the profile.")
        if event == zmq.EVENT_HANDSHAKE_SUCCEEDED:
            self._is_up, self._hint_at = True, None
            self._hang_ups = _HANG_UPS_MAX  # the key is right, so it is never blamed
            _say(f"connected to {address}")
        elif event == zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL:
            self._hang_ups += 1
            if self._hang_ups == _HANG_UPS_MAX:
                self._hint_at = None
                _say(f"{address} keeps hanging up: check that --server-key is that run's .key file")
        elif self._is_up:
            self._is_up = False
            _say(f"lost the link to {address}; dialling again")
