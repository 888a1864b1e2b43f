"""Parts of the world that a lockstep service keeps a copy of, and how they are kept up to date."""

from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

HOLDINGS_MAX = 4096
# The key of a column that numbers each entity's set of components.
SHAPE = "shape"
# Entity ids, 8 bytes each, little-endian.
Ids = bytes
# The first of some consecutive ids, and how many they are.
Run = tuple[int, int]


class Selection(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The entities that have all of `components`, in the order that systems see."""

    components: Annotated[tuple[str, ...], Meta(max_length=256)] = ()
    # The lowest place on the scene stack that counts. None is as for a query between ticks.
    floor: int | None = None
    # Only those whose field, a name or an entity, has this value: ("Named.name", "hero").
    where: tuple[str, str | int] | None = None
    # Only so many of them, if not 0.
    limit: Annotated[int, Meta(ge=0)] = 0
    # Instead, the entities that the service lists, whatever becomes of them.
    listed: bool = False


class Cells(Struct, array_like=True):
    """Stored bytes for a field that holds one number or bool, and otherwise plain values."""

    # None stands for the bytes that the service's last `Orders` last wrote to this field.
    values: Any = None
    # Their rows, 4 bytes each, or None for all.
    rows: bytes | None = None


class Patch(Struct, omit_defaults=True):
    """What differs in a holding. With new `ids`, every column comes whole."""

    ids: Ids | None = None
    # For a listed selection: whether the rest is of further rows, which follow those there are.
    appends: bool = False
    # For a listed selection: a byte a row, 1 if the entity is alive and has the components.
    present: bytes | None = None
    # How many there are in spite of `limit`.
    total: int | None = None
    columns: dict[str, Cells] = {}
    # The components that each new number in the `SHAPE` column stands for.
    shapes: dict[int, list[str]] = {}


def ids_of(data: Ids | Run) -> np.ndarray:
    if isinstance(data, bytes):
        return np.frombuffer(data, "<i8")
    return np.arange(data[0], data[0] + data[1])


def packed_ids(ids: np.ndarray) -> Ids | Run:
    """The shorter form."""
    count = len(ids)
    if count > 2 and ids[-1] - ids[0] == count - 1 and not np.count_nonzero(ids[1:] <= ids[:-1]):
        return int(ids[0]), count
    return ids.tobytes()


def is_raw(kind: str, length: int) -> bool:
    """Whether a field travels as its stored bytes."""
    return not length and kind in ("float", "int", "bool", "color")
