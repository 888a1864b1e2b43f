"""Which of a game's files are WorldGen's, and the order in which they load."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

Kind = Literal["frame", "level", "config"]
OWN_FOLDER = "worldgen/"
# A mod's JSON is pinned under this, and its images under `images/` and then this. Next comes a
# name for the folder that it came from, and these sort by precedence.
MODS_FOLDER = "mods/"
CONFIG = "config.json"
MISNAMED = "its name keeps it from loading. End it in .wgf.json or .level.json."
_RANKS = {"core": 0, "user": 1}


def kind_by_name(path: str) -> Kind | None:
    name = path.rpartition("/")[2].lower()
    if name.endswith(".wgf.json"):
        return "frame"
    if name.endswith(".level.json"):
        return "level"
    return "config" if name == CONFIG else None


def kind_of(path: str) -> Kind | None:
    """`path` is within the content."""
    return kind_by_name(path) if path.startswith((OWN_FOLDER, MODS_FOLDER)) else None


def is_misnamed(path: str) -> bool:
    """Whether it is JSON that lies where frames do, and that its name keeps from loading."""
    if not path.endswith(".json") or kind_by_name(path):
        return False
    is_among_frames = path.startswith(MODS_FOLDER) and path.split("/")[-2].lower() in _RANKS
    return is_among_frames or path.startswith(OWN_FOLDER)


def in_loading_order(paths: Iterable[str]) -> dict[Kind | None, list[str]]:
    """By kind, with the other files under None."""
    found = defaultdict(list)
    for path in sorted(paths, key=_turn):
        found[kind_of(path)].append(path)
    return found


def _turn(path: str) -> tuple[bool, list[tuple[int, str]]]:
    """The game's before any mod's. In each folder: core, user, other folders, then its files."""
    *folders, name = path.split("/")
    steps = [(_RANKS.get(folder.lower(), 2), folder) for folder in folders]
    return path.startswith(MODS_FOLDER), [*steps, (3, name)]
