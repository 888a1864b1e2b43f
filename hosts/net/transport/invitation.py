"""The code that a player pastes: where a server is, who it is, and the way into one room."""

import base64
import ipaddress
import re
import struct
import unicodedata
from dataclasses import dataclass, field
from hashlib import blake2s

from tickwork.hosts.net.links import Address
from tickwork.hosts.net.transport.identity import SHORT_BYTES
from tickwork.messages.errors import TickworkError

# Crockford's alphabet, which has no letters that look like digits.
ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
STANDARD = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
LOOKALIKES = str.maketrans("oil", "011")
WRAPPING = "\"'`<>.,\u2018\u2019\u201c\u201d"
TEXT_LENGTH_MAX = 2000
CHECKSUM_BYTES = 3

# The format's version, and the kind of host.
IPV4, IPV6, NAME = 0x10, 0x11, 0x12
FIXED = struct.Struct(f"!BHH{SHORT_BYTES}s{SHORT_BYTES}s")
HOST_NAME = re.compile(r"(?=.{1,253}\Z)([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")
# Shorter than any code, so that a code with a stray dot is not taken for one.
ADDRESS = re.compile(r"(?=.{1,50}\Z)(localhost|[\w\[\]-]*[.:][\w.:\[\]-]+)")
AGAIN = "Copy the whole code again from the server."


class InvitationError(TickworkError, ValueError):
    """A code that cannot be read, or an address that cannot be put in one."""


@dataclass(frozen=True, slots=True)
class Invitation:
    host: str
    port: int
    room: int
    fingerprint: bytes
    secret: bytes = field(repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "host", _plain_host(self.host))
        if not 0 < self.port < 1 << 16:
            raise InvitationError(f"An invitation's port is from 1 to 65535, not {self.port}.")

    @property
    def address(self) -> Address:
        return self.host, self.port

    def __str__(self) -> str:
        try:
            numeric = ipaddress.ip_address(self.host)
            kind, host = IPV4 if numeric.version == 4 else IPV6, numeric.packed
        except ValueError:
            kind, host = NAME, self.host.encode()
        data = FIXED.pack(kind, self.port, self.room, self.fingerprint, self.secret) + host
        text = base64.b32encode(data + _checksum(data)).decode().rstrip("=")
        return text.translate(str.maketrans(STANDARD, ALPHABET))

    @classmethod
    def parse(cls, code: str) -> "Invitation":
        """Spaces, dashes, line breaks, quotes and letter case make no difference."""
        data = _checked_bytes(_letters(code))
        kind, port, room, fingerprint, secret = FIXED.unpack_from(data)
        host = data[FIXED.size :]
        if kind == NAME:
            name = host.decode("ascii", "replace")
        elif (kind, len(host)) in ((IPV4, 4), (IPV6, 16)):
            name = str(ipaddress.ip_address(host))
        else:
            raise InvitationError(
                "This invitation is from another version of Tickwork. Use the server's version."
            )
        return cls(name, port, room, fingerprint, secret)


def _plain_host(host: str) -> str:
    try:
        # A zone means something only on the machine that wrote it.
        return str(ipaddress.ip_address(host.strip("[]").partition("%")[0]))
    except ValueError:
        pass
    try:
        name = host.encode("idna").decode().lower()
    except UnicodeError:
        name = ""
    if not HOST_NAME.fullmatch(name):
        raise InvitationError(
            f"{host[:80]!r} is not a host. Give an IP address or a name, without a port."
        )
    return name


def _letters(code: str) -> str:
    if len(code) > TEXT_LENGTH_MAX:
        raise InvitationError(f"This is too long to be an invitation code. {AGAIN}")
    # Mail and chat programs put in invisible marks, and dashes of their own.
    kept = "".join(
        letter
        for letter in unicodedata.normalize("NFKC", code)
        if not letter.isspace() and unicodedata.category(letter) not in ("Cf", "Pd")
    )
    if ADDRESS.fullmatch(kept.strip(WRAPPING)):
        raise InvitationError(
            "This is an address, and joining takes an invitation code, which has the address in "
            "it. `tickwork serve` prints one, and a host's lobby shows one."
        )
    letters = kept.strip(WRAPPING).lower().translate(LOOKALIKES)
    if not letters:
        raise InvitationError("The invitation code is empty. Paste the one that the server shows.")
    for place, letter in enumerate(letters, 1):
        if letter not in ALPHABET:
            raise InvitationError(
                f"Character {place} of the invitation code is {letter!r}, which no code has. "
                + AGAIN
            )
    return letters


def _checked_bytes(letters: str) -> bytes:
    standard = letters.translate(str.maketrans(ALPHABET, STANDARD))
    whole = base64.b32decode(standard + "A" * (-len(standard) % 8))[: len(standard) * 5 // 8]
    data, checksum = whole[:-CHECKSUM_BYTES], whole[-CHECKSUM_BYTES:]
    if len(data) <= FIXED.size:
        raise InvitationError(
            f"The invitation code is cut short, at {len(letters)} characters. {AGAIN}"
        )
    if checksum != _checksum(data) or len(letters) * 5 % 8 >= 5:
        raise InvitationError(
            f"The invitation code has a wrong, missing or extra character. {AGAIN}"
        )
    return data


def _checksum(data: bytes) -> bytes:
    return blake2s(data, digest_size=CHECKSUM_BYTES).digest()
