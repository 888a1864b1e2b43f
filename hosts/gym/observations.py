"""A world as the arrays that a learner sees."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from numbers import Real
from typing import Any

import numpy as np
from gymnasium import spaces

from tickwork.hosts.playtest.playtest import Playtest
from tickwork.kernel.component import Component, State, fields_of
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.looking import reading
from tickwork.kernel.table import SLOT
from tickwork.messages.errors import suggest
from tickwork.messages.num import Num
from tickwork.messages.packages import is_engines_class

LUA_TABLE = "game"
_KINDS = "int", "float", "bool", "enum"
# A longer list in a state is a table of data, and left out.
_ITEMS_MAX, _DEPTH_MAX = 16, 3
_MOST = float(np.finfo(np.float32).max)


class Numbers:
    """Some states' numbers, and a row for each of the first entities that have some components.

    The states' are those that they have as the first episode begins. One that goes reads as 0.
    """

    def __init__(self, play: Playtest, names: Sequence[str] | None, entities_max: int) -> None:
        components, states = play.game.named(Component), [*play.game.named(State)]
        states += [LUA_TABLE] * bool(play.game.lua_scene)
        if names is None:
            types = play.game.types
            names = [each for each in (*components, *states) if not _is_built_in(types.get(each))]
            is_3d = _is_built_in(types["Transform"]) and play.world.count(components["Transform"])
            names.append("Transform" if is_3d else "Pos")
        for name in set(names) - {*components, *states}:
            remedy = suggest(name, [*components, *states])
            raise WorldError(f"observe: there is no component or state {name!r}. {remedy}")
        self._states, self._rows = [each for each in names if each in states], entities_max
        self.columns = {"states": [*self._state_numbers(play)], "entities": []}
        # By each component's name, the place of its flag, and each field's key and places.
        self._places: dict[str, tuple[int, list[tuple[str, slice]]]] = {}
        for name in (each for each in names if each in components):
            self._lay_out(name, components[name], self.columns["entities"])

    def _lay_out(self, name: str, component: type[Component], columns: list[str]) -> None:
        self._places[name] = _, fields = len(columns), []
        columns.append(name)
        for field in fields_of(component):
            if field.codec.kind in _KINDS and field.length >= 0:
                first = len(columns)
                columns += [f"{field.key}[{n}]" for n in range(field.length)] or [field.key]
                fields.append((field.key, slice(first, len(columns))))

    def __call__(self, play: Playtest) -> dict[str, np.ndarray]:
        found = self._state_numbers(play)
        states = np.array([found.get(name, 0) for name in self.columns["states"]], float)
        both = {"states": states, "entities": self._entities(play)}
        return {name: numbers for name, numbers in both.items() if numbers.size}

    def _state_numbers(self, play: Playtest) -> dict[str, float]:
        with reading(play.world):
            return dict(each for name in self._states for each in _numbers(name, play[name], 0))

    def _entities(self, play: Playtest) -> np.ndarray:
        """By slot, so that an entity keeps its place among the others."""
        rows = np.zeros((self._rows, len(self.columns["entities"])))
        live, wanted = play.world.storage.live, self._places.keys()
        tables = [each for each in live if each.count and wanted & each.names]
        if not tables:
            return rows
        slots = [each.columns[SLOT].data[: each.count] for each in tables]
        shown = np.sort(np.concatenate(slots))[: self._rows]
        for table, own in zip(tables, slots, strict=True):
            (chosen,) = (own <= shown[-1]).nonzero()
            at = shown.searchsorted(own[chosen])
            for name in wanted & table.names if len(chosen) else ():
                flag, fields = self._places[name]
                rows[at, flag] = 1
                for key, places in fields:
                    rows[at, places] = table.columns[key].data[chosen].reshape(len(at), -1)
        return rows


def _is_built_in(kind: type | None) -> bool:
    return kind is not None and is_engines_class(kind)


def _numbers(name: str, value: Any, depth: int) -> Iterator[tuple[str, float]]:
    if isinstance(value, Enum):
        yield name, [*type(value)].index(value)
    elif isinstance(value, Real | Num | np.bool_):
        yield name, float(value)
    elif depth == _DEPTH_MAX:
        return
    elif isinstance(value, list | tuple) and len(value) <= _ITEMS_MAX:
        for index, item in enumerate(value):
            yield from _numbers(f"{name}[{index}]", item, depth + 1)
    elif isinstance(value, State | Mapping):
        items = value.items() if isinstance(value, Mapping) else vars(value).items()
        for key, item in items if len(items) <= _ITEMS_MAX or not depth else ():
            yield from _numbers(f"{name}.{key}", item, depth + 1)


def as_arrays(seen: Any) -> Any:
    """New arrays: bytes as they are, and any other numbers as finite 32-bit floats."""
    if isinstance(seen, Mapping):
        return {name: as_arrays(part) for name, part in seen.items()}
    if isinstance(seen, np.ndarray) and seen.dtype == np.uint8:
        return seen.copy()
    try:
        numbers = np.array(seen, float, ndmin=1)
    except (TypeError, ValueError):
        cause = f"it gives numbers, an array or a dict of those, not {seen!r:.80}"
        raise WorldError(f"observe: {cause}") from None
    return np.where(numbers == numbers, numbers.clip(-_MOST, _MOST), 0).astype(np.float32)


def space_of(arrays: Any) -> spaces.Space[Any]:
    if isinstance(arrays, dict):
        return spaces.Dict({name: space_of(part) for name, part in arrays.items()})
    low, high = (0, 255) if arrays.dtype == np.uint8 else (-_MOST, _MOST)
    return spaces.Box(low, high, arrays.shape, arrays.dtype)


def shape_of(arrays: Any) -> object:
    if isinstance(arrays, dict):
        return {name: shape_of(part) for name, part in arrays.items()}
    return arrays.shape
