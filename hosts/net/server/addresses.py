"""The address that invitations name. Finding it asks only this machine's own tables."""

import re
import socket
from pathlib import Path

from tickwork.hosts.net.links import Address
from tickwork.messages.errors import ContentError

_ANY = ("", "0.0.0.0", "::")
_LOOPBACK = "127.0.0.1"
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
    import psutil  # a server that is told its address need not pay

    routed, states = _default_interfaces(), psutil.net_if_stats()
    found = [
        # With no table of routes, a home's network is likelier than a virtual machine's.
        (name not in routed, not (routed or each.address.startswith("192.168.")), each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if each.family == socket.AF_INET and not each.address.startswith(("127.", "169.254."))
        if name not in states or states[name].isup
    ]
    return min(found, key=lambda entry: entry[:2])[2] if found else _LOOPBACK


def _default_interfaces() -> list[str]:
    """Only Linux has this table."""
    try:
        routes = [line.split() for line in Path("/proc/net/route").read_text().splitlines()]
    except OSError:
        return []
    return [route[0] for route in routes if route[1:2] == ["00000000"]]
