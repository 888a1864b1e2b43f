"""Facts that compiled code answers: from a column, from a grid, or by a function of the game's."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.grids.held import look
from tickwork.kernel.systems.grids.tile_grid import TileGrid
from tickwork.kernel.systems.looking import rows_of
from tickwork.kernel.systems.own_space import Fact
from tickwork.kernel.systems.rules import answering
from tickwork.kernel.systems.rules.answering import CONTEXT, DTYPES
from tickwork.kernel.systems.rules.machine import Spot
from tickwork.kernel.world import World
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.num import raw_of

VALUES_MAX = 256
_FUNCTION = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 10)


class Lookup:
    """A C function, and the context that tells it where to read."""

    def __init__(self, name: str, function: Any) -> None:
        self.name, self.address, self._function = name, function.address, function
        self._call = _FUNCTION(self.address)
        self._record = np.zeros(1, CONTEXT)
        self._fields, self.context = self._record[0], self._record.ctypes.data
        self.is_ready = False
        # The arrays whose addresses the context has.
        self._held: list[np.ndarray] = []

    @contextmanager
    def ready(self, world: World) -> Iterator[None]:
        """The world must not change within this."""
        self._held = []
        self._point_at(world)
        self.is_ready, self._fields["has_failed"] = True, 0
        try:
            yield
        finally:
            self.is_ready = False
        if self._fields["has_failed"]:
            raise WorldError(
                f"the compiled function for the fact {self.name} raised, or gave no number that "
                "the rules can hold. Check its indices and its divisions."
            )

    def answer(self, first: Spot, second: Spot) -> int:
        return int(self._call(self.context, *first, *second))

    def _point_at(self, world: World) -> None:
        """Fill the context."""

    def _address_of(self, array: np.ndarray) -> int:
        self._held.append(array)
        return array.ctypes.data


class _OfColumn(Lookup):
    def __init__(self, blueprint: Blueprint, name: str, key: str) -> None:
        super().__init__(name, answering.from_column())
        self._component = blueprint.type_named(key.partition(".")[0], Component)
        known = {field.key: field for field in fields_of(self._component)}
        if key not in known:
            raise WorldError(f"there is no field {key[:80]!r}. {suggest(key, known)}")
        if not known[key].numeric or known[key].length:
            raise WorldError(f"{key} must be one int, float or bool, or a sized number")
        self._key, self._fields["kind"] = key, DTYPES.index(known[key].dtype)

    def _point_at(self, world: World) -> None:
        storage, fields = world.storage, self._fields
        rows_of(world).hand_to_columns(self._component, False)
        columns = np.zeros(len(storage.tables), np.int64)
        for table in storage.tables:
            if table.count and self._key in table.columns:
                columns[table.number] = self._address_of(table.columns[self._key].data)
        fields["cells"], fields["count"] = self._address_of(columns), storage.registry.slot_count
        for name in ("generation", "place", "row"):
            fields[name] = self._address_of(getattr(storage.registry, name).data)


class _OfGrid(Lookup):
    def __init__(self, name: str, function: Any, fact: Fact) -> None:
        super().__init__(name, function)
        self._fact = fact
        # The codes of the cells, and the chunks that they were made from.
        self._codes: tuple[object, np.ndarray] = None, np.empty(0)
        self._values = np.array(_pairs(fact.values or {}), np.int64)
        self._fields["values"], self._fields["count"] = self._values.ctypes.data, len(self._values)
        self._fields["along"] = fact.along

    def _point_at(self, world: World) -> None:
        try:
            grid = look(world, self._fact.grid)
        except WorldError as error:
            raise WorldError(f"the fact {self.name}: {error}") from None
        if self._codes[0] is not grid.chunks():
            self._check(grid)
            codes = grid.codes((0, 0), (grid.width, grid.height))
            self._codes = grid.chunks(), np.ascontiguousarray(codes, np.int32)
        fields = self._fields
        fields["cells"] = self._address_of(self._codes[1])
        fields["width"], fields["height"] = grid.width, grid.height
        fields["left"], fields["top"] = grid.at
        fields["cell_width"], fields["cell_height"] = grid.cell_size

    def _check(self, grid: TileGrid) -> None:
        has_text = any(isinstance(cell, str) for cell in self._fact.values or ())
        if grid.holds_text and not (has_text or self._fact.is_compiled):
            raise WorldError(
                f"the fact {self.name}: the grid {self._fact.grid} holds characters. Say what "
                'they stand for, as in values={"#": 1}.'
            )
        self._values[:] = _pairs(self._fact.values or {}, grid.holds_text)


def _pairs(values: dict[Any, Any], is_text: bool | None = None) -> list[tuple[int, int]]:
    """Each cell's code, and its answer in millionths. A file spells every key as text."""
    if len(values) > VALUES_MAX:
        raise WorldError(f"it may have {VALUES_MAX} values at most")
    try:
        return [(_code(cell, is_text), raw_of(answer)) for cell, answer in values.items()]
    except (TypeError, ValueError, OverflowError):
        raise WorldError(
            f"`values` must give a number for each of the grid's values, not {values!r:.80}"
        ) from None


def _code(cell: Any, is_text: bool | None) -> int:
    if isinstance(cell, str) and (is_text or (is_text is None and len(cell) == 1)):
        return ord(cell)
    return int(np.int32({"true": 1, "false": 0}.get(cell, cell)))


def lookup_for(blueprint: Blueprint, name: str, fact: Fact) -> Lookup:
    """A mistake in what the game declared is a `ContentError`."""
    try:
        if fact.column:
            return _OfColumn(blueprint, name, fact.column)
        if not fact.routine:
            return _OfGrid(name, answering.from_grid(), fact)
        function = answering.from_function(fact.routine.function)
        return _OfGrid(name, function, fact) if fact.grid else Lookup(name, function)
    except WorldError as error:
        raise ContentError(f"the fact {name}: {error}") from None
