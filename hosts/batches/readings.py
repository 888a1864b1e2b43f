"""Texts that read a world: `Match.score[0]`, `events.hit`, `rules.winner == Knight`."""

import operator
import re
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import Any

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.batches.values import cell, literal, steps_of
from tickwork.hosts.playtest.playtest import Playtest
from tickwork.kernel.component import Component, State
from tickwork.kernel.declared import Event, event_name
from tickwork.kernel.systems.typed import forms
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.orders import SOUND_EVENT

Reading = Callable[[Any], Any]
_SIGNS = {
    "==": operator.eq, "!=": operator.ne, "<=": operator.le, ">=": operator.ge,
    "<": operator.lt, ">": operator.gt, "=": operator.eq,
}  # fmt: skip
_COMPARISON = re.compile(f"(.+?)({'|'.join(_SIGNS)})(.+)")
_NAMING_EVENTS = (".py", ".lua", ".toml", ".json", ".ldtk", ".tmx", ".tmj")
_WORD = re.compile(r"\w+")
_QUOTED = re.compile(r"""["']([\w:.-]+)["']""")


class Readings:
    """Makes functions of a playtest. One that counts events asks it for its `counts`."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self.counts_rules = False

    def of(self, text: str) -> Reading:
        """A `ContentError` if it names what the game does not have."""
        for word, join in (("or", any), ("and", all)):
            if len(texts := re.split(rf"\s{word}\s", text)) > 1:
                return _joined(join, [self.of(each) for each in texts])
        if not (found := _COMPARISON.fullmatch(text.strip())):
            return self._one(text.strip())
        left, compare, other = self._one(found[1].strip()), _SIGNS[found[2]], found[3].strip()
        value = literal(other)
        is_reading = value == other and "." in other
        right = self._one(other) if is_reading else lambda _: value
        if (steps := steps_of(found[1]))[0] == "rules" and len(steps) == 2 and not is_reading:
            assert self._game.catalog
            archetypes = [each.name for each in self._game.catalog.definitions]
            _known(text, "archetype", str(value), archetypes)

        def compared(play: Playtest) -> bool:
            a, b = left(play), right(play)
            is_equality = compare in (operator.eq, operator.ne)
            return bool(compare(a, b)) if is_equality or None not in (a, b) else False

        return compared

    def _one(self, text: str) -> Reading:
        game, (head, *steps) = self._game, steps_of(text)
        states = game.named(State)
        heads = [*states, "tick", "events", "count"]
        heads += ["game", "state"] * bool(game.lua_scene) + ["rules"] * bool(game.catalog)
        _known(text, "state", head, heads)
        if head == "tick":
            return lambda play: play.tick
        if not steps:
            raise ContentError(f"{text}: say which, as in {head}.NAME")
        if head == "events":
            return self._events(text, ".".join(steps))
        if head == "count":
            _known(text, "component", name := ".".join(steps), game.named(Component))
            return lambda play: play.world.count(play.game.type_named(name))
        if head == "rules":
            return self._rules(text, *steps)
        if head in states:
            _known(text, "field", steps[0], [*forms.hints_of(states[head]), *_public(states[head])])
        elif steps[0] not in _WORD.findall(self._code):
            _known(text, "field", steps[0], re.findall(rf"\b{head}\.(\w+)", self._code))
        return lambda play: cell(_followed(play[head], steps))

    def _events(self, text: str, name: str) -> Reading:
        game = self._game
        ruled = game.catalog.events[1:] if game.catalog else []
        self.counts_rules |= name in ruled
        # An event needs no declaring, so any text in the game's code may be one's name.
        known = [*ruled, *map(event_name, game.named(Event).values()), SOUND_EVENT]
        if not name.startswith(("tw:", "timer:")) and self._code:
            _known(text, "event", name, known + _QUOTED.findall(self._code))
        return lambda play: play.counts[name]

    def _rules(self, text: str, link: str, *rest: str) -> Reading:
        from tickwork.kernel.systems.rules.handle import Rules  # only a game with rules pays

        catalog = self._game.catalog
        assert catalog
        _known(text, "global", link, ["world", *(catalog.links[each] for each in catalog.globals)])
        if name := ".".join(rest):
            held: list[Any] = [*catalog.stats[1:], *catalog.pools[1:], *catalog.piles[1:]]
            _known(text, "stat, pool or pile", name, [each.name for each in held])

        def read(play: Playtest) -> Any:
            rules = Rules(play.world)
            if not rules.has_begun:
                return None
            if not (actor := rules.world_actor if link == "world" else rules.global_link(link)):
                return None
            return cell(rules.get(actor, name)) if name else rules.archetype(actor)

        return read

    @cached_property
    def _code(self) -> str:
        """Nothing for a game that was not loaded from files."""
        content = self._game.content
        paths = [path for path in content.hashes if path.endswith(_NAMING_EVENTS)]
        return "\n".join(content.read(path).decode(errors="replace") for path in paths)


def _joined(join: Callable[[Any], bool], parts: list[Reading]) -> Reading:
    return lambda play: join(part(play) for part in parts)


def _public(kind: type) -> list[str]:
    return [name for name, value in vars(kind).items() if isinstance(value, property)]


def _known(text: str, what: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise ContentError(f"{text}: the game has no {what} {name!r}. {suggest(name, {*known})}")


def _followed(value: Any, steps: list[str]) -> Any:
    """None past a key or an index that is not there, as in Lua."""
    for step in steps:
        key = literal(step)
        if value is None:
            break
        if isinstance(value, Mapping):
            value = value.get(step, value.get(key))
        elif type(key) is int:
            value = value[key] if -len(value) <= key < len(value) else None
        else:
            value = getattr(value, step)
    return value
