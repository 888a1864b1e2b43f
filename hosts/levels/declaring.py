"""`game.levels` and the decorators for levels, and how a game takes them in."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.systems.levels.code import LevelCode
from tickwork.kernel.systems.levels.sources import own_paths
from tickwork.kernel.systems.routines import Function, Routine
from tickwork.messages.errors import ContentError

if TYPE_CHECKING:
    from tickwork.hosts.authoring.game import Game


class Leveled(Blueprint):
    def __init__(self) -> None:
        super().__init__()
        self.level_code = LevelCode()

    def levels(self, first: str) -> None:
        """Begin each new world in the level `first`, unless a start function asks for another."""
        self.level_code.set_first(_checked(first))

    def level(self, name: str) -> Callable[[Function], Function]:
        """Decorate a function that builds a level: from a `tw.levels.Request`, a document."""
        _checked(name)

        def add(function: Function) -> Function:
            self.level_code.add_builder(name, _apart(function, "Request"))
            return function

        return add

    def prepare_level(self, function: Function) -> Function:
        """Decorate a function of a `tw.levels.Level` that checks it, or does slow work for it.

        It has no world, and may run on a thread. It fails the level by raising `tw.Refusal`.
        """
        self.level_code.hooks["prepare"].append(_apart(function, "Level"))
        return function

    def enter_level(self, function: Function) -> Function:
        """Decorate a function that runs once a level's entities have come.

        Beside what a system takes, it may take the `tw.levels.Level`, by its class what a
        `prepare_level` function returned, and by name the level's arguments.
        """
        from tickwork.kernel.systems.scenes.code import Hook

        self.level_code.hooks["enter"].append(Hook(function))
        return function

    def exit_level(self, function: Function) -> Function:
        """Decorate a function that runs as a level ends, before its entities go."""
        self.level_code.hooks["exit"].append(Routine(function))
        return function


def stage_levels(game: "Game") -> None:
    """After its scenes are staged. A game with no levels gains nothing, and keeps its hash."""
    code = game.level_code
    if game.content.has_top_folder("levels"):  # a bare world of any other game reads no files
        game.content.pin_assets()
    files = own_paths(game.content)
    if not (files or code.is_declared):
        return
    from tickwork.kernel.systems.levels import active, asking

    if twice := sorted(code.builders.keys() & files):
        raise ContentError(f"the level {twice[0]!r} has both a file and a function. Rename one.")
    if not code.is_staged:
        code.is_staged = True
        game.name_of(active.LevelsInPlay)  # known to saves, and in no world until it is used
        game.name_of(active.LevelAsked)
        for handler in asking.HANDLERS:
            game.order(handler)
    begin, change = _routines()
    game.starts = [*(each for each in game.starts if each is not begin), begin]
    game.phases["commit"] = [
        *(each for each in game.phases["commit"] if each is not change),
        change,
    ]


@cache
def _routines() -> tuple[Routine, Routine]:
    from tickwork.kernel.systems.levels.changing import begin_levels, change_levels

    return Routine(begin_levels), Routine(change_levels, commits_first=True)


def _checked(name: Any) -> str:
    if not (isinstance(name, str) and name):
        raise ContentError(f'a level needs a name, such as "cave", not {repr(name)[:80]}')
    return name


def _apart(function: Callable[..., Any], given: str) -> Routine:
    routine = Routine(function)
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        raise ContentError(
            f"{routine.name} takes one parameter, a tw.levels.{given}. It cannot see the world."
        ) from None
    return routine
