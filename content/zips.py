"""The ZIP file around a pack, which may come from anyone and from any tool."""

import bz2
import io
import lzma
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy

from tickwork.content.origins import FILE_BYTES_MAX, FILES_MAX
from tickwork.messages.errors import ContentError

MANIFEST = "tickwork-pack.json"
PATH_BYTES_MAX = 1024
# With the folders and the litter that other tools add.
MEMBERS_MAX = 4 * FILES_MAX
_DIRECTORY_BYTES_MAX = 64 * 2**20
_ENCRYPTED, _UTF8 = 0x1, 0x800
_LITTER = ("__macosx", ".ds_store", "thumbs.db", "desktop.ini")
# What zipfile and its decompressors raise for bytes that make no sense.
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, OverflowError,
    NotImplementedError,
)  # fmt: skip


def damaged(cause: str) -> ContentError:
    return ContentError(f"the pack is damaged: {cause}. Get another copy, or pack the game again.")


@contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise damaged(f"{what} cannot be read ({str(error)[:200] or 'it is cut short'})") from None


def open_archive(file: io.BufferedReader) -> zipfile.ZipFile:
    is_zip = file.read(2) == b"PK"
    with _reading("its list of files"):
        # The size of the list, before zipfile makes an object of each line in it.
        ending = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        if not ending and is_zip:
            raise damaged("it is cut short, or its end is spoiled")
        if not ending:
            raise ContentError("it is not a pack. Make one with `tickwork pack GAME`.")
        if ending[zipfile._ECD_SIZE] > _DIRECTORY_BYTES_MAX:  # type: ignore[attr-defined]
            raise damaged(f"its list of files is over the limit of {_DIRECTORY_BYTES_MAX} bytes")
        return zipfile.ZipFile(file)


def members_of(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """By path, without folders and litter, or the one folder that a tool has put around them."""
    if len(archive.infolist()) > MEMBERS_MAX:
        raise ContentError(f"a pack may have {FILES_MAX} files at most")
    named = []
    for member in archive.infolist():
        name = _name_of(member).removeprefix("./")
        if name:
            _check_path(name.removesuffix("/"))
        if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
            raise ContentError(f"{name!r} is a link or a device, which a pack may not hold")
        parts = name.lower().split("/")
        if parts[-1] and parts[0] not in _LITTER and parts[-1] not in _LITTER:
            named.append((name, member))
    tops = [name.removesuffix(MANIFEST) for name, _ in named if name.split("/")[-1] == MANIFEST]
    if not tops:
        raise ContentError(
            f"it is a ZIP file with no {MANIFEST}, so it is not a pack, or is a damaged one. "
            "Unpack it and run the folder, or make a pack with `tickwork pack GAME`."
        )
    top = min(tops, key=len)
    if outside := [name for name, _ in named if not name.startswith(top)]:
        raise damaged(f"it holds {outside[0]!r}, which its manifest does not list")
    check_paths(name for name, _ in named)
    return {name.removeprefix(top): member for name, member in named}


def _name_of(member: zipfile.ZipInfo) -> str:
    """Some tools write UTF-8 without saying so."""
    name = member.orig_filename
    if not member.flag_bits & _UTF8 and not name.isascii():
        try:
            return name.encode("cp437").decode()
        except UnicodeError:
            pass
    return name


def _check_path(path: str) -> None:
    cause = ""
    if not path.isprintable():
        cause = "has a character that is not plain text"
    elif len(path.encode()) > PATH_BYTES_MAX:
        cause = f"is over {PATH_BYTES_MAX} bytes long"
    elif "\\" in path:
        cause = "has a backslash"
    elif re.match(r"/|[A-Za-z]:", path) or not {"", ".", ".."}.isdisjoint(path.split("/")):
        cause = "could lead out of the pack"
    if cause:
        raise ContentError(f"the path {path[:200]!r} {cause}")


def check_paths(paths: Iterable[str]) -> None:
    """Two names must stay two on any disk that the pack is unzipped to."""
    seen: dict[str, str] = {}
    for path in paths:
        _check_path(path)
        if (key := unicodedata.normalize("NFC", path).casefold()) in seen:
            cause = (
                "is there twice"
                if seen[key] == path
                else f"differs from {seen[key]!r} only by case"
            )
            raise ContentError(f"the path {path!r} {cause}")
        seen[key] = path


def unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Never much more than its stated size, whatever it would inflate to."""
    name, size = repr(member.filename), member.file_size
    if member.flag_bits & _ENCRYPTED:
        raise ContentError(f"{name} needs a password, or the pack is damaged")
    with _reading(name):
        if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            with archive.open(member) as stream:
                return stream.read(size + 1)
        # zipfile puts no bound on what the other methods give.
        if member.compress_type == zipfile.ZIP_BZIP2:
            return bz2.BZ2Decompressor().decompress(_raw(archive, member), size)
        if member.compress_type == zipfile.ZIP_LZMA:
            raw = _raw(archive, member)
            alone = raw[4:9] + b"\xff" * 8 + raw[9:]  # its properties, an unknown size, its data
            return lzma.LZMADecompressor(lzma.FORMAT_ALONE, FILE_BYTES_MAX).decompress(alone, size)
    raise damaged(f"{name} is compressed by method {member.compress_type}, which is not read")


def _raw(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    stored = copy(member)
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, member.compress_size
    del stored.CRC
    with archive.open(stored) as stream:
        return stream.read(2 * member.file_size + 1024)
