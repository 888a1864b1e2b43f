"""Many of a game's small files as one in a state folder, since making each costs milliseconds."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from msgspec import DecodeError, msgpack

from tickwork.hosts.saves.files import read_file
from tickwork.messages.errors import ContentError

SUFFIX = ".bundle"
_SMALL_BYTES = 2**16
_FILES_MIN, _FILES_MAX = 32, 2048


def bundled(blobs: Mapping[str, bytes]) -> Iterator[tuple[str, bytes, list[str]]]:
    """The name and bytes of each file to write, with the hashes of the blobs that it holds."""
    small = [digest for digest, data in blobs.items() if len(data) <= _SMALL_BYTES]
    small = small if len(small) >= _FILES_MIN else []
    for start in range(0, len(small), _FILES_MAX):
        digests = small[start : start + _FILES_MAX]
        data = msgpack.encode({digest: blobs[digest] for digest in digests})
        yield sha256(data).hexdigest() + SUFFIX, data, digests
    for digest in blobs.keys() - small:
        yield digest, blobs[digest], [digest]


def bundles_in(folder: Path) -> Iterator[tuple[str, dict[str, bytes]]]:
    """Each whole one's name, and its blobs by hash."""
    for path in folder.glob(f"*{SUFFIX}"):
        with suppress(ContentError, DecodeError):
            if sha256(data := read_file(path)).hexdigest() == path.stem:
                yield path.name, msgpack.decode(data, type=dict[str, bytes])
