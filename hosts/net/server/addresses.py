"""The address that invitations name. Finding it asks only this machine's own tables."""

import fcntl
import re
import socket
import struct
from contextlib import suppress
from pathlib import Path

from tickwork.hosts.net.links import Address
from tickwork.messages.errors import ContentError

_ANY = ("", "0.0.0.0", "::")
_LOOPBACK = "127.0.0.1"
# Linux's request for an interface's IPv4 address, and where its answer has that.
_GET_ADDRESS, _ADDRESS = 0x8915, slice(20, 24)
_WITH_PORT = re.compile(r"(\[[^\]]+\]|[^:]+):(\d{1,5})")


def advertised(given: str | None, bound: Address) -> Address:
    """`given` is HOST or HOST:PORT, with an IPv6 address in brackets if it has a port."""
    host, port = bound
    if given:
        with_port = _WITH_PORT.fullmatch(given.strip())
        host, port = (with_port[1], int(with_port[2])) if with_port else (given.strip(), port)
        if host.strip("[]") in _ANY or not 0 < port < 2**16:
            raise ContentError(
                f"--advertise {given}: give the HOST or HOST:PORT that players reach"
            )
    return (_own_address() if host in _ANY else host), port


def _own_address() -> str:
    """That of the interface with the default route, or else of any that is not the loopback."""
    routed = _default_interfaces()
    with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as asker:
        for name in [*routed, *(name for _, name in socket.if_nameindex())]:
            with suppress(OSError):
                answer = fcntl.ioctl(asker, _GET_ADDRESS, struct.pack("256s", name.encode()))
                if not (address := socket.inet_ntoa(answer[_ADDRESS])).startswith("127."):
                    return address
    return _LOOPBACK


def _default_interfaces() -> list[str]:
    try:
        routes = [line.split() for line in Path("/proc/net/route").read_text().splitlines()]
    except OSError:
        return []
    return [route[0] for route in routes if route[1:2] == ["00000000"]]
