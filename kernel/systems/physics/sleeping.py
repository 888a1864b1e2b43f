"""Moving islands between the step and the world's store, where the sleeping ones cost nothing."""

from itertools import pairwise

import numpy as np

from tickwork.kernel.stores import Store
from tickwork.kernel.systems.physics import islands, parts
from tickwork.kernel.systems.physics.layout import Space
from tickwork.kernel.systems.physics.stored import (
    ASLEEP,
    BEGAN,
    CONTACT,
    MEMBER,
    RAW_CONTACT,
    islands_in,
    rows_in,
    rows_of,
)


class Sleep:
    def __init__(self, space: Space) -> None:
        self._space = space
        # By its table in the store, the members of each island that the cache has asleep.
        self._known: dict[int, bytes] = {}
        self._restores = -1

    def follow(self, store: Store, restores: int) -> None:
        """Take up the store's islands, if the world has been restored."""
        if restores == self._restores:
            return
        kept = islands_in(store.tables)
        for key, data in self._known.items():
            if kept.get(key) != data:
                islands.assign(self._space, rows_of(data, MEMBER), 0)
        for key, data in kept.items():
            if self._known.get(key) != data:
                islands.assign(self._space, rows_of(data, MEMBER), key // 2)
        self._known, self._restores, self._space.island_count = kept, restores, len(kept)

    def suspect_all(self) -> None:
        for key, data in self._known.items():
            islands.assign(self._space, rows_of(data, MEMBER), key // 2)

    def wake(self, store: Store, olds: np.ndarray) -> np.ndarray:
        """Those in `waking`. Returns `olds` with their contacts."""
        space = self._space
        keys = [2 * island for island in set(space.waking[: space.waking_count].tolist())]
        members = rows_in([self._known.pop(key, b"") for key in keys], MEMBER)
        islands.assign(space, members, 0)
        islands.rouse(space, members)
        space.waking_count, space.island_count = 0, len(self._known)
        tables = [store.tables.get(key + 1, b"") for key in keys]
        store.write(dict.fromkeys([*keys, *(key + 1 for key in keys)]))
        awake = olds.view(RAW_CONTACT)[olds["flags"] & ASLEEP == 0]
        rows = rows_in([awake.tobytes(), *tables], RAW_CONTACT)
        return rows.take(rows.view(CONTACT)["key"].argsort(kind="stable")).view(CONTACT)

    def lull(self, store: Store) -> None:
        """Put away the islands that have been still for long enough."""
        space = self._space
        if not (count := islands.fall_asleep(space)):
            return
        if space.tree_is_stale:
            parts.build_trees(space)
        islands.stamp_sleepers(space, count)
        indices = np.sort(space.sleepers[:count])
        members = np.empty(count, MEMBER)
        members["index"], members["stamp"] = indices, space.bodies["stamp"][indices]
        made = _by_island(members, space.bodies["island"][indices])
        self._known |= made
        space.island_count = len(self._known)

        homes = space.links["color"][1 : space.contact_count + 1]
        rows = np.flatnonzero(homes)
        contacts = space.contacts.view(RAW_CONTACT).take(rows + 1).view(CONTACT)
        contacts["flags"] &= ~np.uint32(ASLEEP | BEGAN)
        store.write(
            made | {key + 1: data for key, data in _by_island(contacts, homes[rows]).items()}
        )


def _by_island(rows: np.ndarray, homes: np.ndarray) -> dict[int, bytes]:
    order, size = homes.argsort(kind="stable"), rows.itemsize
    data = rows.view(f"V{size}").take(order).tobytes()
    names, starts = np.unique(homes[order], return_index=True)
    spans = pairwise([*(size * starts).tolist(), len(data)])
    return {
        2 * name: data[start:end] for name, (start, end) in zip(names.tolist(), spans, strict=True)
    }
