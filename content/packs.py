"""A game in one file: a ZIP of its files, and a manifest with the SHA-256 of each."""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

import msgspec

from tickwork.content.locate import is_entry, is_pack
from tickwork.content.origins import CONTENT_BYTES_MAX, FILE_BYTES_MAX, FILES_MAX
from tickwork.content.walking import Skip, is_litter
from tickwork.content.zips import MANIFEST, check_paths, damaged, members_of, open_archive, unpacked
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.system.files import stamp

VERSION = 1
MANIFEST_BYTES_MAX = 32 * 2**20
_SAMPLES, _SAMPLE_BYTES = 8, 8192


class _Version(msgspec.Struct):
    format: int


class _Listed(msgspec.Struct):
    size: int
    sha256: str


class _Manifest(_Version):
    entry: str
    sha256: str
    files: dict[str, _Listed]


class Pack:
    """A pack that has been verified, in memory. It is an `Origin`."""

    def __init__(self, path: Path, entry: str, files: dict[str, bytes], digest: str) -> None:
        self.path, self.entry, self.files, self.digest = path, entry, files, digest
        self._with_code = {each.rpartition("/")[0] for each in files if each.endswith(".py")}

    def has(self, path: str) -> bool:
        return path in self.files

    def has_code_in(self, folder: str) -> bool:
        return folder in self._with_code

    def top_names(self) -> list[str]:
        return sorted({path.partition("/")[0] for path in self.files})

    def files_in(self, folder: str, skip: Skip) -> Iterator[str]:
        start = f"{folder}/" if folder else ""
        inside = (path[len(start) :].split("/") for path in self.files if path.startswith(start))
        return ("/".join(parts) for parts in sorted(inside) if not any(map(is_litter, parts)))

    def read(self, path: str, bytes_max: int = FILE_BYTES_MAX) -> bytes:
        if path not in self.files:
            raise ContentError(f"{self.path / path}: the pack has no such file")
        if len(self.files[path]) > bytes_max:
            raise ContentError(f"{self.path / path}: it is over the limit of {bytes_max} bytes")
        return self.files[path]


def encode(entry: str, files: Mapping[str, bytes]) -> bytes:
    """The same bytes for the same files: no dates, owners or permissions of the machine's."""
    check_paths([MANIFEST, *files])
    listed = {
        path: _Listed(len(files[path]), sha256(files[path]).hexdigest()) for path in sorted(files)
    }
    _check_sizes(listed)
    manifest = _Manifest(VERSION, entry, _digest(entry, listed), listed)
    members = {MANIFEST: msgspec.json.format(msgspec.json.encode(manifest), indent=1) + b"\n"}
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for path, data in (members | {path: files[path] for path in listed}).items():
            member = zipfile.ZipInfo(path)
            member.create_system, member.external_attr = 3, (stat.S_IFREG | 0o644) << 16
            archive.writestr(member, data, _method_for(data), 6)
    return packed.getvalue()


def _method_for(data: bytes) -> int:
    """Deflating a large PNG or Ogg file is slow and gains nothing, which a few samples show."""
    if len(data) >= _SAMPLES * _SAMPLE_BYTES:
        starts = range(0, len(data), len(data) // _SAMPLES)
        sample = b"".join(data[start : start + _SAMPLE_BYTES] for start in starts)
        if len(zlib.compress(sample, 1)) > 0.97 * len(sample):
            return zipfile.ZIP_STORED
    return zipfile.ZIP_DEFLATED


def open_pack(path: Path) -> Pack:
    """Verifies all of it, once for as long as the file stays as it is."""
    try:
        status = path.stat()
        return _opened(path, stamp(status))
    except OSError as error:
        raise ContentError(f"{path}: {error.strerror}") from None


def member_named(text: str) -> tuple[Path, bytes] | None:
    """The place and bytes of `PACK:ENTRY` or `PACK/ENTRY`. None if the text names no pack."""
    if os.path.isfile(text) and not is_pack(Path(text)):
        return None
    for cut in re.finditer(r"[:/]|\Z", text):
        if is_pack(path := Path(text[: cut.start()]).expanduser()):
            pack, name = open_pack(path), text[cut.end() :].replace("\\", "/")
            for entry in (name, f"levels/{name}", f"levels/{name}.world.json"):
                if pack.has(entry):
                    return path / entry, pack.read(entry)
            levels = [each for each in pack.files if each.lower().endswith(".world.json")]
            remedy = suggest(name, levels) if levels else "It has no levels."
            cause = f"the pack has no {name!r}" if name else f"name a level, as {path}:ENTRY"
            raise ContentError(f"{path}: {cause}. {remedy}")
    return None


@lru_cache(maxsize=1)
def _opened(path: Path, stamp: object) -> Pack:
    with open(path, "rb") as file:
        try:
            with open_archive(file) as archive:
                members = members_of(archive)
                manifest = _manifest(archive, members.pop(MANIFEST))
                return Pack(
                    path, manifest.entry, _files(archive, members, manifest), manifest.sha256
                )
        except ContentError as error:
            raise ContentError(f"{path}: {error}") from None


def _check_sizes(files: Mapping[str, _Listed]) -> None:
    for path, listed in files.items():
        if not 0 <= listed.size <= FILE_BYTES_MAX:
            raise ContentError(f"{path[:200]!r} is over the limit of {FILE_BYTES_MAX} bytes")
    if len(files) > FILES_MAX or sum(each.size for each in files.values()) > CONTENT_BYTES_MAX:
        raise ContentError(
            f"a pack may have {FILES_MAX} files and {CONTENT_BYTES_MAX} bytes at most"
        )


def _digest(entry: str, files: Mapping[str, _Listed]) -> str:
    lines = [f"{entry}\n", *(f"{files[path].sha256}  {path}\n" for path in sorted(files))]
    return sha256("".join(lines).encode()).hexdigest()


def _manifest(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> _Manifest:
    if member.file_size > MANIFEST_BYTES_MAX:
        raise ContentError(f"its manifest is over the limit of {MANIFEST_BYTES_MAX} bytes")
    data = unpacked(archive, member)
    try:
        version = msgspec.json.decode(data, type=_Version).format
        if version > VERSION:
            raise ContentError(
                f"the pack is in format {version}, and this release reads up to {VERSION}. "
                "Upgrade Tickwork."
            )
        manifest = msgspec.json.decode(data, type=_Manifest)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise damaged(f"{MANIFEST}: {error}") from None
    _check_sizes(manifest.files)
    if version < 1 or manifest.sha256 != _digest(manifest.entry, manifest.files):
        raise damaged("its manifest fails its checksum")
    if manifest.entry not in manifest.files or not is_entry(manifest.entry):
        raise damaged(f"its entry, {manifest.entry[:200]!r}, is not a game.toml or a .py in it")
    return manifest


def _files(
    archive: zipfile.ZipFile, members: dict[str, zipfile.ZipInfo], manifest: _Manifest
) -> dict[str, bytes]:
    # A disk that the files were unzipped to may have spelled their accents another way.
    by_form = {unicodedata.normalize("NFC", name): member for name, member in members.items()}
    check_paths(manifest.files)
    found = {path: by_form.pop(unicodedata.normalize("NFC", path), None) for path in manifest.files}
    for name in by_form:
        raise damaged(f"it holds {name!r}, which its manifest does not list")
    sized = {}
    for path, member in found.items():
        if member is None:
            raise damaged(f"{path!r} is missing")
        if member.file_size != manifest.files[path].size:
            raise damaged(f"{path!r} is not the size that its manifest gives")
        sized[path] = member
    files = {}
    for path, member in sized.items():
        files[path] = unpacked(archive, member)
        if sha256(files[path]).hexdigest() != manifest.files[path].sha256:
            raise damaged(f"{path!r} fails its checksum")
    return files
