"""Finding the data that players add to a game. Nothing in a mod can stop the game, or run."""

import os
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from tickwork.content.assets import SUFFIXES
from tickwork.content.origins import Folder, Origin
from tickwork.content.user_files import game_folder
from tickwork.content.walking import suffix_of, with_plain_suffix
from tickwork.messages.errors import ContentError

# A mod's JSON is pinned under this, and its images under `images/` and then this. Next comes a
# name for the folder that it came from, and these sort by precedence.
PREFIX = "mods/"
OWN_FOLDER = "mods"
# A game with this folder takes mods, and a file in it that cannot be read is skipped as theirs are.
MODDED = "worldgen"
FILE_BYTES_MAX = 16 * 2**20
BYTES_MAX = 256 * 2**20
FILES_MAX = 40_000
FOLDERS_MAX = 99

_NO_CODE = "a mod holds only data, so this is not run"
_ARCHIVE = "it is an archive. Unpack it here."
_REMARKS = dict.fromkeys((".py", ".lua"), _NO_CODE) | dict.fromkeys(
    (".zip", ".7z", ".rar", ".gz", ".tar"), _ARCHIVE
)


class ModChoice(Struct, frozen=True):
    """Which mods a game takes: those in its own folder, the user's, and those in `folders`."""

    own: bool = True
    user: bool = False
    folders: tuple[str, ...] = ()


OWN_MODS = ModChoice()


class ModFile(NamedTuple):
    path: str
    # Where it is on this machine, which only messages may know.
    place: str
    data: bytes


def is_mod(path: str) -> bool:
    return path.removeprefix("images/").startswith(PREFIX)


def user_mod_folder(game_name: str) -> Path:
    return game_folder(game_name) / "mods"


def given_folders(folders: Iterable[str | Path]) -> tuple[str, ...]:
    """As whole paths. A folder that is named but is not there is a mistake, unlike a bad mod."""
    whole = tuple(dict.fromkeys(os.path.abspath(os.path.expanduser(each)) for each in folders))
    if len(whole) > FOLDERS_MAX:
        raise ContentError(f"a game takes mods from {FOLDERS_MAX} named folders at most")
    for folder in whole:
        if not os.path.isdir(folder):
            remedy = "Name the folder that holds it, and unpack it if it is an archive."
            cause = f"it is a file. {remedy}" if os.path.exists(folder) else "no such folder"
            raise ContentError(f"{folder}: cannot take mods from it: {cause}")
    return whole


def image_named(files: Container[str], path: str, sprite: str) -> str:
    """The name of the image that the mod's file at `path` calls `sprite`, or "" if it has none.

    It is looked for beside that file and in each folder above, and in `images/` in each.
    """
    sprite = with_plain_suffix(sprite.replace("\\", "/").removeprefix("./"))
    suffix = suffix_of(sprite)
    suffixes = [suffix] if suffix in SUFFIXES["images"] else SUFFIXES["images"]
    stem = sprite.removesuffix(suffixes[0])
    folder = path.rpartition("/")[0]
    while folder.startswith(PREFIX):
        for name in (f"{folder}/{stem}", f"{folder}/images/{stem}"):
            if any(f"images/{name}{each}" in files for each in suffixes):
                return name
        folder = folder.rpartition("/")[0]
    return ""


class Search:
    """One look for a game's mods, which takes no more than there is room for."""

    def __init__(self, files_max: int, bytes_max: int) -> None:
        self._files_max, self._bytes_max = min(files_max, FILES_MAX), min(bytes_max, BYTES_MAX)
        self._file_count = self._size_bytes = 0
        # A line for each thing that was left out, with the cause.
        self.skipped: list[str] = []
        # Those outside the game, whether or not they are there yet.
        self.folders: list[Path] = []

    def files(self, choice: ModChoice, game_name: str, top: Path, own: Origin) -> Iterator[ModFile]:
        for name in own.top_names() if choice.own else ():
            if name.lower() == OWN_FOLDER:
                yield from self._files_in(own, name, top / name, "1-game")
        named = {"2-user": user_mod_folder(game_name)} if choice.user else {}
        named |= {f"3-extra-{n:02}": Path(each) for n, each in enumerate(choice.folders, 1)}
        seen = {os.path.realpath(top / OWN_FOLDER)} if choice.own else set()
        for label, folder in named.items():
            if (real := os.path.realpath(folder)) not in seen:
                seen.add(real)
                self.folders.append(folder)
                yield from self._files_in(Folder(folder, follows_links=True), "", folder, label)

    def _files_in(self, origin: Origin, folder: str, shown: Path, label: str) -> Iterator[ModFile]:
        start, top = f"{folder}/" if folder else "", os.path.join(shown.absolute(), "")
        for inside in origin.files_in(folder, self._skip):
            suffix, place = suffix_of(inside), top + inside
            if suffix != ".json" and suffix not in SUFFIXES["images"]:
                if suffix in _REMARKS:
                    self._skip(place, _REMARKS[suffix])
                continue
            if not inside.isprintable():
                self._skip(place, "its name is not plain UTF-8 text. Rename it.")
                continue
            try:
                data = origin.read(start + inside, FILE_BYTES_MAX)
            except ContentError as error:
                self.skipped.append(str(error).replace("the game's folder", "its folder"))
                continue
            if (
                self._file_count >= self._files_max
                or self._size_bytes + len(data) > self._bytes_max
            ):
                limits = f"{self._files_max} files and {self._bytes_max} bytes"
                self._skip(place, f"mods may have {limits}, so the rest of {shown} is left out too")
                return
            self._file_count += 1
            self._size_bytes += len(data)
            kind = "" if suffix == ".json" else "images/"
            yield ModFile(f"{kind}{PREFIX}{label}/{with_plain_suffix(inside)}", place, data)

    def _skip(self, place: str, cause: str) -> None:
        self.skipped.append(f"{place if place.isprintable() else ascii(place)}: {cause}")
