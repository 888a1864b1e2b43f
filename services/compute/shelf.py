"""Large arrays that one task after another uses, left in the machine's memory between them."""

from collections import Counter, OrderedDict

import numpy as np

from tickwork.services.compute.wasm.heap import Resident
from tickwork.services.compute.wasm.machine import Machine

SHELF_BYTES_MAX = 128 * 2**20
# Copying one that is smaller costs less than looking after it.
_BYTES_MIN = 2**16
_SEEN_MAX = 1024

_Name = tuple[bytes, np.dtype]


class Shelf:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        # The least recently used first.
        self._kept: OrderedDict[_Name, Resident] = OrderedDict()
        self._kept_bytes = 0
        self._readers: Counter[Resident] = Counter()
        # When each was first read. Most, such as a tick's columns, are read on that tick alone.
        self._seen: dict[_Name, int] = {}
        # What the last task wrote, which the next is likely to go on with.
        self._latest: dict[_Name, Resident] = {}

    def take(self, key: bytes, values: np.ndarray) -> Resident:
        """For one task alone."""
        return self._latest.pop((key, values.dtype), None) or self.machine.upload(values)

    def leave(self, outputs: dict[bytes, Resident]) -> None:
        """In place of those that were left before. They need no giving back."""
        while self._latest:
            self.machine.free(self._latest.popitem()[1])
        room = SHELF_BYTES_MAX
        for key, resident in outputs.items():
            room -= (size := resident.length * resident.dtype.itemsize)
            if size >= _BYTES_MIN and room >= 0:
                self._latest[key, resident.dtype] = resident
            else:
                self.machine.free(resident)

    def lend(self, key: bytes, values: np.ndarray, tick: int) -> Resident:
        """For reading only."""
        name = key, values.dtype
        if values.nbytes < _BYTES_MIN or not (name in self._kept or self._recurs(name, tick)):
            return self.take(key, values)
        if name not in self._kept:
            self._kept[name] = self.take(key, values)
            self._kept_bytes += values.nbytes
        self._kept.move_to_end(name)
        self._readers[self._kept[name]] += 1
        return self._kept[name]

    def _recurs(self, name: _Name, tick: int) -> bool:
        first = self._seen.setdefault(name, tick)
        if len(self._seen) > _SEEN_MAX:
            del self._seen[next(iter(self._seen))]
        return first != tick

    def give_back(self, resident: Resident) -> None:
        """Any other buffer of the machine's is freed."""
        if resident not in self._readers:
            self.machine.free(resident)
            return
        self._readers -= Counter([resident])
        while self._kept_bytes > SHELF_BYTES_MAX:
            name = next((n for n, kept in self._kept.items() if kept not in self._readers), None)
            if name is None:
                return
            self._kept_bytes -= self._kept[name].length * name[1].itemsize
            self.machine.free(self._kept.pop(name))
