"""`tickwork play`, and what `tickwork check` says of a file of plays."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

from tickwork.content.files import Content
from tickwork.content.inspection import Inspector
from tickwork.content.locate import entry_in
from tickwork.content.plays import FOLDER, SUFFIX
from tickwork.content.plays.reading import Play, read_plays
from tickwork.content.rules.catalog import Catalog
from tickwork.content.walking import pass_over, suffix_of
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.authoring.loading import load
from tickwork.hosts.plays.running import run_play
from tickwork.messages.errors import ContentError, TickworkError, suggest
from tickwork.messages.wording import counted, fit_for

FAILURES_SHOWN_MAX = 10


def run(flags: argparse.Namespace) -> int:
    game = _loaded(flags.game, flags.trust)
    catalog, passed, failed, names = _catalog(game), 0, 0, []
    for path in _paths(game.content):
        wanted = "" if flags.name.casefold() in path.casefold() else flags.name.casefold()
        try:
            plays = _read(game.content, path)
        except ContentError as error:
            _say(str(error))
            failed += 1
            continue
        names += [path, *(play.name for play in plays)]
        for play in (play for play in plays if wanted in play.name.casefold()):
            is_ok = _report(catalog, play, path, flags)
            passed, failed = passed + is_ok, failed + (not is_ok)
    if not passed + failed:
        raise ContentError(
            f"no play has {flags.name!r} in its name. {suggest(flags.name, names)}"
            if names
            else f"{game.name} has no plays. Write one in {FOLDER}/NAME{SUFFIX}."
        )
    _say(f"{passed} passed, {failed} failed")
    return 2 if failed else 0


def hashes_of(game: Game) -> Iterator[str]:
    """The world's hash after each line of each of its plays."""
    for path in _paths(game.content):
        for play in _read(game.content, path):
            if stage := run_play(_catalog(game), play).stage:
                yield from (str(each) for _, each in stage.hashes)


def _report(catalog: Catalog, play: Play, path: str, flags: argparse.Namespace) -> bool:
    result = run_play(catalog, play)
    _say(f"{'FAILED' if result.failure else 'ok':6} {path}: {play.name}")
    lines = (result.journal() if flags.journal else []) + (result.receipts() if flags.why else [])
    for line in lines + result.failure.splitlines():
        _say(f"    {line}")
    return not result.failure


def _say(line: str) -> None:
    print(fit_for(sys.stdout, line), flush=True)


class Critic:
    """Runs files of plays against one game, which it loads once."""

    def __init__(self, game: str | Path, trust: bool = False) -> None:
        self._name, self._trust = game, trust
        self._game: Game | TickworkError | None = None

    def inspect(self, content: Inspector, path: str, is_alone: bool = False) -> str:
        if path.lower().partition("/")[0] != FOLDER and not is_alone:
            raise ContentError(f"{content.place(path)}: it is not run. Move it into {FOLDER}/.")
        plays = _read(content, path)
        try:
            self._game = self._game or _loaded(self._name, self._trust)
        except TickworkError as error:
            self._game = error
        if isinstance(self._game, TickworkError):
            if is_alone:
                raise self._game
            return "plays, not run until the game loads"
        catalog, failures = _catalog(self._game), {}
        for play in plays:  # a mistake in the setup is told once
            if failure := run_play(catalog, play).failure:
                failures[play.name] = failure
        count = counted(len(plays), "play")
        if failures:
            distinct = {each.partition("\n")[0]: each for each in reversed(failures.values())}
            shown = list(distinct.values())[::-1][:FAILURES_SHOWN_MAX]
            raise ContentError("\n".join([f"{len(failures)} of {count} failed", *shown]))
        return f"{count} passed"


def inspect_alone(file: Path, trust: bool) -> str:
    """Its game is the one whose `plays` folder it is in."""
    for folder in file.parents:
        if folder.name.lower() == FOLDER and (entry := entry_in(folder.parent)):
            inside = file.relative_to(folder.parent).as_posix()
            inspector = Inspector(Content(folder.parent))
            return Critic(entry, trust).inspect(inspector, inside, is_alone=True)
    raise ContentError(f"it is in no game. Put it in a game's {FOLDER}/ folder.")


def _loaded(name: str | Path, trust: bool) -> Game:
    """Without mods, which would change what the plays expect."""
    with redirect_stdout(sys.stderr):  # a game may print as it loads
        return load(name, mods=False, trust=trust)


def _catalog(game: Game) -> Catalog:
    if game.catalog is None:
        raise ContentError(f"{game.name} has no rules to play. Put a .rules file in rules/.")
    return game.catalog


def _paths(content: Content) -> Iterator[str]:
    assert content.origin
    for top in (name for name in content.origin.top_names() if name.lower() == FOLDER):
        inside = sorted(content.origin.files_in(top, pass_over))
        yield from (f"{top}/{each}" for each in inside if suffix_of(each) == SUFFIX)


def _read(content: Content | Inspector, path: str) -> list[Play]:
    return read_plays(content.read(path), str(content.place(path)))
