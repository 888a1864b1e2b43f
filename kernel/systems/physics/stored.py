"""What physics keeps in the world beside its components. docs/formats.md has the bytes."""

from collections.abc import Iterable, Mapping

import numpy as np

STORE = "tw:physics"
# The store's tables. After these, an island has its members at twice its number, and its contacts
# at the next.
CONTACTS, ENDED = 0, 1

# A contact's key is a's index, b's index and the number of a's part.
A_SHIFT, B_SHIFT = 42, 20
INDEX_MASK, NUMBER_MASK = 2**22 - 1, 2**20 - 1
# One more would make a key negative.
INDICES_MAX = 2**21 - 1
# A contact's flags. One that is asleep stays among the others for a tick, to be reported.
TOUCHING, BEGAN, ASLEEP, SENSED, REPORTED, TWO_POINTS = (1 << bit for bit in range(6))

CONTACT = np.dtype(
    [("key", "<i8"), ("generation_a", "<u4"), ("generation_b", "<u4")]
    + [(name, "<f4") for name in ("push0", "rub0", "push1", "rub1")]
    + [(name, "<f4") for name in ("normal_x", "normal_y", "x", "y", "impulse")]
    + [("flags", "<u4")],
    align=True,
)
# numpy moves rows of plain bytes many times as fast as it does records.
RAW_CONTACT = np.dtype(f"V{CONTACT.itemsize}")
# A sleeping body, with a hash of all that would wake it by changing.
MEMBER = np.dtype([("index", "<i8"), ("stamp", "<i8")], align=True)


def store_name(band: range) -> str:
    """The scenes that freeze together have a simulation, and so a store, of their own."""
    return f"{STORE}/{band.start}" if band.start else STORE


def rows_of(data: bytes | None, dtype: np.dtype) -> np.ndarray:
    """Read-only. Compiled code trusts none of it, so damage need only be cut to whole rows."""
    return np.frombuffer(data or b"", dtype, len(data or b"") // dtype.itemsize)


def rows_in(tables: Iterable[bytes], dtype: np.dtype) -> np.ndarray:
    """Those of several tables, one after another."""
    size = dtype.itemsize
    return rows_of(b"".join([data[: len(data) - len(data) % size] for data in tables]), dtype)


def islands_in(tables: Mapping[int, bytes]) -> dict[int, bytes]:
    """The tables of members."""
    return {
        key: data for key, data in tables.items() if ENDED < key <= 2 * INDICES_MAX and not key % 2
    }


def colliders_of(contacts: np.ndarray) -> np.ndarray:
    """A row of the ids of each one's a, and a row of its b."""
    slots = np.array((contacts["key"] >> A_SHIFT, contacts["key"] >> B_SHIFT)) - 1 & INDEX_MASK
    generations = np.array((contacts["generation_a"], contacts["generation_b"]), np.int64)
    ids: np.ndarray = generations << 32 | slots
    return ids
