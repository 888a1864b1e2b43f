"""A cache that fills itself: first with what is held, then with what may be wanted next."""

from collections.abc import Callable, Iterable, Set

from tickwork.content.caching import Cache, K, V

# Each may have a large image in memory.
_AT_ONCE = 4
_FORESEEN_AT_ONCE = 2


class Stock(Cache[K, V]):
    """`begin` starts to load a key, and later calls `finish`."""

    def __init__(self, begin: Callable[[K], None]) -> None:
        super().__init__()
        self._begin = begin
        self._waiting: dict[K, None] = {}
        self._foreseen: dict[K, None] = {}
        # Each with whether it was only foreseen.
        self._loading: dict[K, bool] = {}
        self._allowance_bytes = 0

    @property
    def has_foreseen(self) -> bool:
        return bool(self._foreseen)

    def lacks(self, key: K) -> bool:
        return key not in self.values and key not in self._loading

    def exchange(self, old: Set[K], new: Set[K]) -> None:
        super().exchange(old, new)
        self._waiting |= dict.fromkeys(key for key in new if key not in old and self.lacks(key))

    def foresee(self, keys: Iterable[K], allowance_bytes: int) -> None:
        """Load these before others that are foreseen, while the allowance lasts."""
        self._foreseen = dict.fromkeys(filter(self.lacks, keys)) | self._foreseen
        self._allowance_bytes = max(self._allowance_bytes, allowance_bytes)

    def finish(self, key: K, spent_bytes: int) -> None:
        if self._loading.pop(key):
            self._allowance_bytes -= spent_bytes
        if self.is_held(key) and self.lacks(key):  # it was passed over, and is wanted after all
            self._waiting[key] = None
        self.pump()

    def pump(self) -> None:
        while self._waiting and len(self._loading) < _AT_ONCE:
            del self._waiting[key := next(iter(self._waiting))]
            if self.is_held(key):
                self._load(key, foreseen=False)
        if self._allowance_bytes <= 0:
            self._foreseen.clear()
        while self._foreseen and len(self._loading) < _FORESEEN_AT_ONCE:
            del self._foreseen[key := next(iter(self._foreseen))]
            self._load(key, foreseen=True)

    def _load(self, key: K, foreseen: bool) -> None:
        if self.lacks(key):
            self._loading[key] = foreseen
            self._begin(key)
