"""A server's one secret, and the keys that follow from it."""

import secrets
from dataclasses import dataclass, field
from hashlib import blake2s

# Of a room's secret and of a server's fingerprint: 112 bits each.
SHORT_BYTES = 14
MAC_BYTES = 16


def mac(key: bytes, data: bytes, size: int = MAC_BYTES) -> bytes:
    return blake2s(data, key=key, digest_size=size).digest()


def fingerprint(public_key: bytes) -> bytes:
    return blake2s(public_key, digest_size=SHORT_BYTES).digest()


@dataclass(frozen=True, slots=True)
class Identity:
    """Keep `secret`, privately, and a restarted server honours the same invitations."""

    secret: bytes = field(default_factory=lambda: secrets.token_bytes(32), repr=False)

    def __post_init__(self) -> None:
        if len(self.secret) != 32:
            raise ValueError(f"A server's identity is 32 bytes, and this has {len(self.secret)}.")

    @classmethod
    def generate(cls) -> "Identity":
        return cls()

    def private_key(self) -> bytes:
        return mac(self.secret, b"static", 32)

    def room_secret(self, room: int) -> bytes:
        return mac(self.secret, b"room" + room.to_bytes(2), SHORT_BYTES)

    def notice_key(self, link_id: bytes) -> bytes:
        """With it a server that has lost all else can still tell a client so."""
        return mac(self.secret, b"notice" + link_id)
