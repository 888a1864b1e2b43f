"""The order in which rows are drawn, and where one draw must end and another begin."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Order(NamedTuple):
    """`rows` index the rows of all kinds, end to end. `layers` are theirs, and so ascend."""

    rows: np.ndarray
    layers: np.ndarray


def by_layer(
    ids: np.ndarray, layers: np.ndarray, materials: np.ndarray | None, y_sorted: Sequence[int]
) -> Order:
    """Rows move, so ties go by id. Where order is free, those of one material lie together."""
    # Stable sorts are the fast ones here: ids come nearly in order, and layers sort by radix.
    rows = ids.argsort(kind="stable")
    if materials is not None:
        free = np.where(np.isin(layers, y_sorted), 0, materials)
        rows = rows.take(free.take(rows).argsort(kind="stable"))
    if len(layers) and layers.min() != layers.max():
        rows = rows.take(layers.take(rows).argsort(kind="stable"))
        layers = layers.take(rows)
    return Order(rows, layers)


def by_depth(order: Order, depths: np.ndarray, y_sorted: Sequence[int]) -> np.ndarray:
    """The rows of `order`, with those of each y-sorted layer from the least depth up."""
    rows = order.rows.copy()
    for layer in y_sorted:
        part = rows[order.layers.searchsorted(layer) : order.layers.searchsorted(layer, "right")]
        # numpy sorts 16-bit keys by radix, several times as fast as floats. So each depth's bits
        # are turned to order as it does, and sorted a half at a time.
        bits = (depths.take(part) + np.float32(0)).view(np.int32)
        low, high = (bits ^ (bits >> 31 | np.int32(-(2**31)))).view("<u2").reshape(-1, 2).T
        places = low.argsort(kind="stable")
        part[:] = part.take(places.take(high.take(places).argsort(kind="stable")))
    return rows


def runs(materials: np.ndarray) -> tuple[list[int], list[int]]:
    """Where each stretch of one material starts, and its material."""
    starts = np.flatnonzero(np.concatenate(([True], materials[1:] != materials[:-1])))
    return starts.tolist(), materials.take(starts).tolist()
