"""Characters' columns, checked and handed to the compiled mover, and its results written back."""

from functools import partial
from itertools import accumulate

import numpy as np

from tickwork.kernel.component import fields_of
from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import describe
from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.physics import stepping
from tickwork.kernel.systems.physics.character import Character
from tickwork.kernel.systems.physics.components import Body, Collider, ShapeKind
from tickwork.kernel.systems.physics.layout import Space
from tickwork.kernel.systems.physics.polygons import REACH_MAX
from tickwork.kernel.systems.physics.sliding import MOVER
from tickwork.kernel.systems.physics.system import settings_of, space_of
from tickwork.kernel.systems.physics.walking import free_floors, move_characters
from tickwork.kernel.table import Table
from tickwork.kernel.world import World

_FIELDS = list(zip((field.key for field in fields_of(Character)), MOVER.names or (), strict=False))
_SETTINGS = ("gravity_scale", "slope_max", "step_meters", "snap_meters", "strength")
_RESULTS = [(key, name) for key, name in _FIELDS if name not in _SETTINGS]
_RAW = f"V{MOVER.itemsize}"


def step(world: World, tables: list[Table]) -> bool:
    """The bodies and then the characters. Returns whether there are contacts to report."""
    for table in tables:
        _check(world, table)
    space = space_of(world)
    indices = np.concatenate([table.slots.data[: table.count] for table in tables]) + 1
    marks = space.bodies["is_character"]
    marks[indices] = True
    try:
        has_reports = stepping.step(world, settings_of(world), partial(free_floors, space))
        _move(world, space_of(world), tables, indices)
    finally:
        marks[indices] = False
    return has_reports


def _move(world: World, space: Space, tables: list[Table], indices: np.ndarray) -> None:
    movers = np.zeros(len(indices), MOVER)
    movers["index"] = indices
    ends = accumulate(table.count for table in tables)
    spans = [
        (table, slice(end - table.count, end)) for table, end in zip(tables, ends, strict=True)
    ]
    for table, span in spans:
        rows = movers[span]
        for key, name in _FIELDS:
            rows[name] = table.columns[key].data[: table.count]
    order = indices.argsort()
    ordered = movers.view(_RAW)[order]
    if fault := move_characters(space, ordered.view(MOVER)):
        cause = (
            f"needs a speed and gravity_scale that are numbers, a slope_max from 0 to a quarter "
            f"turn in radians, and step_meters, snap_meters and strength from 0 to {REACH_MAX:g}"
        )
        _refuse(world, fault - 1, cause)
    movers.view(_RAW)[order] = ordered
    for table, span in spans:
        rows = movers[span]
        results = [(key, rows[name]) for key, name in _RESULTS]
        for key, values in (*results, ("Pos.x", rows["at"].real), ("Pos.y", rows["at"].imag)):
            table.columns[key].data[: table.count] = values
            table.columns[key].touch()
    if movers["shoved"].any():
        _shove(world, ordered.view(MOVER))


def _shove(world: World, movers: np.ndarray) -> None:
    """The impulses wait in the bodies' own fields for the next step."""
    registry, pushing = world.storage.registry, movers["shoved"] != 0
    slots, impulses = movers["shoved"][pushing] - 1, movers["shove"][pushing]
    for table in world.storage.matching((Body,)):
        if (here := registry.place.data[slots] == table.number).any():
            for key, values in (
                ("Body.impulse_x", impulses.real),
                ("Body.impulse_y", impulses.imag),
            ):
                np.add.at(table.columns[key].data, registry.row.data[slots[here]], values[here])
                table.columns[key].touch()


def _check(world: World, table: Table) -> None:
    has, slots = table.components, table.slots.data
    if Pos not in has or Collider not in has or Body in has:
        _refuse(world, slots[0], "needs a Pos and a Collider, and no Body")
    shapes, bodies = (table.columns[f"Collider.{name}"].data for name in ("shape", "body"))
    is_wrong = (shapes[: table.count] > ShapeKind.polygon.value) | (bodies[: table.count] != 0)
    if is_wrong.any():
        cause = "needs a box, capsule, circle or polygon Collider that has no `body`"
        _refuse(world, slots[is_wrong.argmax()], cause)


def _refuse(world: World, slot: int, cause: str) -> None:
    (entity_id,) = world.storage.registry.ids(np.array([slot])).tolist()
    raise WorldError(f"physics: {describe(entity_id)}: its Character {cause}.")
