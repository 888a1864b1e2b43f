"""Where a game's files come from: a folder, or a pack, which answers in the same way."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from tickwork.content import walking
from tickwork.content.walking import Skip
from tickwork.messages.errors import ContentError

FILE_BYTES_MAX = 256 * 2**20
CONTENT_BYTES_MAX = 2**31
FILES_MAX = 65_536


class Origin(Protocol):
    """Paths start at its top, and have `/` between their parts."""

    def has(self, path: str) -> bool: ...

    def has_code_in(self, folder: str) -> bool: ...

    def top_names(self) -> list[str]: ...

    def files_in(self, folder: str, skip: Skip) -> Iterator[str]:
        """Those at any depth that are not hidden, by name, with their paths from `folder`."""

    def read(self, path: str, bytes_max: int = FILE_BYTES_MAX) -> bytes: ...


class Folder:
    """With `follows_links`, a link to a folder counts if it lies at the very top."""

    def __init__(self, path: Path, follows_links: bool = False) -> None:
        self._top, self._follows_links = os.path.join(path, ""), follows_links
        # Known from a listing to be no links, which saves resolving each.
        self._plain: set[str] = set()

    def has(self, path: str) -> bool:
        return os.path.isfile(self._file(path))

    def has_code_in(self, folder: str) -> bool:
        return any(Path(self._top, folder).glob("*.py"))

    def top_names(self) -> list[str]:
        return sorted(os.listdir(self._top))

    def files_in(self, folder: str, skip: Skip) -> Iterator[str]:
        start, prefix = self._file(folder), f"{folder}/" if folder else ""
        if os.path.isdir(start):
            is_ours = not folder or walking.is_inside(start, self._top)
            for path, entry in walking.walk(start, skip, self._follows_links):
                if is_ours and not entry.is_symlink():
                    self._plain.add(prefix + path)
                yield path

    def read(self, path: str, bytes_max: int = FILE_BYTES_MAX) -> bytes:
        file = self._file(path)
        if path in self._plain:
            self._plain.remove(path)
        elif not path.endswith(".py") and os.path.exists(file) and not self._holds(path):
            raise ContentError(f"{file}: it links outside the game's folder. Copy it in.")
        return walking.read_bytes(file, bytes_max)

    def _file(self, path: str) -> str:
        return path if os.path.isabs(path) else self._top + path

    def _holds(self, path: str) -> bool:
        tops = [self._top, *[self._file(path.partition("/")[0])] * self._follows_links]
        return any(walking.is_inside(self._file(path), top) for top in tops)


def origin_at(path: Path) -> Origin:
    if not os.path.isfile(path):
        return Folder(path)
    from tickwork.content.packs import open_pack  # only a pack pays

    return open_pack(path)
