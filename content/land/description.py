"""All that decides the ground's shape, as plain values that can be compared and hashed."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

CELLS_MIN, CELLS_MAX = 16, 2048
# Those with later ids do nothing.
LANDFORMS_MAX = 1024
METRES_MAX = 1e6

Columns = Mapping[str, np.ndarray]


class Relief(NamedTuple):
    """A `Terrain`, with every value in range."""

    seed: int
    size: float
    height: float
    base: float
    heightmap: str
    cells: int
    mountains: float
    valley: float
    island: float
    coast: float
    fall: float
    sea: float
    strand: float


class Form(NamedTuple):
    """A `Landform` and its `Transform`, likewise."""

    x: float
    y: float
    z: float
    yaw: float
    radius: float
    length: float
    edge: float
    ragged: float
    level: float
    climb: float
    rise: float
    cover: str


class Land(NamedTuple):
    relief: Relief
    forms: tuple[Form, ...] = ()


_ANY, _LENGTH, _SHARE = (-METRES_MAX, METRES_MAX), (0.0, METRES_MAX), (0.0, 1.0)
_RANGES = {
    **dict.fromkeys(("valley", "island", "coast", "strand", "radius", "length", "edge"), _LENGTH),
    **dict.fromkeys(("mountains", "ragged", "level"), _SHARE),
    "size": (1.0, METRES_MAX),
    "fall": (0.01, METRES_MAX),
}


def land_of(terrains: Columns, landforms: Columns, names: Sequence[str]) -> Land | None:
    """None if there is no terrain. Rows may come in any order, and either mapping may be empty.

    The keys are "id", "Terrain.seed" and so on; a landform's include "Transform.x", y, z and yaw.
    """
    reliefs = records(Relief, terrains, names, _RANGES, 1)
    if not reliefs:
        return None
    cells = min(max(reliefs[0].cells, CELLS_MIN), CELLS_MAX)
    relief = reliefs[0]._replace(cells=1 << (cells - 1).bit_length())
    return Land(relief, tuple(records(Form, landforms, names, _RANGES, LANDFORMS_MAX)))


def records(
    kind: Any,
    columns: Columns,
    names: Sequence[str],
    ranges: Mapping[str, tuple[float, float]],
    count_max: int,
) -> list[Any]:
    """The rows with the lowest ids as named tuples, with NaN as 0 and floats within `ranges`."""
    if not len(columns.get("id", ())):
        return []
    rows = np.argsort(columns["id"])[:count_max]
    by_field = {key.rpartition(".")[2]: column for key, column in columns.items()}
    fields = []
    for field, hint in kind.__annotations__.items():
        values = by_field[field][rows]
        if hint is float:
            # Adding 0 turns -0 into 0, which compares equal to it and so shares a cache's entry.
            values = np.nan_to_num(values.astype(np.float64)).clip(*ranges.get(field, _ANY)) + 0.0
        fields.append([names[index] for index in values] if hint is str else values.tolist())
    return [kind(*row) for row in zip(*fields, strict=True)]
