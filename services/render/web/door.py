"""The run's address on the web, and who is let in at it."""

import hmac
import ipaddress
import secrets
import socket
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from tickwork.messages.errors import ContentError

RECORD = "browser.json"


class Door(msgspec.Struct, frozen=True):
    """Kept in the run's folder, so that the next renderer answers at the same address."""

    host: str
    port: int
    token: str

    @property
    def url(self) -> str:
        name = socket.gethostname() if self.host in ("0.0.0.0", "::") else self.host
        return f"http://{f'[{name}]' if ':' in name else name}:{self.port}/{self.token}/"

    def listen(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        return socket.create_server((self.host, self.port), family=family)

    def resource(self, path: str, hosts: list[str], origins: list[str]) -> str | None:
        """What a request with these headers asks for, or None if it is refused."""
        token, _, name = path.partition("?")[0].removeprefix("/").partition("/")
        has_token = hmac.compare_digest(token.encode(errors="replace"), self.token.encode())
        if not (has_token and len(hosts) == 1 and self._answers_to(hosts[0])):
            return None
        own = f"http://{hosts[0]}", f"https://{hosts[0]}"
        return name if all(origin in own for origin in origins) else None

    def _answers_to(self, host: str) -> bool:
        """Any other name could be a stranger's that points here. The port may be a tunnel's."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name not in ("localhost", urlsplit(self.url).hostname):
                ipaddress.ip_address(name)
        except ValueError:
            return False
        return True


def open_door(folder: Path, host: str, port: int) -> tuple[Door, socket.socket | None]:
    """With no socket if it is an earlier renderer's door, which may still be holding it."""
    record = folder / RECORD
    if record.exists():
        earlier = msgspec.json.decode(record.read_bytes(), type=Door)
        if earlier.host == host and port in (0, earlier.port):
            return earlier, None
    token = secrets.token_urlsafe(24)
    try:
        listening = Door(host, port, token).listen()
    except (OSError, TypeError) as error:  # the second is for a name that cannot be encoded
        raise ContentError(
            f"render: cannot listen on {host}, port {port}: {getattr(error, 'strerror', error)}. "
            "Choose another `host` or `port`. Port 0 is any that is free."
        ) from None
    door = Door(host, listening.getsockname()[1], token)
    draft = record.with_suffix(".new")
    draft.write_bytes(msgspec.json.encode(door))
    draft.replace(record)
    return door, listening


def is_loopback(listening: socket.socket) -> bool:
    return ipaddress.ip_address(listening.getsockname()[0]).is_loopback
