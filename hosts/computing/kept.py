"""Results by key, so that a rollback or a load does not compute them again."""

from collections import OrderedDict
from collections.abc import Container, Iterable

from tickwork.messages.compute import Result

KEPT_BYTES_MAX = 64 * 2**20
_ENTRY_BYTES = 2048


def _size(result: Result) -> int:
    return _ENTRY_BYTES + sum(map(len, result.outputs))


class Kept:
    def __init__(self) -> None:
        # The least recently used first.
        self.results: OrderedDict[bytes, Result] = OrderedDict()
        self._bytes = 0

    def add(self, results: Iterable[Result]) -> None:
        for result in results:
            if result.key not in self.results:
                self.results[result.key] = result
                self._bytes += _size(result)

    def use(self, key: bytes) -> Result:
        self.results.move_to_end(key)
        return self.results[key]

    def trim(self, pending: Container[bytes]) -> None:
        """The results of pending jobs stay, however large."""
        while self._bytes > KEPT_BYTES_MAX:
            spare = next((key for key in self.results if key not in pending), None)
            if spare is None:
                return
            self._bytes -= _size(self.results.pop(spare))
