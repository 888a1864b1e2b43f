"""A game as it travels: a pack of its files and mods, named by its hash."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from tickwork.content import packs
from tickwork.content.files import Content
from tickwork.content.mods import (
    OWN_FOLDER,
    SHIPPED_FOLDER,
    ModChoice,
    is_outside_mod,
)
from tickwork.content.walking import is_litter
from tickwork.content.worldgen.paths import MODS_FOLDER
from tickwork.messages.errors import ContentError


@dataclass(frozen=True)
class Cargo:
    # The SHA-256 of the pack, which is the same for the same files.
    digest: str
    # The game's own.
    name: str
    # The user's file that the game starts from.
    entry: Path
    # For each mod from outside the game: its path in the pack, and the user's file.
    moved: tuple[tuple[str, str], ...] = ()


def pack(entry: Path, choices: tuple[ModChoice, bool]) -> tuple[Cargo, bytes]:
    """This runs the game's Python, so it is a job for a child on the user's machine."""
    from tickwork.hosts.authoring.loading import (
        load_with,  # slow to import, and the caller does without
    )
    from tickwork.hosts.authoring.modding import tell_problems
    from tickwork.hosts.authoring.packing import files_of
    from tickwork.hosts.recordings.trust import remember_code

    with _files_opened_in(entry.parent) as opened:
        game = load_with(entry, *choices)
    content = game.content
    tell_problems(content)
    files = {path: (entry.parent / path).read_bytes() for path in opened if not content.is_packed}
    files |= files_of(content, entry.name)
    if not content.mods.own:
        files = {path: files[path] for path in files if not _is_in_mods(path, content)}
    moved = {_place_in_pack(path): path for path in content.hashes if is_outside_mod(path)}
    files |= {inside: content.read(path) for inside, path in moved.items()}
    try:
        data = packs.encode(entry.name, files)
    except ContentError as error:
        raise ContentError(f"{entry.parent}: it cannot be shipped: {error}") from None
    if not content.is_packed:
        remember_code(Content(None, files), entry.name)  # so that workers' recordings replay here
    places = tuple((inside, str(content.place(path))) for inside, path in moved.items())
    return Cargo(sha256(data).hexdigest(), game.name, entry, places), data


def unpack(data: bytes, cargo: Cargo, folder: Path) -> None:
    """Loose files need no trust, and a game can open them as it does at home."""
    if sha256(data).hexdigest() != cargo.digest:
        raise ContentError(f"{cargo.name} reached a worker damaged: it fails its checksum")
    folder.mkdir(exist_ok=True)
    (file := folder / cargo.digest).write_bytes(data)
    for path, held in packs.open_pack(file).files.items():
        (place := entry_in(folder, cargo).parent / path).parent.mkdir(parents=True, exist_ok=True)
        place.write_bytes(held)
    file.unlink()


def entry_in(folder: Path, cargo: Cargo) -> Path:
    return folder / cargo.entry.parent.name / cargo.entry.name


def _is_in_mods(path: str, content: Content) -> bool:
    return content.takes_mods and path.lower().startswith(f"{OWN_FOLDER}/")


def _place_in_pack(path: str) -> str:
    return f"{SHIPPED_FOLDER}/" + path.removeprefix("images/").removeprefix(MODS_FOLDER)


@contextmanager
def _files_opened_in(folder: Path) -> Iterator[list[str]]:
    """A game may read a file beside it by its path. The list is filled as the block ends."""
    seen: set[str] = set()

    def note(event: str, given: tuple[Any, ...]) -> None:
        is_path = event == "open" and isinstance(given[0], str | Path)
        if is_path and not given[2] & (os.O_WRONLY | os.O_RDWR):
            seen.add(os.path.realpath(given[0]))

    sys.addaudithook(note)
    found: list[str] = []
    yield found
    folder = folder.resolve()
    # A one-file game may lie above Python's environment, or above hidden folders of secrets.
    pythons = [Path(each).resolve() for each in (sys.prefix, sys.base_prefix)]
    pythons = [each for each in pythons if not folder.is_relative_to(each)]
    for file in map(Path, sorted(seen)):
        if file.is_relative_to(folder) and not any(map(file.is_relative_to, pythons)):
            inside = file.relative_to(folder)
            if file.is_file() and file.suffix != ".pyc" and not any(map(is_litter, inside.parts)):
                found.append(inside.as_posix())
