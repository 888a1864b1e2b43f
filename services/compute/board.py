"""What the service has to do, and the arrays that it holds. It knows nothing of threads."""

from collections import Counter, OrderedDict

import numpy as np

from tickwork.messages.compute import Result, output_key
from tickwork.messages.jobs import Task

Bytes = bytes | np.ndarray
# Arrays that no task needs are kept up to this, plus twice the most that tasks have needed at once.
SPARE_BYTES = 32 * 2**20
_ENTRY_BYTES = 4096


class Board:
    def __init__(self) -> None:
        # Earliest due first, and then as they came.
        self.tasks: dict[bytes, Task] = {}
        # The least recently used first.
        self.arrays: OrderedDict[bytes, Bytes] = OrderedDict()
        self.held_bytes = self._needed_bytes_max = 0
        self._needed: Counter[bytes] = Counter()
        self._own: set[bytes] = set()
        # What the host has yet to be told, in order: results, and the keys of dropped arrays.
        self.news: list[Result | bytes] = []

    def post(self, tasks: list[Task], arrays: dict[bytes, Bytes], cancelled: list[bytes]) -> None:
        """A task that is here already only has its `due` changed."""
        for key in (*cancelled, *(task.key for task in tasks)):
            self._remove(key)
        for task in tasks:
            self.tasks[task.key] = task
            self._needed.update(task.arrays())
        self.tasks = dict(sorted(self.tasks.items(), key=lambda item: item[1].due))
        for key, data in arrays.items():
            self._hold(key, data)
        needed_bytes = sum(len(self.arrays.get(key, b"")) for key in self._needed)
        self._needed_bytes_max = max(self._needed_bytes_max, needed_bytes)
        self._trim()

    def next_task(self) -> Task | None:
        ready = (t for t in self.tasks.values() if all(key in self.arrays for key in t.arrays()))
        return next(ready, None)

    def finish(self, result: Result, overwritten: list[bytes]) -> None:
        """`overwritten` are the keys that the arrays which it wrote had before."""
        self._remove(result.key)
        self.news.append(result)
        for index, data in enumerate(result.outputs):
            self._hold(key := output_key(result.key, index), data)
            self._own.add(key)
        # A buffer that is written on every tick would otherwise fill the board with its past.
        for key in overwritten:
            if key in self._own and key not in self._needed:
                self._drop(key)
        self._trim()

    def _remove(self, key: bytes) -> None:
        if task := self.tasks.pop(key, None):
            for array in task.arrays():
                self._needed[array] -= 1
                if not self._needed[array]:
                    del self._needed[array]
                if array in self.arrays:
                    self.arrays.move_to_end(array)

    def _hold(self, key: bytes, data: Bytes) -> None:
        if key not in self.arrays:
            self.arrays[key] = data
            self.held_bytes += len(data)

    def _drop(self, key: bytes) -> None:
        self.held_bytes -= len(self.arrays.pop(key))
        self._own.discard(key)
        self.news.append(key)

    def _trim(self) -> None:
        room = SPARE_BYTES + 2 * self._needed_bytes_max
        while self.held_bytes + _ENTRY_BYTES * len(self.arrays) > room:
            spare = next((key for key in self.arrays if key not in self._needed), None)
            if spare is None:
                return
            self._drop(spare)
