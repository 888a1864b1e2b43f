"""One form for what describes a field: a level's schema, the game's components, or a value."""

from typing import Any

import msgspec

from tickwork.content.worlds.rules import ComponentRules, FieldRules, Rules
from tickwork.messages import editing
from tickwork.messages.game import FieldInfo, FieldKind, GameInfo
from tickwork.messages.orders import Ref
from tickwork.services.editor.bench import Bench

_KINDS: dict[type, tuple[FieldKind, str]] = {
    bool: ("bool", "?"),
    int: ("int", "<i8"),
    float: ("float", "<f8"),
    str: ("str", "O"),
    bytes: ("bytes", "O"),
    Ref: ("entity", "<i8"),
}


def schema_of(bench: Bench, of_level: bool) -> Rules:
    level = bench.status.level if of_level else ""
    if level not in bench.schemas:
        described = bench.edit(editing.ReadSchema()) if level else None
        bench.schemas[level] = msgspec.convert(described, Rules) if level else _of_game(bench.game)
    return bench.schemas[level]


def _of_game(game: GameInfo) -> Rules:
    components = {
        name: ComponentRules(type=name, fields={key: _of_field(f) for key, f in fields.items()})
        for name, fields in game.components.items()
    }
    return Rules(name=game.name, components=components)


def _of_field(info: FieldInfo) -> FieldRules:
    return FieldRules(
        kind=info.kind,
        dtype=info.dtype,
        length=info.length,
        default=info.default,
        choices=info.choices,
    )


def rules_for(value: Any) -> FieldRules:
    """For a state's field, of which only the value is known."""
    kind, dtype = _KINDS.get(type(value), ("data", "O"))
    return FieldRules(kind=kind, dtype=dtype)
