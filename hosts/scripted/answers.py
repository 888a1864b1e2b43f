"""A script's questions about what its game declares, and its changes to the settings."""

import dataclasses
from collections.abc import Mapping, Sequence
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.outside.kept import READ, WRITTEN, Profile, Settings, checked, kind_of
from tickwork.kernel.component import State
from tickwork.kernel.declared import Event
from tickwork.kernel.errors import WorldError
from tickwork.kernel.plain import to_plain
from tickwork.kernel.systems.edits.states import state_values
from tickwork.kernel.systems.typed import forms
from tickwork.kernel.world import World
from tickwork.messages.errors import ProtocolError, suggest
from tickwork.messages.orders import Fields, SetState
from tickwork.messages.protocol import Conform

_KEPT: dict[str, type] = {"setting": Settings, "profile": Profile}


def conform(game: Game, world: World, query: Conform) -> Any:
    if query.what == "state":
        return _state_change(game, world, query.name, query.value)
    if query.what in _KEPT:
        kind = _kept_kind(game, query.what, query.name)
        value = _reshaped(query.value, forms.hints_of(kind)[query.name])
        return checked(kind, query.name, value, WRITTEN, [])
    kinds: dict[str, Any] = {name: kind for name, (kind, _) in game.handlers.items()}
    if query.what == "event":
        kinds = {kind.NAME: kind for kind in game.named(Event).values()}
    if query.name not in kinds:
        remedy = suggest(query.name, kinds)
        raise WorldError(f"the game has no {query.what} {query.name!r}. {remedy}")
    kind, what = kinds[query.name], f"the {query.what} {query.name}"
    return forms.convert(_reshaped(query.value, kind), kind, forms.PLAIN, world, what)


def _state_change(game: Game, world: World, name: str, fields: Any) -> Fields:
    kind = game.type_named(name, State)
    given, now = _reshaped(fields, kind), world.states.objects.get(kind) or kind()
    if not isinstance(given, dict):
        raise ProtocolError(f"the fields of {name} must be a map")
    for field, value in given.items():
        # Where the annotation does not say, `{}` takes the shape of what it replaces.
        if value == [] and isinstance(getattr(now, field, None), dict):
            given[field] = {}
    return {"given": given, "held": to_plain(state_values(world, SetState(name, given)), world)}


def read_profile(game: Game, world: World, field: str, coming: Mapping[str, Fields]) -> Any:
    kind = _kept_kind(game, "profile", field)
    value = coming.get(kind.__name__, {}).get(field, getattr(world.states.objects[kind], field))
    return checked(kind, field, value, WRITTEN, [])


def plain_settings(game: Game) -> Fields:
    kind, values = type(game.settings), vars(game.settings) if game.settings else {}
    return {name: checked(kind, name, value, WRITTEN, []) for name, value in values.items()}


def assign_settings(game: Game, assigned: Fields) -> None:
    for name, value in assigned.items():
        kind = _kept_kind(game, "setting", name)
        setattr(game.settings, name, checked(kind, name, value, READ, []))


def _kept_kind(game: Game, what: str, field: str) -> Any:
    kind: Any = kind_of(game, _KEPT[what])
    if kind is None or field not in forms.hints_of(kind):
        raise ProtocolError(f"the game has no {what} field {field!r:.80}")
    return kind


def _reshaped(value: Any, hint: Any) -> Any:
    """Lua spells an empty dict as an empty list, None as false, and bytes as a string."""
    origin, parts = get_origin(hint) or hint, get_args(hint)
    if origin in (Union, UnionType):
        others = [part for part in parts if part is not NoneType]
        if value is False and NoneType in parts and bool not in parts:
            return None
        return _reshaped(value, others[0]) if len(others) == 1 else value
    if origin is bytes and isinstance(value, str):
        return value.encode()
    is_record = dataclasses.is_dataclass(hint) or hasattr(hint, "_fields")
    if is_record or origin in (dict, Mapping):
        if value == []:
            return {}
        if isinstance(value, list) and not is_record:  # its keys are 1, 2, 3 and so on
            value = dict(enumerate(value, 1))
    if isinstance(value, dict):
        hints = forms.hints_of(hint) if is_record else dict.fromkeys(value, parts and parts[-1])
        return {name: _reshaped(item, hints.get(name)) for name, item in value.items()}
    if isinstance(value, list) and parts and origin in (list, tuple, Sequence):
        each = parts if origin is tuple and ... not in parts else parts[:1] * len(value)
        return list(map(_reshaped, value, each)) if len(each) == len(value) else value
    return value
