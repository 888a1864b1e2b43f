"""Large arrays that task after task only reads, left in the machine's memory between them."""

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
        # An array is kept from its second use, since most, such as a tick's columns, have no other.
        self._seen: dict[_Name, None] = {}

    def lend(self, key: bytes, values: np.ndarray, is_written: bool) -> Resident:
        name = key, values.dtype
        if is_written or values.nbytes < _BYTES_MIN:
            return self.machine.upload(values)
        if name not in self._seen and name not in self._kept:
            self._seen[name] = None
            if len(self._seen) > _SEEN_MAX:
                del self._seen[next(iter(self._seen))]
            return self.machine.upload(values)
        if name not in self._kept:
            self._kept[name] = self.machine.upload(values)
            self._kept_bytes += values.nbytes
        self._kept.move_to_end(name)
        self._readers[self._kept[name]] += 1
        return self._kept[name]

    def give_back(self, resident: Resident) -> None:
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
