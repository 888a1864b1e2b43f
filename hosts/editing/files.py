"""Which file a level is, and where one may be saved."""

import os
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from tickwork.content.locate import sample_folders
from tickwork.content.user_files import write_file
from tickwork.content.worlds.writing import read_file
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.editing.subject import Refused
from tickwork.hosts.levels import given
from tickwork.hosts.levels.naming import level_named
from tickwork.kernel.systems.levels import sources
from tickwork.kernel.systems.levels.active import in_play
from tickwork.kernel.world import World


class Origin(NamedTuple):
    name: str
    # A file's whole path, or what else names the level, as for an entry of a pack.
    place: str
    data: bytes
    is_games_own: bool

    @property
    def path(self) -> str:
        """Empty if it may not be written."""
        return "" if why_unwritable(Path(self.place)) else self.place


def find(game: Game, text: str) -> Origin:
    """A file is read as it is now, and not as the run pinned it."""
    text, content = level_named(text), game.content
    found = given.find(game, text)
    own = sources.own_paths(content).get(found.name)
    if found.data is not None:
        is_own = os.path.isfile(text) and bool(given.own_name(game, text))
        return Origin(found.name, os.path.realpath(found.place), found.data, is_own)
    if own is None:
        if (path := sources.level_path(content, found.name)) is None:
            raise Refused(f"a function builds the level {found.name!r}, so it has no file to edit")
        return Origin(found.name, f"{game.name}: {found.name}", content.read(path), False)
    place = os.path.realpath(content.place(own))
    data = read_file(place) if os.path.isfile(place) else content.read(own)
    return Origin(found.name, place, data, True)


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()


def why_unwritable(path: Path) -> str:
    if not (path.is_absolute() and path.name.lower().endswith(sources.SUFFIX)):
        return f"the name of a world file ends with {sources.SUFFIX}"
    if any(folder.is_file() for folder in path.parents):
        return "a pack is never written. Save it elsewhere."
    if any(path.is_relative_to(folder.resolve()) for folder in sample_folders()):
        return "a sample's own files are never written. Save it elsewhere."
    return ""


def whole_path(text: str) -> str:
    if "\0" in text:
        raise Refused("a path cannot have a null character")
    return os.path.realpath(os.path.expanduser(text))


def save(path: str, data: bytes, expected: str, overwrite: bool) -> None:
    """`expected` is the digest of the file as it was last read or written, if it ever was."""
    if cause := why_unwritable(Path(path)):
        raise Refused(f"{path}: {cause}")
    if not overwrite and os.path.exists(path) and digest(read_file(path)) != expected:
        cause = "it has changed on disk" if expected else "there is such a file already"
        raise Refused(f"{path}: {cause}. Save elsewhere, or overwrite it.")
    write_file(path, data)


def again(game: Game, origin: Origin) -> Origin:
    """With its file as it is now. One that has no file is as it was last pinned."""
    if os.path.isfile(origin.place):
        return origin._replace(data=read_file(origin.place))
    pinned_at = sources.level_path(game.content, origin.name)
    return origin._replace(data=origin.data or game.content.read(pinned_at or ""))


def usual_level(game: Game, world: World) -> str:
    asked = in_play(world).active or in_play(world).pending
    own = sorted(sources.own_paths(game.content))
    names = asked.name if asked else "", sources.first_given(game.content), game.level_code.first
    if name := next(filter(None, (*names, *own)), ""):
        return name
    raise Refused(f"{game.name} has no world file in its folder `levels`")
