"""A game's schemas and world files. It is a cache of the game's content and declarations."""

from functools import cached_property
from weakref import WeakKeyDictionary

from tickwork.content.worlds.document import SUFFIX, Problem
from tickwork.content.worlds.reading import Check
from tickwork.content.worlds.rules import Rule, Rules
from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.component import Component
from tickwork.kernel.systems.game_files import content_of
from tickwork.kernel.systems.worlds.built_in import checks_of
from tickwork.kernel.systems.worlds.components import Authored
from tickwork.kernel.systems.worlds.schema import Part, Schema
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.packages import is_engines_class

FOLDER = "levels/"
# The engine makes those whose names begin so, and they stand for more than their fields.
_KEPT = (
    "Authored",
    "ComputeBuffer",
    "ComputeTicket",
    "GridPart",
    "MapPart",
    "InScene",
    "Scattered",
)
_PHYSICAL = ("Body", "Character", "Collider", "Gravity", "Joint")


class Library:
    def __init__(self, blueprint: Blueprint) -> None:
        self._kinds = kinds_of(blueprint)
        self.made_from = _made_from(blueprint)
        self.content = content_of(blueprint)
        self.named: dict[str, Schema] = dict(getattr(blueprint, "world_schemas", {}))
        # A game may have a class of that name, and then goes without.
        self.marks = blueprint.met.get("Authored", Authored) is Authored
        # The path of each file that was spawned by a name.
        self.spawned: dict[str, str] = {}
        self._checks = checks_of(blueprint, self.content)

    def schema(self, name: str) -> Schema:
        if name and name not in self.named:
            remedy = suggest(name, self.named) if self.named else "Declare it, or leave this out."
            raise Problem(f"the game has no schema {name[:200]!r}. {remedy}")
        return self.named[name] if name else self._own

    def schemas(self, name: str) -> tuple[Rules, list[Check]]:
        schema = self.schema(name)
        return schema.rules, [*self._checks(schema), *schema.checks]

    @cached_property
    def _own(self) -> Schema:
        """That of files which name none: every component of the game, by its class's name."""
        parts = {name: _part(kind) for name, kind in self._kinds.items() if not _is_kept(kind)}
        schema = Schema("", parts)
        for name in _PHYSICAL:
            schema.rules.absent[name] = (
                f"{name} needs physics. Call game.physics(), or add [physics] to game.toml."
            )
        return schema

    def paths(self) -> dict[str, str]:
        """Each world file's name, to its path."""
        self.content.pin_assets()
        found = (path for path in sorted(self.content.hashes) if path.startswith(FOLDER))
        return {p[len(FOLDER) : -len(SUFFIX)]: p for p in found if p.lower().endswith(SUFFIX)}

    def path_of(self, name: str) -> str:
        paths = self.paths()
        found = paths.get(name) or paths.get(name.removeprefix(FOLDER).removesuffix(SUFFIX))
        if found is None:
            remedy = suggest(name, paths) if paths else f"Put it in {FOLDER}, as NAME{SUFFIX}."
            raise ContentError(f"there is no world file {name[:200]!r}. {remedy}")
        return found


def kinds_of(blueprint: Blueprint) -> dict[str, type[Component]]:
    getattr(blueprint, "_discover", tuple)()  # a game finds its classes only when it must
    return blueprint.named(Component)


def _is_kept(kind: type[Component]) -> bool:
    return is_engines_class(kind) and kind.__name__.startswith(_KEPT)


def _part(kind: type[Component]) -> Part:
    is_body = is_engines_class(kind) and kind.__name__ == "Body"
    return Part(kind, fields={"mass": Rule(infinite=True)} if is_body else {})


def _made_from(blueprint: Blueprint) -> tuple[object, ...]:
    schemas = getattr(blueprint, "world_schemas", {})
    return getattr(blueprint, "content", None), len(blueprint.types), len(schemas)


_LIBRARIES: WeakKeyDictionary[Blueprint, Library] = WeakKeyDictionary()


def library_of(blueprint: Blueprint) -> Library:
    library = _LIBRARIES.get(blueprint)
    if library is None or library.made_from != _made_from(blueprint):
        library = _LIBRARIES[blueprint] = Library(blueprint)
    return library
