"""Sockets between the processes of one run, each at `ipc://FOLDER/NAME` in a private folder.

Where ZeroMQ has no ipc, as on Windows, that path holds a file instead. It names a port of the
loopback and a CURVE key pair, which both ends use and which alone is let in.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import zmq

from tickwork.messages.errors import ContentError

if TYPE_CHECKING:
    from tickwork.messages.gate import Gate

_SCHEME, _LOOPBACK = "ipc://", "127.0.0.1"
# Below those that systems hand out, so that none is taken while its kernel is being restarted.
_PORTS = range(20_000, 32_768)
# Windows takes seconds to report a closed port, and tries again only after half of one.
_CONNECT_MS_MAX = 50


def has_ipc() -> bool:
    return zmq.has("ipc")


def is_local(address: str) -> bool:
    return address.startswith(_SCHEME)


def address_at(path: Path) -> str:
    return f"{_SCHEME}{path}"


def folder_of(address: str) -> Path:
    return Path(address.removeprefix(_SCHEME)).parent


def bind(socket: zmq.Socket[Any], address: str) -> "Gate | None":
    """With TCP, the socket needs a context of its own, and this returns that one's gate."""
    if has_ipc():
        socket.bind(address)
        return None
    from tickwork.messages.gate import Gate

    target, public, secret = _endpoint(address)
    socket.curve_secretkey, socket.curve_server = secret, True
    socket.zap_domain, socket.zap_enforce_domain = b"run", True
    # Before the bind, since a client that is refused once never tries again.
    gate = Gate(socket.context)
    gate.checks.append(public.__eq__)
    socket.bind(target)
    return gate


def connect(socket: zmq.Socket[Any], address: str) -> None:
    if not has_ipc():
        address, public, secret = _endpoint(address)
        socket.curve_publickey, socket.curve_secretkey = public, secret
        socket.curve_serverkey, socket.connect_timeout = public, _CONNECT_MS_MAX
    socket.connect(address)


def _endpoint(address: str) -> tuple[str, bytes, bytes]:
    """Whichever end comes first writes the file."""
    from tickwork.messages.system.locks import lock

    try:
        with open(address.removeprefix(_SCHEME), "a+b") as file:
            lock(file.fileno())
            if not file.seek(0, 2):
                target = f"tcp://{_LOOPBACK}:{_free_port()}".encode()
                file.write(b"\n".join([target, *zmq.curve_keypair(), b""]))
            file.seek(0)
            target, public, secret = file.read().split()
    except (OSError, ValueError):
        raise ContentError(f"{address}: no run is live there") from None
    return target.decode(), public, secret


def _free_port() -> int:
    import random
    import socket

    for port in random.SystemRandom().sample(_PORTS, 100):
        with socket.socket() as trial:
            try:
                trial.bind((_LOOPBACK, port))
            except OSError:
                continue
        return port
    raise ContentError(f"no TCP port of {_LOOPBACK} from {_PORTS[0]} to {_PORTS[-1]} is free")
