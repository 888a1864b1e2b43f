"""A column as it will be once a pending ticket has landed, made by a small kernel of ours.

That ticket may be over other rows, see another dtype, or have read the column before a system
edited it. As a job, the merge runs wherever the others do, and needs no result yet.
"""

import numpy as np

from tickwork.content.kernels.ir import Type
from tickwork.content.kernels.types import C_NAMES
from tickwork.kernel.identity import SLOT_MASK

FILE, KERNEL = "<merge>", "merge"
_SOURCE = """\
__global__ void merge(const {word}* before, const {word}* after, const {written}* values,
                      const int* places, {wanted}* column, int n) {{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int j = places[i];
    if (j < 0) return;
    if ({changed}) column[i] = {stored};
}}
"""
_CHANGED = "before[j] != after[j]"
_CHANGED_WIDE = "before[2 * j] != after[2 * j] || before[2 * j + 1] != after[2 * j + 1]"
# By the column's dtype, what it makes of a value.
_STORED = {
    "float32": "(float)values[j]",
    "int8": "(int)values[j] << 24 >> 24",
    "int16": "(int)values[j] << 16 >> 16",
    "int32": "(int)values[j]",
    "uint8": "values[j] & 255",
    "uint16": "values[j] & 65535",
    "uint32": "(unsigned)values[j]",
}


def source_for(written: Type, stored: np.dtype, wanted: Type) -> bytes:
    return _SOURCE.format(
        word="bool" if written == "bool" else "unsigned",
        written=C_NAMES[written],
        wanted=C_NAMES[wanted],
        changed=_CHANGED_WIDE if written == "float64" else _CHANGED,
        stored=_STORED.get(stored.name, "values[j]"),
    ).encode()


def places_of(ours: bytes, theirs: bytes, width: int) -> np.ndarray | None:
    """For each of our elements, its index among theirs or -1. None if no entity is in both."""
    ids, others = np.frombuffer(ours, np.int64), np.frombuffer(theirs, np.int64)
    if not (len(ids) and len(others)):
        return None
    slots, other_slots = ids & SLOT_MASK, others & SLOT_MASK
    by_slot = np.zeros(max(slots.max(), other_slots.max()) + 1, np.int32)
    by_slot[other_slots] = np.arange(len(others), dtype=np.int32)
    rows = by_slot.take(slots)
    if not (is_shared := others.take(rows) == ids).any():
        return None
    places = rows[:, None] * np.int32(width) + np.arange(width, dtype=np.int32)
    return np.where(is_shared[:, None], places, np.int32(-1)).reshape(-1)
