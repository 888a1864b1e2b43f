"""A step's contacts by entity, for a system that asks about many entities in turn."""

from collections.abc import Callable

import numpy as np

# The rows, their phases, and the ids of a, b and their colliders.
Pairs = tuple[np.ndarray, np.ndarray, np.ndarray]
# Sorting this much of the store takes about as long as one search with no index.
_BYTES_A_SEARCH = 8192


class PairIndex:
    """It is made only once the searches so far have cost as much as making it would."""

    def __init__(self, store_bytes: int) -> None:
        self._searches_left = 2 + store_bytes // _BYTES_A_SEARCH
        self._is_made = False

    def is_ready(self, pairs: Callable[[], Pairs]) -> bool:
        """Counts one search."""
        self._searches_left -= 1
        if self._searches_left < 0 and not self._is_made:
            self._rows, self._phases, self._ends = pairs()
            order = self._ends.argsort(axis=None)
            self._ids, self._places = self._ends.take(order), order % max(len(self._rows), 1)
            self._is_made = True
        return self._is_made

    def around(self, entity_id: int) -> Pairs | None:
        """Copies of the pairs that name this body or collider, if there are any."""
        first, end = self._ids.searchsorted((entity_id, entity_id + 1)).tolist()
        if first == end:
            return None
        places = np.array(sorted(set(self._places[first:end].tolist())))
        return self._rows.take(places), self._phases.take(places), self._ends.take(places, axis=1)
