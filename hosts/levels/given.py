"""Levels that a user names: `--level`, `tickwork level` and a Playtest's. They become content."""

import copy
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tickwork.content.files import Content
from tickwork.content.origins import FILE_BYTES_MAX
from tickwork.content.packs import member_named
from tickwork.content.walking import read_bytes
from tickwork.hosts.authoring.faults import games_code
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.levels.declaring import stage_levels
from tickwork.kernel.systems.levels import sources
from tickwork.kernel.systems.levels.code import NO_LEVELS, Request
from tickwork.messages.errors import ContentError, WorldError, suggest


class Given(NamedTuple):
    name: str
    # None for one that the game has.
    data: bytes | None = None
    place: str = ""


def find(game: Game, text: str) -> Given:
    """`text` is a level's name, or a path."""
    from tickwork.kernel.systems.levels.preparing import names

    game.content.pin_assets()
    stage_levels(game)
    if not game.level_code.is_staged:
        raise ContentError(f"{game.name} {NO_LEVELS}")
    if text in (known := names(game)):
        return Given(text)
    if member := member_named(text):
        return Given(_name_of(member[0].name), member[1], str(member[0]))
    if not os.path.exists(text):
        stem = Path(text).name.removesuffix(sources.SUFFIX)
        raise ContentError(
            f"{text}: there is no such file, and {game.name} has no such level. "
            f"{suggest(stem, known)}"
        )
    return Given(
        own_name(game, text) or _name_of(Path(text).name), read_bytes(text, FILE_BYTES_MAX), text
    )


def vet(game: Game, given: Given, request: Request) -> None:
    """Prepare it in a copy of the game. Raises `ContentError` if it would fail."""
    from tickwork.kernel.systems.levels.asking import check_request
    from tickwork.kernel.systems.levels.preparing import prepare

    try:
        check_request(given.name, 0)
    except WorldError as error:
        raise ContentError(f"{given.place}: {error}") from None
    trial = apart(game)
    pin(trial.content, given)
    # The game has yet to ask, so an argument that its code looks for may well be missing.
    with games_code(), suppress(KeyError):
        prepare(trial, request, given.place)


def pin(content: Content, given: Given) -> bool:
    """Whether that changed the content."""
    path = sources.level_path(content, given.name)
    if given.data is None or (path and content.read(path) == given.data):
        return False
    content.pin(sources.given_path(given.name), given.data)
    return True


def start_in(game: Game, text: str, seed: int) -> None:
    """Have new worlds of the game take that level in place of their first."""
    given = find(game, text)
    vet(game, given, Request(given.name, seed, {}))
    pin(game.content, given)
    sources.give_first(game.content, given.name)


def apart(game: Game) -> Game:
    """The same game, with content that can be added to and leave the original's alone."""
    twin, content = copy.copy(game), copy.copy(game.content)
    content.hashes, content.blobs = dict(content.hashes), dict(content.blobs)
    twin.content = content
    return twin


def own_name(game: Game, text: str) -> str:
    """That of the level whose file in the game's folder this is, if it is one."""
    for name, path in sources.own_paths(game.content).items():
        own = game.content.place(path)
        if own.is_file() and own.samefile(text):
            return name
    return ""


def _name_of(file: str) -> str:
    for suffix in (sources.SUFFIX, ".json"):
        if file.lower().endswith(suffix):
            return file[: -len(suffix)]
    return file
