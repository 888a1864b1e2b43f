"""The schemas that `game.toml` declares, under `[world_schemas]`."""

from typing import Any

from msgspec import Struct, structs

from tickwork.content.worlds.rules import Rule
from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.component import Component
from tickwork.kernel.systems.worlds.library import kinds_of
from tickwork.kernel.systems.worlds.schema import Part, Place, Schema
from tickwork.messages.documents import convert
from tickwork.messages.errors import ContentError, suggest


class _Part(Struct, forbid_unknown_fields=True):
    # The component's name in the game, where files give it another.
    type: str = ""
    fields: dict[str, Rule] = {}
    least: int = 0
    most: int | None = None
    needs: list[str] = []
    excludes: list[str] = []
    spawned: bool = True
    place: Place | None = None


class _Schema(Struct, forbid_unknown_fields=True):
    components: dict[str, _Part]
    required: bool = False
    floats: Rule | None = None
    id_pattern: str = ""
    kinds: list[list[str]] = []


def read_schema(game: Blueprint, name: str, table: dict[str, Any], path: object) -> Schema:
    place = f'world_schemas."{name}"'
    options = structs.asdict(convert(table, _Schema, path, place))
    kinds = kinds_of(game)
    parts: dict[str, Part | type[Component]] = {}
    for key, part in options.pop("components").items():
        settings = structs.asdict(part)
        if (kind := settings.pop("type") or key) not in kinds:
            cause = f"the game has no component {kind!r}. {suggest(kind, kinds)}"
            raise ContentError(f"{path}: {place}.components.{key}.type: {cause}")
        parts[key] = Part(kinds[kind], **settings)
    return Schema(name, parts, **options)
