"""Something slow to make, of which only the one last asked for matters."""

from collections.abc import Callable
from typing import Generic, TypeVar

from tickwork.services.render.loader import Loader, Read

Key = TypeVar("Key")
Loaded = TypeVar("Loaded")
Held = TypeVar("Held")


class Wanted(Generic[Key, Loaded, Held]):
    """`load` runs on a loader's thread, and `hold` on the drawing one.

    The old value stays until the next is ready, and one is loaded at a time.
    """

    def __init__(
        self, loader: Loader, load: Callable[[Key, Read], Loaded], hold: Callable[[Loaded], Held]
    ) -> None:
        self._loader, self._load, self._hold = loader, load, hold
        # The value is None for no key, and for one that could not be loaded.
        self.key: Key | None = None
        self.value: Held | None = None
        self.is_loading = False

    def want(self, key: Key | None) -> None:
        if key is None:
            self.key = self.value = None
        elif key is not self.key and not self.is_loading:
            if key == self.key:
                self.key = key  # so that the next comparison is by identity
                return

            def done(loaded: Loaded | None) -> None:
                self.key, self.is_loading = key, False
                self.value = None if loaded is None else self._hold(loaded)

            self.is_loading = True
            self._loader.start(lambda read: self._load(key, read), done)
