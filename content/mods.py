"""Finding the data that players add to a game. Nothing in a mod can stop the game, or run."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from tickwork.content.assets import RULES_SUFFIX, SUFFIXES
from tickwork.content.origins import Folder, Origin
from tickwork.content.user_files import game_folder
from tickwork.content.walking import suffix_of, with_plain_suffix
from tickwork.content.worldgen.paths import MISNAMED, MODS_FOLDER, kind_by_name
from tickwork.messages.errors import ContentError

OWN_FOLDER = "mods"
# In a copy of a game on a cluster's worker: the mods from outside it, each under its label.
SHIPPED_FOLDER = ".shipped-mods"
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
Mods = ModChoice | Iterable[str | Path] | bool


class ModFile(NamedTuple):
    path: str
    # Where it is on this machine, which only messages may know.
    place: str
    data: bytes


def is_mod(path: str) -> bool:
    return path.removeprefix("images/").startswith(MODS_FOLDER)


def is_outside_mod(path: str) -> bool:
    """Whether it is the user's, or from a named folder."""
    return path.removeprefix("images/").startswith((f"{MODS_FOLDER}2-", f"{MODS_FOLDER}3-"))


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


def mod_choice(mods: Mods) -> ModChoice:
    """From the `mods` of `tw.load`."""
    if isinstance(mods, ModChoice):
        return mods
    if isinstance(mods, bool):
        return ModChoice(own=mods, user=mods)
    return ModChoice(folders=given_folders([mods] if isinstance(mods, str | Path) else mods))


def _remark_on(path: str) -> str:
    """Why a file is left out, if its owner may have meant it as a mod."""
    if path.lower().endswith((".json", ".json.txt", ".wgf")):
        return MISNAMED
    return _REMARKS.get(suffix_of(path), "")


class Search:
    """One look for a game's mods, which takes no more than there is room for."""

    def __init__(self, files_max: int, bytes_max: int, takes_rules: bool = False) -> None:
        self._takes_rules = takes_rules
        self._files_max, self._bytes_max = min(files_max, FILES_MAX), min(bytes_max, BYTES_MAX)
        self._file_count = self._size_bytes = 0
        # A line for each thing that was left out, with the cause.
        self.skipped: list[str] = []
        # Those outside the game, whether or not they are there yet.
        self.folders: list[Path] = []

    def files(self, choice: ModChoice, game_name: str, top: Path, own: Origin) -> Iterator[ModFile]:
        for name in own.top_names() if choice.own else ():
            if name.lower() == OWN_FOLDER:
                yield from self._files_in(own, name, top / name, "1-game/")
        if choice.own and SHIPPED_FOLDER in own.top_names():
            yield from self._files_in(own, SHIPPED_FOLDER, top / SHIPPED_FOLDER, "")
        named = {"2-user/": user_mod_folder(game_name)} if choice.user else {}
        named |= {f"3-extra-{n:02}/": Path(each) for n, each in enumerate(choice.folders, 1)}
        seen = {os.path.realpath(top / OWN_FOLDER)} if choice.own else set()
        for label, folder in named.items():
            if (real := os.path.realpath(folder)) not in seen:
                seen.add(real)
                self.folders.append(folder)
                yield from self._files_in(Folder(folder, follows_links=True), "", folder, label)

    def _files_in(self, origin: Origin, folder: str, shown: Path, label: str) -> Iterator[ModFile]:
        start, top = f"{folder}/" if folder else "", os.path.join(shown.absolute(), "")
        for inside in origin.files_in(folder, self._skip):
            is_image, place = suffix_of(inside) in SUFFIXES["images"], top + inside
            is_rules = self._takes_rules and suffix_of(inside) == RULES_SUFFIX
            # Any other file may be private, and would go into recordings and packs.
            if not (is_image or is_rules or kind_by_name(inside)):
                if remark := _remark_on(inside):
                    self._skip(place, remark)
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
            kind = "images/" if is_image else ""
            yield ModFile(f"{kind}{MODS_FOLDER}{label}{with_plain_suffix(inside)}", place, data)

    def _skip(self, place: str, cause: str) -> None:
        self.skipped.append(f"{place if place.isprintable() else ascii(place)}: {cause}")
