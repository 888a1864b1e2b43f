"""A real socket."""

import socket
from contextlib import suppress

from tickwork.hosts.net.links import Address
from tickwork.hosts.net.transport.limits import DATAGRAM_BYTES_MAX
from tickwork.messages.errors import TickworkError

# A flood cannot keep one call from returning.
DATAGRAMS_PER_RECEIVE_MAX = 2048
BUFFER_BYTES = 4 << 20
TARGETS_KEPT = 4096
MAPPED = "::ffff:"


class NetworkError(TickworkError):
    """An address that cannot be listened on, or found."""


class UdpNetwork:
    """An empty host, or `::`, is every address of both IP versions. Port 0 is any free one."""

    def __init__(self, address: Address = ("", 0)) -> None:
        try:
            self._socket = _bound(*address)
        except (OSError, OverflowError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise NetworkError(
                f"Cannot listen on UDP port {address[1]} of {address[0] or 'this machine'}: "
                f"{cause}. Choose another port or address."
            ) from None
        self.address: Address = self._socket.getsockname()[:2]
        self._targets: dict[Address, tuple[object, ...]] = {}

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, data: bytes, to: Address) -> None:
        """The first datagram to a name waits for it to be looked up, or raises `NetworkError`."""
        target = self._targets.get(to) or self._resolve(to)
        try:  # noqa: SIM105 (`suppress` would cost more than the call)
            self._socket.sendto(data, target)
        except OSError:
            pass  # a full buffer or a missing route is one more lost datagram

    def receive(self) -> list[tuple[bytes, Address]]:
        datagrams = []
        read = self._socket.recvfrom
        for _ in range(DATAGRAMS_PER_RECEIVE_MAX):
            try:
                # One byte more, so that a datagram which is too long still looks it.
                data, source = read(DATAGRAM_BYTES_MAX + 1)
            except BlockingIOError:
                break
            except OSError:
                continue  # Windows reports an earlier datagram's failure here
            host = source[0]
            if len(source) > 2 and source[3]:
                host = f"{host}%{source[3]}"
            elif "." in host:
                host = host.removeprefix(MAPPED)
            datagrams.append((data, (host, source[1])))
        return datagrams

    def close(self) -> None:
        self._socket.close()

    def _resolve(self, to: Address) -> tuple[object, ...]:
        is_dual = self.address[0] == "::"
        try:
            family, target = _look_up(*to, socket.AF_UNSPEC if is_dual else self._socket.family)
        except (OSError, UnicodeError) as error:
            raise NetworkError(
                f"Cannot find a way to {to[0]}: {getattr(error, 'strerror', error)}. "
                "Check this machine's network, and the address that the server gives out."
            ) from None
        if family != self._socket.family:
            target = (f"{MAPPED}{target[0]}", target[1])
        if len(self._targets) >= TARGETS_KEPT:
            self._targets.clear()
        self._targets[to] = target
        return target


def _look_up(host: str, port: int, family: int) -> tuple[int, tuple[object, ...]]:
    found = socket.getaddrinfo(host, port, family, socket.SOCK_DGRAM)
    # A name with both kinds of address is more often served on its IPv4 one.
    best = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return best[0], best[4]


def _bound(host: str, port: int) -> socket.socket:
    if not 0 <= port < 1 << 16:
        raise OverflowError("a port is from 0 to 65535")
    host = host or ("::" if socket.has_dualstack_ipv6() else "0.0.0.0")
    family, target = _look_up(host, port, socket.AF_UNSPEC)
    opened = socket.socket(family, socket.SOCK_DGRAM)
    try:
        if host == "::":
            opened.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        for buffer in (socket.SO_RCVBUF, socket.SO_SNDBUF):
            with suppress(OSError):
                opened.setsockopt(socket.SOL_SOCKET, buffer, BUFFER_BYTES)
        opened.setblocking(False)
        opened.bind(target)
    except OSError:
        opened.close()
        raise
    return opened
