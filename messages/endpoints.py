"""ZeroMQ sockets that carry messages: local to a run, or TCP under CURVE."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import zmq
from msgspec import Struct

from tickwork.messages import local
from tickwork.messages.codec import MESSAGE_BYTES_MAX, Codec
from tickwork.messages.errors import ContentError, ProtocolError
from tickwork.messages.protocol import Message

if TYPE_CHECKING:
    from tickwork.messages.handshakes import Door

# Plain ints, since arithmetic on pyzmq's enums costs more than a send.
_MORE, _NO_WAIT, _READABLE = int(zmq.SNDMORE), int(zmq.DONTWAIT), int(zmq.POLLIN)
# Past this many messages for one peer, more are dropped. Flow control keeps far below it.
QUEUE_MESSAGES_MAX = 4096
_LINGER_MS = 250
_RECONNECT_MS = 10
# Left alone, TCP tries a dead link for a quarter of an hour, with pauses that grow to minutes.
# ZeroMQ's own pings would not do: they wait behind a long message, and so fail a slow link.
_UNACKNOWLEDGED_MS_MAX, _CONNECT_MS_MAX, _HANDSHAKE_MS_MAX = 3000, 2000, 5000
_KEY = re.compile(rb"[0-9a-zA-Z.\-:+=^!/*?&<>()\[\]{}@%$#]{40}")


class Keys(Struct, frozen=True):
    """A CURVE key pair in Z85. `secret` is empty for another machine's key."""

    public: bytes
    secret: bytes = b""

    @classmethod
    def load(cls, path: str | Path, secret: bool) -> "Keys":
        from zmq.auth.certs import load_certificate

        remedy = "`tickwork keys NAME` makes NAME.key (public) and NAME.key_secret."
        try:
            public, private = load_certificate(path)
        except (OSError, ValueError) as error:
            raise ContentError(f"{path}: this is not a key file ({error}). {remedy}") from None
        if not _KEY.fullmatch(public) or (secret and not _KEY.fullmatch(private or b"")):
            lacking = "secret" if secret else "public"
            raise ContentError(f"{path}: there is no whole {lacking} key in it. {remedy}")
        return cls(public, private or b"" if secret else b"")


class _Link:
    def __init__(self, kind: int, accepted: Any) -> None:
        # A context each, since a context has one gate.
        self._context = zmq.Context()
        self.socket = self._context.socket(kind)
        self.socket.linger = _LINGER_MS
        self.socket.hwm = QUEUE_MESSAGES_MAX
        self._codec = Codec(accepted)
        self._send_part, self._receive_part = self.socket.send, self.socket.recv
        self._timeout_ms = -1

    def _give_up_on_dead_links(self) -> None:
        self.socket.tcp_maxrt = _UNACKNOWLEDGED_MS_MAX
        self.socket.connect_timeout = _CONNECT_MS_MAX
        self.socket.handshake_ivl = _HANDSHAKE_MS_MAX

    def _send(self, parts: list[Any]) -> None:
        for part in parts[:-1]:
            self._send_part(part, _MORE | _NO_WAIT, type(part) is bytes)
        self._send_part(parts[-1], _NO_WAIT, type(parts[-1]) is bytes)

    def _receive(self, timeout_ms: int) -> list[zmq.Frame] | None:
        if timeout_ms != self._timeout_ms:
            self.socket.rcvtimeo = self._timeout_ms = timeout_ms
        try:
            parts = [self._receive_part(0, False)]
        except zmq.Again:
            return None
        while parts[-1].more:
            parts.append(self._receive_part(0, False))
        return parts

    def wait(self, timeout_ms: int, file: int) -> bool:
        """Until a message comes or `file` is readable. Returns whether it is."""
        ready = zmq.zmq_poll([(self.socket, _READABLE), (file, _READABLE)], timeout_ms)
        return any(source == file for source, _ in ready)

    def close(self) -> None:
        self._context.destroy()


class Client(_Link):
    """One end of a connection to a `Server`. It reconnects by itself."""

    def __init__(self, accepted: Any, route: bytes = b"") -> None:
        super().__init__(zmq.DEALER, accepted)
        self.socket.reconnect_ivl, self.socket.reconnect_ivl_max = _RECONNECT_MS, 100
        if route:
            self.socket.routing_id = route

    def connect(self, address: str, own: Keys | None = None, server: Keys | None = None) -> None:
        if own and server:
            self.socket.curve_publickey, self.socket.curve_secretkey = own.public, own.secret
            self.socket.curve_serverkey = server.public
            self._give_up_on_dead_links()
        elif not local.is_local(address):
            raise ContentError(f"{address}: a TCP address needs --key and --server-key")
        try:
            if own and server:
                self.socket.connect(address)
            else:
                local.connect(self.socket, address)
        except zmq.ZMQError as error:
            raise ContentError(f"{address}: {error.strerror}. Write tcp://HOST:PORT.") from None

    def send(self, message: Message) -> None:
        """Never waits: with the server long gone, the message is dropped."""
        try:
            self._send(self._codec.encode(message))
        except zmq.Again:
            return

    def receive(self, timeout_ms: int) -> Any:
        """The next message, or None. Raises `ProtocolError` for a bad one."""
        parts = self._receive(timeout_ms)
        return None if parts is None else self._codec.decode(parts)


class Server(_Link):
    """Talks to any number of clients, each known by its route."""

    def __init__(self, accepted: Any, address: str) -> None:
        super().__init__(zmq.ROUTER, accepted)
        self.door: Door | None = None
        self.socket.router_handover = True
        self.socket.maxmsgsize = MESSAGE_BYTES_MAX
        self._gate = local.bind(self.socket, address)

    def listen(self, address: str, own: Keys, allowed: Sequence[Keys]) -> str:
        """Also take TCP clients that hold one of `allowed`. Returns the address as bound."""
        from tickwork.messages.gate import Gate
        from tickwork.messages.handshakes import Door

        self.door = Door(self.socket, [key.public for key in allowed])
        self._gate = self._gate or Gate(self._context)
        self._gate.checks.append(self.door.admits)
        self._give_up_on_dead_links()
        # Each bind keeps the options that it was made with, so the local one stays as it is.
        self.socket.curve_secretkey, self.socket.curve_server = own.secret, True
        try:
            self.socket.bind(address)
        except zmq.ZMQError as error:
            raise ContentError(f"cannot listen on {address}: {error.strerror}") from None
        return self.socket.getsockopt_string(zmq.LAST_ENDPOINT)

    def send(self, route: bytes, message: Message) -> None:
        self._send([route, *self._codec.encode(message)])

    def receive(self, timeout_ms: int) -> tuple[bytes, Any] | None:
        """The sender's route and its message, or a `ProtocolError` in place of a bad one."""
        parts = self._receive(timeout_ms)
        if parts is None:
            return None
        route = parts.pop(0).bytes
        try:
            if len(parts) > 1 and (size := sum(map(len, parts))) > MESSAGE_BYTES_MAX:
                raise ProtocolError(
                    f"the message has {size} bytes; the limit is {MESSAGE_BYTES_MAX}"
                )
            return route, self._codec.decode(parts or [b""])
        except ProtocolError as error:
            return route, error
