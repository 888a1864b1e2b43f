"""`Stances`: the `Pos` of many entities, read and written in bulk at any moment of a tick."""

import numpy as np

from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.edits.bulk import locate
from tickwork.kernel.systems.looking import rows_of
from tickwork.kernel.world import World

_KEYS = ("Pos.x", "Pos.y")


class Stances:
    """Good until the next commit. It counts a `Pos` that the commit will add or remove."""

    def __init__(self, world: World, ids: np.ndarray) -> None:
        self.ids, storage = ids, world.storage
        self._world = world
        self._runs = [run for run in locate(storage, ids) if Pos in run[0].components]
        self._columns = [(run[0], c) for run in self._runs for c in run[0].columns_of[Pos]]
        # Whether each has one, and whether that is the one in its table.
        self.has = np.zeros(len(ids), bool)
        for _, _, picks in self._runs:
            self.has[picks] = True
        self._is_stored = self.has
        refits = {at: storage.refit_of(ids.item(at)) for at in storage.refitted_among(ids)}
        self._coming = {at: refit[Pos] for at, refit in refits.items() if Pos in refit}
        if self._coming:
            self._is_stored = self.has.copy()
            for at, values in self._coming.items():
                self.has[at], self._is_stored[at] = values is not None, False

    def edits(self) -> int:
        """It goes up with each write to their tables' `Pos`, but not as rows are dropped."""
        edits = 0
        for table, column in self._columns:
            edits += column.writes - table.removals
        return edits

    def read(self) -> np.ndarray:
        """The x of each and then the y of each, which are 0 for one that has none."""
        self._exchange()
        found = np.zeros((2, len(self.ids)), np.float32)
        for table, rows, picks in self._runs:
            x, y = table.columns_of[Pos]
            found[0, picks], found[1, picks] = x.data[rows], y.data[rows]
        for at, values in self._coming.items():
            found[:, at] = [values[key] for key in _KEYS] if values else 0
        return found

    def write(self, wanted: np.ndarray, is_placed: np.ndarray) -> None:
        """After `read`. Those that are not placed lose their `Pos`, and the rest gain one."""
        is_plain = self._is_stored & is_placed
        is_all_plain = np.count_nonzero(is_plain) == len(is_plain)
        for table, rows, picks in self._runs:
            for column, given in zip(table.columns_of[Pos], wanted, strict=True):
                old = column.data[rows]
                new = given[picks] if is_all_plain else np.where(is_plain[picks], given[picks], old)
                if old.tobytes() != new.tobytes():
                    column.data[rows] = new
                    column.touch()
        self._exchange()
        for at in () if is_all_plain else np.flatnonzero(~is_plain & (is_placed | self.has)):
            entity = self._world.entity(self.ids[at])
            if entity.alive and is_placed[at]:
                self._world.add(entity, Pos(*wanted[:, at].tolist()))
            elif entity.alive:
                self._world.remove(entity, Pos)

    def _exchange(self) -> None:
        """The rows that the running system holds are copies."""
        if (held := rows_of(self._world)).out:
            for table, rows, _ in self._runs:
                held.exchange(Pos, table, rows)
