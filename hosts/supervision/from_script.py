"""`game.run()`: a run that a game's own script starts."""

import argparse
import ast
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from tickwork.hosts.authoring.hash_seed import pin_scripts_hashes
from tickwork.hosts.supervision.fate import say
from tickwork.hosts.supervision.flags import add_run_flags
from tickwork.hosts.supervision.launcher import run
from tickwork.launch.profile import load_profile
from tickwork.messages.errors import ContentError

if TYPE_CHECKING:
    from tickwork.hosts.authoring.game import Game


def run_from_script(game: "Game", arguments: Sequence[str]) -> NoReturn:
    from tickwork.hosts.authoring.loading import RunWhileLoading, is_loading
    from tickwork.hosts.authoring.plugin import callers_globals

    if is_loading():
        raise RunWhileLoading(game)
    parser = argparse.ArgumentParser(description=f"Play {game.name}.")
    add_run_flags(parser)
    flags = parser.parse_args(arguments)
    flags.game = str(game.file) if _loads_again(game) else ""
    try:
        if (
            not flags.game
            or flags.debug
            or load_profile(flags.profile).kernel.placement == "inline"
        ):
            pin_scripts_hashes(callers_globals(), is_only_a_game=bool(flags.game))
        sys.exit(run(flags, game))
    except ContentError as error:
        say(str(error), "fault", "error")
        sys.exit(2)


def _loads_again(game: "Game") -> bool:
    """Whether loading its file is sure to give this same game, so that another process can.

    That is so if all that the script does under its `__main__` test is to call `run`.
    """
    if game.file is None or game.file.suffix != ".py":
        return False
    if not any(value is game for value in game.namespaces[0].values()):
        return False
    script = getattr(sys.modules["__main__"], "__file__", "")
    body = ast.parse(game.file.read_bytes()).body
    guarded = [
        node for node in body if isinstance(node, ast.If) and "__main__" in ast.dump(node.test)
    ]
    return Path(script).absolute() == game.file and all(map(_only_runs, guarded))


def _only_runs(guard: ast.If) -> bool:
    match guard.body:
        case [ast.Expr(ast.Call(ast.Attribute(attr="run")))]:
            return True
    return False
