"""What a batch can set in a game, and the game with those set."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from tickwork.content.files import Content
from tickwork.hosts.authoring import loading
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.batches.constants import Constant, constants_of, rewritten
from tickwork.hosts.batches.values import cell, key_in, literal, steps_of
from tickwork.hosts.levels import given
from tickwork.kernel.component import State
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.levels import sources
from tickwork.kernel.systems.typed import forms
from tickwork.kernel.world import World
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.game import GameInfo

LEVEL, LUA_TABLE = "level", "game"


class Variant(NamedTuple):
    """A game as one case has it. Worlds only read this."""

    game: Game
    info: GameInfo
    states: list[State]
    lua: dict[str, Any]


def is_lua(name: str) -> bool:
    return name.startswith(f"{LUA_TABLE}.")


class Parameters:
    def __init__(self, game: Game) -> None:
        self.game = game
        self._scratch = World()

    @cached_property
    def _constants(self) -> dict[str, Constant]:
        return constants_of(self.game)

    @cached_property
    def _fields(self) -> dict[str, tuple[Any, str]]:
        """Not those of a scene's own states, which are wiped as it begins."""
        scenes = self.game.scenes.values()
        wiped = {kind for scene in scenes for kind in getattr(scene, "states", ())}
        return {
            f"{name}.{field}": (kind, field)
            for name, kind in self.game.named(State).items()
            if kind not in wiped and not kind.__module__.startswith("tickwork.")
            for field in forms.hints_of(kind)
        }

    def listing(self) -> dict[str, str]:
        """Each name, with the game's own value."""
        fields = {name: repr(getattr(kind(), f)) for name, (kind, f) in self._fields.items()}
        written = {name: each.written for name, each in self._constants.items()}
        return written | fields | ({LEVEL: "the first"} if self.game.level_code.is_staged else {})

    def named(self, name: str) -> str:
        """As the game spells it, whatever its case or its spaces."""
        steps = steps_of(name)
        if steps[0] == LUA_TABLE and len(steps) > 1 and self.game.lua_scene:
            return ".".join(steps)
        known = [*self._fields, *self._constants, LEVEL]
        folded = {each.casefold(): each for each in known}
        for length in range(len(steps), 0, -1):
            head = ".".join(steps[:length])
            found = head if head in known else folded.get(head.casefold())
            if found and (length == len(steps) or found in self._fields):
                return ".".join([found, *steps[length:]])
        raise ContentError(
            f"{self.game.name} has no parameter {name!r}. {suggest(name, self.listing())} "
            "`tickwork batch GAME --list` shows them all."
        )

    def accept(self, name: str, value: Any) -> Any:
        """The value with its type, or a `ContentError`. A text may stand for any."""
        if name == LEVEL:
            return str(value)
        if self._field_of(name):
            return self._assign({}, name, value)
        if not isinstance(value, str) and isinstance(value := cell(value), str):
            raise ContentError(f"{name} takes a number, a truth or a text, not {value}")
        if name in self._constants:
            return self._constants[name].accept(name, value)
        return literal(value) if isinstance(value, str) else value

    def variant(self, values: Mapping[str, Any], level: given.Given | None) -> Variant:
        fields = {name: value for name, value in values.items() if self._field_of(name)}
        others = {name: value for name, value in values.items() if name not in fields}
        constants = {self._constants[n]: v for n, v in others.items() if n in self._constants}
        game = self._with_texts(rewritten(self.game, constants))
        if level:
            given.pin(game.content, level)
            sources.give_first(game.content, level.name)
        # Python that was loaded again has classes of its own.
        own, states = Parameters(game), dict[type, State]()
        for name, value in fields.items():
            own._assign(states, name, value)
        lua = {n: v for n, v in others.items() if n not in self._constants and is_lua(n)}
        return Variant(game, game.info(), [*states.values()], lua)

    def _with_texts(self, texts: dict[str, str]) -> Game:
        game = given.apart(self.game)
        game.rule_texts = {path: texts.pop(path, text) for path, text in game.rule_texts.items()}
        for path, text in texts.items():
            game.content.pin(path, text.encode(errors="surrogateescape"))
        if not any(path.endswith(".py") for path in texts):
            return game
        assert game.file
        content = game.content
        files = {path: content.read(path) for path in content.hashes}
        loaded = loading.load_content(Content(content.folder, files), game.file.name)
        loaded.rule_texts |= {
            path: text
            for path, text in game.rule_texts.items()
            if text != self.game.rule_texts[path]
        }
        return loaded

    def _field_of(self, name: str) -> tuple[Any, str] | None:
        return self._fields.get(".".join(name.split(".")[:2]))

    def _assign(self, states: dict[type, State], name: str, value: Any) -> Any:
        kind, field = self._fields[".".join(name.split(".")[:2])]
        state, hint = states.setdefault(kind, kind()), forms.hints_of(kind)[field]
        try:
            plain = forms.convert(getattr(state, field), hint, forms.PLAIN, self._scratch, name)
            whole = holder = [plain]
            key = 0
            for step in name.split(".")[2:]:
                holder = holder[key]
                key = key_in(holder, step, name)
            is_text = isinstance(holder[key], str)
            holder[key] = value = (
                literal(value) if isinstance(value, str) and not is_text else value
            )
            typed = forms.convert(whole[0], hint, forms.WARY, self._scratch, name)
        except WorldError as error:
            raise ContentError(str(error)) from None
        setattr(state, field, typed)
        return value
