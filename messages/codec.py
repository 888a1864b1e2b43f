"""A message on the wire: a msgpack header, then each numpy column as a raw part."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np

from tickwork.messages.errors import ProtocolError
from tickwork.messages.orders import decode_ref, encode_ref
from tickwork.messages.protocol import PROTOCOL_VERSION, Message

# Limits on what the kernel accepts. What it sends is as large as the world makes it.
MESSAGE_BYTES_MAX = 64 * 2**20
COLUMN_DTYPES = frozenset(
    ("|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f4", "<f8")
)
# TypeError is for a map whose key is itself a map.
UNREADABLE = (msgspec.DecodeError, ValueError, TypeError, OverflowError, RecursionError)


class _Versioned(msgspec.Struct):
    version: int = 0


class _ColumnHeader(msgspec.Struct):
    dtype: str
    shape: list[int]
    part: int


class Codec:
    """Encodes any message and decodes those in `accepted`. One serves one thread."""

    def __init__(self, accepted: Any) -> None:
        self._parts: Any = []
        self._encode = msgspec.msgpack.Encoder(enc_hook=self._encode_custom).encode
        self._decode = msgspec.msgpack.Decoder(
            accepted, dec_hook=self._decode_column, ext_hook=decode_ref
        ).decode

    def encode(self, message: Message) -> list[Any]:
        message.version = PROTOCOL_VERSION
        parts: list[Any] = [b""]
        self._parts = parts
        parts[0] = self._encode(message)
        return parts

    def decode(self, parts: Sequence[Any]) -> Any:
        """Columns come back as read-only views of `parts`."""
        self._parts = parts
        try:
            message = self._decode(parts[0])
        except UNREADABLE as error:
            # Another version's messages may have any shape, and its number explains more.
            with suppress(*UNREADABLE):
                _check_version(msgspec.msgpack.decode(parts[0], type=_Versioned).version)
            raise ProtocolError(f"malformed message: {str(error)[:300]}") from None
        if message.version != PROTOCOL_VERSION:
            _check_version(message.version)
        return message

    def _encode_custom(self, value: object) -> object:
        if not isinstance(value, np.ndarray):
            return encode_ref(value)
        self._parts.append(np.ascontiguousarray(value))
        return _ColumnHeader(value.dtype.str, list(value.shape), len(self._parts) - 1)

    def _decode_column(self, _: type, described: object) -> np.ndarray:
        header = msgspec.convert(described, _ColumnHeader)
        if header.dtype not in COLUMN_DTYPES:
            raise ValueError(f"a column cannot have the dtype {header.dtype!r}")
        if not 0 < header.part < len(self._parts):
            raise ValueError(f"a column names part {header.part}, which is not there")
        column = np.frombuffer(self._parts[header.part], header.dtype).reshape(header.shape)
        column.flags.writeable = False
        return column


def _check_version(version: int) -> None:
    if version != PROTOCOL_VERSION:
        raise ProtocolError(
            f"the message has protocol version {version}, and this side speaks "
            f"{PROTOCOL_VERSION}. Run the same release of Tickwork on both sides."
        )
