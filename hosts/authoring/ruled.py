"""A game's rules: where their text is, and the routines that run them."""

import re
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from tickwork.content.rules.catalog import Catalog, Kind
from tickwork.content.rules.loading import RulesError, load_rules
from tickwork.kernel.systems.routines import Routine
from tickwork.kernel.systems.rules import system
from tickwork.kernel.systems.rules.components import Actor
from tickwork.kernel.systems.rules.handling import HANDLERS
from tickwork.kernel.systems.rules.scripted import HANDLERS as SCRIPTED
from tickwork.messages.errors import ContentError, suggest

if TYPE_CHECKING:
    from tickwork.hosts.authoring.game import Game


def stage_rules(game: "Game") -> None:
    """Compile them, and put their systems around the gameplay phase. It may be called again."""
    catalog = load_rules(game.content, game.rule_texts, partial(_check_answered, game))
    _check_dressed(game, catalog)
    _check_lookups(game, catalog)
    stage_catalog(game, catalog)


def stage_catalog(game: "Game", catalog: Catalog) -> None:
    is_first, game.catalog = game.catalog is None, catalog
    if is_first:
        game.declare(Actor)
        game.starts.insert(0, Routine(system.begin_rules))
        game.system(always=True)(system.take_places)
        game.system(always=True)(system.rules)
        for handler in (*HANDLERS, *SCRIPTED):
            game.order(handler)
    ranks: dict[object, int] = {system.take_places: -1, system.rules: 1}
    game.phases["gameplay"].sort(key=lambda routine: ranks.get(routine.function, 0))


def _check_answered(game: "Game", catalog: Catalog, sources: Mapping[str, str]) -> None:
    space = game.space
    kinds = (
        ("fact", catalog.facts, [*space.facts], ", or name a column or a grid for it in [facts]"),
        ("command", catalog.commands, [*space.commands], ""),
    )
    for kind, declared, answered, other_way in () if space.is_lenient else kinds:
        for name in declared[1:]:
            if name not in answered and (kind, name) != ("command", "Push"):
                path, line = _declaration(sources, kind, name)
                spare = ", ".join(each for each in answered if each not in declared)
                message = (
                    f"{game.content.place(path)}:{line}: the game does not answer the {kind} "
                    f'{name}. Write @game.{kind}("{name}") over a function{other_way}.'
                    + f" It answers {spare}, which the rules do not declare."
                    * bool(spare)
                )
                raise RulesError({path: [message]})


def _declaration(sources: Mapping[str, str], kind: str, name: str) -> tuple[str, int]:
    pattern = re.compile(rf"(?m)^[^#\n]*?\b{kind}[ \t]+(?:\w+[ \t]*,\s*)*({name})\b")
    for path, text in sources.items():
        if found := pattern.search(text):
            return path, text.count("\n", 0, found.start(1)) + 1
    return min(sources), 1


def _check_dressed(game: "Game", catalog: Catalog) -> None:
    known = [each.name for each in catalog.definitions if each.kind == Kind.ARCHETYPE]
    for name, routine in game.space.dressers:
        if name not in known:
            raise ContentError(
                f"{routine.name}: the rules have no archetype {name!r}. {suggest(name, known)}"
            )


def _check_lookups(game: "Game", catalog: Catalog) -> None:
    """It compiles them too, so that no tick waits for that."""
    for name in catalog.facts:
        if (fact := game.space.facts.get(name)) and (fact.is_compiled or not fact.routine):
            from tickwork.kernel.systems.rules.lookups import lookup_for  # it loads numba

            lookup_for(game, name, fact)
