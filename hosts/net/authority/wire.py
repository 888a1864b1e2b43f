"""A view as it is held at both ends, and the message that turns one into a later one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
import zstandard
from msgspec import Meta, Raw, Struct
from xxhash import xxh3_64_intdigest

from tickwork.hosts.net.authority.sheets import Change, difference, patched
from tickwork.kernel.plain import pack
from tickwork.messages.errors import ProtocolError

VIEW_BYTES_MAX = 64 * 2**20
SHEETS_MAX = BLOBS_MAX = 4096
# How many views the server keeps for a member to acknowledge, and whose news it sends again.
KEPT_VIEWS = 128
# A blob at least this long is sent as a difference.
_LONG_BLOB_BYTES = 256
# Blobs, besides the fields of states, which have a dot. The last is also a store's name.
OWN, INPUT, STREAMS, RULES, SCRIPT = "own", "input", "streams", "rules", "script"

T = TypeVar("T")
Count = Annotated[int, Meta(ge=0, lt=2**53)]
Label = Annotated[int, Meta(ge=0, le=2**63 - 1)]
# The width of a sheet, and which of its columns hold texts.
Shape = tuple[int, list[int]]


class Answer(Struct, array_like=True, frozen=True):
    """What became of one of a player's own calls. `refused` is empty if it was carried out."""

    tick: Count
    batch: Count
    name: str
    refused: str = ""
    entity: Label = 0


class Tie(Struct, array_like=True, frozen=True):
    """A new entity that its player may have predicted, and the activation that made it, if any."""

    entity: Label
    tick: Count
    origin: Label = 0
    count: Label = 0


class News(Struct, array_like=True):
    """What happened between one view and the next. It is sent until that is acknowledged."""

    number: Count
    # Each is its name, its data packed, and its tick.
    events: list[tuple[str, bytes, Count]] = []
    # The rules' journal as stored rows, and the number of the first.
    first_row: Count = 0
    rows: bytes = b""
    answers: list[Answer] = []
    ties: list[Tie] = []


class Heading(Struct, array_like=True, frozen=True):
    """Views count from 1 for each member."""

    number: Count = 0
    tick: Count = 0
    taken_batch: Count = 0
    taken_tick: Count = 0
    is_last: bool = False


class Message(Struct, array_like=True):
    heading: Heading
    # The number of the view that it is a difference from, or 0 for the empty one.
    base: Count
    emptied: list[str]
    changes: list[Change]
    texts: list[bytes]
    # None removes one.
    blobs: dict[str, bytes | None]
    blob_patches: dict[str, bytes]
    news: list[Raw]


@dataclass(slots=True, eq=False)
class Contents:
    """All that a member is told of one tick. No sheet is empty."""

    heading: Heading = field(default_factory=Heading)
    sheets: dict[str, np.ndarray] = field(default_factory=dict)
    blobs: dict[str, bytes] = field(default_factory=dict)
    # By their words. Only a client keeps them here.
    texts: dict[int, bytes] = field(default_factory=dict)


def word_of(text: bytes) -> int:
    return xxh3_64_intdigest(text) >> 1


class Encoder:
    def __init__(self, shape_of: Callable[[str], Shape]) -> None:
        self._shape_of, self._compress = shape_of, zstandard.ZstdCompressor(level=1).compress

    def encode(
        self, view: Contents, base: Contents, texts: Mapping[int, bytes], news: list[Raw]
    ) -> bytes:
        words: set[int] = set()
        changes = [
            difference(name, base.sheets.get(name), rows, self._shape_of(name)[1], words)
            for name, rows in view.sheets.items()
        ]
        blobs: dict[str, bytes | None] = {n: None for n in base.blobs if n not in view.blobs}
        patches = {}
        for name, data in view.blobs.items():
            if data != (before := base.blobs.get(name)):
                if before and min(len(before), len(data)) >= _LONG_BLOB_BYTES:
                    patches[name] = _blob_patch(before, data)
                else:
                    blobs[name] = data
        message = Message(
            view.heading,
            base.heading.number,
            [name for name in base.sheets if name not in view.sheets],
            [change for change in changes if change],
            [texts[word] for word in sorted(words)],
            blobs,
            patches,
            news,
        )
        return self._compress(pack(message))


def _dictionary(data: bytes) -> Any:
    return zstandard.ZstdCompressionDict(data, dict_type=zstandard.DICT_TYPE_RAWCONTENT)


@lru_cache(16)  # most members have the same of both
def _blob_patch(before: bytes, data: bytes) -> bytes:
    return zstandard.ZstdCompressor(level=3, dict_data=_dictionary(before)).compress(data)


def _inflate(data: bytes, bytes_max: int, before: bytes = b"") -> bytes:
    try:
        if not 0 <= zstandard.frame_content_size(data) <= bytes_max:
            raise ProtocolError(f"a view unpacks to more than {VIEW_BYTES_MAX} bytes")
        dictionary = _dictionary(before) if before else None
        return zstandard.ZstdDecompressor(dict_data=dictionary).decompress(data)
    except zstandard.ZstdError as error:
        raise ProtocolError(f"a view does not unpack ({error})") from None


def decoded(data: bytes | Raw, kind: type[T]) -> T:
    try:
        return msgspec.msgpack.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ProtocolError(f"a view is malformed: {error}") from None


def decode(data: bytes) -> Message:
    return decoded(_inflate(data, VIEW_BYTES_MAX), Message)


def apply(message: Message, base: Contents, shape_of: Callable[[str], Shape]) -> Contents:
    """The view that the server held. `base` is left as it is."""
    emptied = set(message.emptied)
    sheets = {name: rows for name, rows in base.sheets.items() if name not in emptied}
    names = {change.name for change in message.changes}
    if len(names) < len(message.changes) or len(names | sheets.keys()) > SHEETS_MAX:
        raise ProtocolError(f"a view changes a sheet twice, or has over {SHEETS_MAX}")
    for change in message.changes:
        sheets[change.name] = patched(sheets.get(change.name), change, shape_of(change.name)[0])
    sheets = {name: rows for name, rows in sheets.items() if len(rows)}
    known = base.texts | {word_of(text): text for text in message.texts}
    words: set[int] = set()
    for name, rows in sheets.items():
        words.update(rows[:, shape_of(name)[1]].ravel().tolist())
    if not words <= known.keys():
        raise ProtocolError("a view names a text that it has not brought")
    texts = {word: known[word] for word in words}
    room = VIEW_BYTES_MAX - sum(rows.nbytes for rows in sheets.values())
    blobs = _blobs(message, base, room - sum(map(len, texts.values())))
    return Contents(message.heading, sheets, blobs, texts)


def _blobs(message: Message, base: Contents, room: int) -> dict[str, bytes]:
    merged = {**base.blobs, **message.blobs}
    patches = message.blob_patches
    blobs = {n: data for n, data in merged.items() if data is not None and n not in patches}
    room -= sum(map(len, blobs.values()))
    if room < 0 or len(blobs) + len(patches) > BLOBS_MAX:
        raise ProtocolError(f"a view has over {VIEW_BYTES_MAX} bytes, or {BLOBS_MAX} blobs")
    for name, patch in patches.items():
        blobs[name] = _inflate(patch, room, base.blobs.get(name, b""))
        room -= len(blobs[name])
    return blobs
