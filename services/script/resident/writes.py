"""What a tick has written so far: as orders, and to lay over whatever is read afterwards."""

from typing import Any

import numpy as np

from tickwork.messages.holdings import Ids, Run, packed_ids
from tickwork.messages.orders import Order, SpawnMany, WriteColumns


class Writes:
    def __init__(self) -> None:
        # The orders for each place that Lua has kept among its own.
        self.slots: list[list[Order]] = []
        self.batches: list[Batch] = []
        self.by_key: dict[str, list[tuple[np.ndarray, np.ndarray]]] = {}
        self._packed: tuple[np.ndarray | None, Ids | Run] = (None, b"")
        self._sorted: set[str] = set()

    def new_slot(self) -> list[Order]:
        self.slots.append([])
        return self.slots[-1]

    def note(self, key: str, ids: np.ndarray, values: np.ndarray) -> None:
        self.by_key.setdefault(key, []).append((ids, values))

    def give(self, slot: list[Order], key: str, ids: np.ndarray, values: np.ndarray) -> None:
        if values.dtype.kind == "f" and np.count_nonzero(are_nan := np.isnan(values)):
            values[are_nan] = np.nan  # processors disagree on its sign
        self.note(key, ids, values)
        if ids is not self._packed[0]:
            self._packed = (ids, packed_ids(ids))
        packed, last = self._packed[1], slot[-1] if slot else None
        if type(last) is WriteColumns and last.ids == packed:
            last.columns[key] = values.tobytes()
        else:
            slot.append(WriteColumns(packed, {key: values.tobytes()}))

    def laid_over(self, key: str, ids: np.ndarray, values: np.ndarray) -> np.ndarray:
        if key not in self.by_key:
            return values
        written, latest = self._latest(key)
        at = np.minimum(written.searchsorted(ids), len(written) - 1)
        return np.where(written[at] == ids, latest[at], values)

    def _latest(self, key: str) -> tuple[np.ndarray, np.ndarray]:
        """By id."""
        parts = self.by_key[key]
        if len(parts) > 1 or key not in self._sorted:
            ids, values = (np.concatenate(side)[::-1] for side in zip(*parts, strict=True))
            ids, first = np.unique(ids, return_index=True)
            parts[:] = [(ids, values[first])]
            self._sorted.add(key)
        return parts[0]

    def are_born(self, component: str, ids: np.ndarray) -> Any:
        """Which of them a batch has spawned with this component, or False for none."""
        born = [each.ids for each in self.batches if component in each.order.components]
        return np.isin(ids, np.concatenate(born)) if born else False

    def birth(self, entity_id: int) -> "tuple[Batch, int] | None":
        found = ((batch, batch.row_of(entity_id)) for batch in self.batches)
        return next(((batch, row) for batch, row in found if row is not None), None)


class Batch:
    def __init__(self, order: SpawnMany, ids: np.ndarray) -> None:
        self.order, self.ids = order, ids
        self._rows: dict[int, int] = {}

    def row_of(self, entity_id: int) -> int | None:
        self._rows = self._rows or {each: row for row, each in enumerate(self.ids.tolist())}
        return self._rows.get(entity_id)
