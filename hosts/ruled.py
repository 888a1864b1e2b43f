"""A game's rules: where their text is, and the routines that run them."""

from typing import TYPE_CHECKING

from tickwork.kernel.blueprint import Routine

if TYPE_CHECKING:
    from tickwork.hosts.game import Game


def stage_rules(game: "Game") -> None:
    """Compile them, and put their system last in the gameplay phase. It may be called again."""
    from tickwork.content.rules.loading import load_rules
    from tickwork.kernel.systems.rules import system
    from tickwork.kernel.systems.rules.components import Actor

    is_first = game.catalog is None
    game.catalog = load_rules(game.content, game.rule_texts)
    if is_first:
        game.declare(Actor)
        game.starts.insert(0, Routine(system.begin_rules))
        game.system(system.rules, always=True)
    game.phases["gameplay"].sort(key=lambda routine: routine.function is system.rules)
