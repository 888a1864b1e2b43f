"""Where a game's content has its levels, and those that a user gave it from outside."""

from collections.abc import Mapping

from tickwork.content.files import Content

FOLDER, SUFFIX = "levels/", ".world.json"
# Hidden, so that no file of the game's own is ever pinned there.
_GIVEN = f"{FOLDER}.given/"
# Holds the name of the level that takes the place of the first.
_FIRST = f"{_GIVEN}first"


def level_path(content: Content, name: str) -> str | None:
    """One that was given hides the game's own of that name."""
    for path in (given_path(name), f"{FOLDER}{name}{SUFFIX}"):
        if path in content.hashes:
            return path
    return own_paths(content).get(name)


def own_paths(content: Content) -> dict[str, str]:
    """The name of each of the game's own files, to its path."""
    paths = [path for path in [*content.hashes] if path.startswith(FOLDER) and not is_given(path)]
    return {p[len(FOLDER) : -len(SUFFIX)]: p for p in paths if p.lower().endswith(SUFFIX)}


def level_hash(content: Content, name: str) -> str:
    """Empty for a level with no file."""
    return content.hashes.get(level_path(content, name) or "", "")


def given_names(content: Content) -> list[str]:
    paths = [path for path in [*content.hashes] if is_given(path) and path != _FIRST]
    return [path[len(_GIVEN) : -len(SUFFIX)] for path in paths]


def given_path(name: str) -> str:
    return f"{_GIVEN}{name}{SUFFIX}"


def first_given(content: Content) -> str:
    return content.read(_FIRST).decode(errors="replace") if _FIRST in content.hashes else ""


def give_first(content: Content, name: str) -> None:
    content.pin(_FIRST, name.encode())


def is_given(path: str) -> bool:
    return path.startswith(_GIVEN)


def carry_given(files: Mapping[str, bytes], content: Content) -> None:
    """From what an earlier content of the game pinned, since no folder has them."""
    for path in filter(is_given, files):
        content.pin(path, files[path])


def given_files(content: Content) -> dict[str, bytes]:
    return {path: content.read(path) for path in filter(is_given, content.hashes)}
