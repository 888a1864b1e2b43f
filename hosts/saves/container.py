"""A save's outer layer: tagged, versioned, checksummed sections. docs/formats.md has the layout."""

import struct
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import zstandard
from xxhash import xxh3_64, xxh3_64_intdigest

from tickwork.messages.errors import ContentError

# The first byte and the line ending show up a transfer that took the file for text.
MAGICS = {"save": b"\x89TWSAVE\n", "recording": b"\x89TWREC\r\n"}
MAGIC = MAGICS["save"]
VERSION = 1
# Unpacked, and all sections together.
SAVE_BYTES_MAX = 2**32
_HEADER = struct.Struct("<8sHI")
_SECTION = struct.Struct("<4sHHQQ")
_CHECKSUM = struct.Struct("<Q")
_COMPRESSED = 1
_COMPRESSED_BYTES_MIN = 128


class Section(NamedTuple):
    tag: bytes
    version: int
    data: bytes | memoryview


class Damaged(Exception):
    """Says what is wrong with a file, for whoever knows the file's name to report."""


class TooNew(ContentError):
    def __init__(self, place: object, what: str, version: int, known: int) -> None:
        super().__init__(
            f"{place}: {what} has version {version}, and this Tickwork reads up to {known}. "
            "Upgrade Tickwork to open it."
        )


def damaged(place: object, cause: object) -> ContentError:
    return ContentError(f"{place}: the file is damaged: {cause}. Use another copy of it.")


def check_kind(data: memoryview, kind: str, place: object) -> None:
    start = data[: len(MAGIC)].tobytes()
    for other, magic in MAGICS.items():
        if start == magic and other != kind:
            raise ContentError(f"{place}: this is a {other}, not a {kind}")
    if not MAGICS[kind].startswith(start):
        raise ContentError(
            f"{place}: this is not a Tickwork {kind}, or its first bytes are damaged"
        )


def compress(data: bytes | memoryview) -> bytes:
    return zstandard.ZstdCompressor(level=1).compress(data)


def decompress(data: bytes | memoryview, bytes_max: int) -> bytes:
    try:
        if not 0 <= zstandard.frame_content_size(data) <= bytes_max:
            raise Damaged(f"a part of it unpacks to more than {bytes_max} bytes")
        return zstandard.ZstdDecompressor().decompress(data)
    except zstandard.ZstdError as error:
        raise Damaged(f"a part of it does not unpack ({error})") from None


def pack_sections(sections: Iterable[Section], compressed: bool = True) -> bytes:
    parts: list[bytes | memoryview] = []
    count = 0
    for tag, version, data in sections:
        squeeze = compressed and len(data) >= _COMPRESSED_BYTES_MIN
        stored = compress(data) if squeeze else data
        head = _SECTION.pack(tag, version, _COMPRESSED * squeeze, len(stored), len(data))
        parts += [head, stored, _checksum(head, stored)]
        count += 1
    header = _HEADER.pack(MAGIC, VERSION, count)
    return b"".join([header, _CHECKSUM.pack(xxh3_64_intdigest(header)), *parts])


def _checksum(head: bytes | memoryview, stored: bytes | memoryview) -> bytes:
    hasher = xxh3_64(head)
    hasher.update(stored)
    return _CHECKSUM.pack(hasher.intdigest())


def unpack_sections(
    data: bytes | memoryview, known: Mapping[bytes, int], place: object, bytes_max: int = 0
) -> list[Section]:
    """The sections whose tags are `known`, once every byte of the file has been checked."""
    view = memoryview(data)
    check_kind(view, "save", place)
    try:
        header, at = _take(view, 0, _HEADER.size)
        check, at = _take(view, at, _CHECKSUM.size)
        if _CHECKSUM.unpack(check)[0] != xxh3_64_intdigest(header):
            raise Damaged("its header fails its checksum")
        _, version, count = _HEADER.unpack(header)
        if version > VERSION:
            raise TooNew(place, "the save", version, VERSION)
        return _sections(view, at, count, known, place, bytes_max or SAVE_BYTES_MAX)
    except Damaged as cause:
        raise damaged(place, cause) from None


def _sections(
    view: memoryview, at: int, count: int, known: Mapping[bytes, int], place: object, bytes_max: int
) -> list[Section]:
    sections, room = [], bytes_max
    for _ in range(count):
        start = at
        head, at = _take(view, at, _SECTION.size)
        tag, version, flags, stored_size, size = _SECTION.unpack(head)
        stored, at = _take(view, at, stored_size)
        check, at = _take(view, at, _CHECKSUM.size)
        if check != _checksum(head, stored):
            raise Damaged(f"the section at byte {start} fails its checksum")
        if tag in known:
            if version > known[tag]:
                raise TooNew(place, f"its section {tag.decode()}", version, known[tag])
            if flags > _COMPRESSED:
                raise TooNew(
                    place, f"the packing of its section {tag.decode()}", flags, _COMPRESSED
                )
            if (room := room - size) < 0:
                raise ContentError(f"{place}: it unpacks to over the limit of {bytes_max} bytes")
            sections.append(Section(tag, version, decompress(stored, size) if flags else stored))
    if at != len(view):
        raise Damaged(f"there are {len(view) - at} stray bytes after its last section")
    return sections


def _take(view: memoryview, at: int, size: int) -> tuple[memoryview, int]:
    if at + size > len(view):
        raise Damaged(f"it is cut short at byte {len(view)}")
    return view[at : at + size], at + size
