"""The key exchange: Noise_NXpsk0_25519_ChaChaPoly_SHA256.

    -> psk, e
    <- e, ee, s, es

The server sends its static key, so an invitation needs only that key's fingerprint.
"""

from copy import copy
from dataclasses import dataclass
from hashlib import sha256

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

PROTOCOL = b"Noise_NXpsk0_25519_ChaChaPoly_SHA256"
KEY_BYTES = 32
TAG_BYTES = 16


@dataclass(frozen=True, slots=True)
class Keys:
    sending: ChaCha20Poly1305
    receiving: ChaCha20Poly1305


def nonce(number: int) -> bytes:
    return (number << 32).to_bytes(12, "little")


def public_bytes(key: X25519PrivateKey) -> bytes:
    return key.public_key().public_bytes_raw()


class _Transcript:
    """Noise's symmetric state. Each key here seals one thing, so its nonce is always zero."""

    def __init__(self, prologue: bytes, shared_key: bytes) -> None:
        self.digest = self.chain = sha256(PROTOCOL).digest()
        self.mix_hash(prologue)
        self.chain, mixed, self.key = self.derive(shared_key, 3)
        self.mix_hash(mixed)

    def derive(self, material: bytes, count: int) -> list[bytes]:
        data = HKDF(SHA256(), count * KEY_BYTES, self.chain, b"").derive(material)
        return [data[at : at + KEY_BYTES] for at in range(0, len(data), KEY_BYTES)]

    def mix_hash(self, data: bytes) -> None:
        self.digest = sha256(self.digest + data).digest()

    def mix_ephemeral(self, public: bytes) -> None:
        self.mix_hash(public)
        self.chain, self.key = self.derive(public, 2)

    def mix_exchange(self, private: X25519PrivateKey, public: bytes) -> None:
        secret = private.exchange(X25519PublicKey.from_public_bytes(public))
        self.chain, self.key = self.derive(secret, 2)

    def seal(self, plain: bytes) -> bytes:
        sealed = ChaCha20Poly1305(self.key).encrypt(nonce(0), plain, self.digest)
        self.mix_hash(sealed)
        return sealed

    def open(self, sealed: bytes) -> bytes:
        plain = ChaCha20Poly1305(self.key).decrypt(nonce(0), sealed, self.digest)
        self.mix_hash(sealed)
        return plain

    def split(self) -> list[ChaCha20Poly1305]:
        return [ChaCha20Poly1305(key) for key in self.derive(b"", 2)]


class Initiator:
    def __init__(
        self, prologue: bytes, shared_key: bytes, payload: bytes, ephemeral: X25519PrivateKey
    ) -> None:
        self._ephemeral = ephemeral
        self._transcript = _Transcript(prologue, shared_key)
        self._transcript.mix_ephemeral(public_bytes(ephemeral))
        self.message = public_bytes(ephemeral) + self._transcript.seal(payload)

    def finish(self, reply: bytes) -> tuple[Keys, bytes, bytes] | None:
        """The keys, the responder's static key and its payload. A bad reply changes nothing."""
        transcript = copy(self._transcript)
        ephemeral, static_end = reply[:KEY_BYTES], 2 * KEY_BYTES + TAG_BYTES
        try:
            transcript.mix_ephemeral(ephemeral)
            transcript.mix_exchange(self._ephemeral, ephemeral)
            static = transcript.open(reply[KEY_BYTES:static_end])
            transcript.mix_exchange(self._ephemeral, static)
            payload = transcript.open(reply[static_end:])
        except (InvalidTag, ValueError):
            return None
        return Keys(*transcript.split()), static, payload


def respond(
    prologue: bytes,
    shared_key: bytes,
    message: bytes,
    payload: bytes,
    static: X25519PrivateKey,
    ephemeral: X25519PrivateKey,
) -> tuple[Keys, bytes] | None:
    """The keys and the reply, or None if the message is bad."""
    transcript = _Transcript(prologue, shared_key)
    theirs = message[:KEY_BYTES]
    try:
        transcript.mix_ephemeral(theirs)
        transcript.open(message[KEY_BYTES:])
        transcript.mix_ephemeral(public_bytes(ephemeral))
        transcript.mix_exchange(ephemeral, theirs)
        reply = public_bytes(ephemeral) + transcript.seal(public_bytes(static))
        transcript.mix_exchange(static, theirs)
        reply += transcript.seal(payload)
    except (InvalidTag, ValueError):
        return None
    return Keys(*reversed(transcript.split())), reply
