"""Noticing that a game's files have changed."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from time import monotonic

from tickwork.content.assets import asset_folders

_POLL_S = 0.1


class Watcher:
    """Polls on a thread. It cannot watch the whole folder, which may be someone's home."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._paths: frozenset[str] = frozenset()
        self._files: Mapping[str, str] = {}
        self._file_count = 0
        self._changed, self._closing = threading.Event(), threading.Event()
        # The files may have changed between their loading and now.
        self._changed.set()
        threading.Thread(target=self._watch, args=[self._look()], name="watch", daemon=True).start()

    def also_watch(self, files: Mapping[str, str]) -> None:
        """Cheap to call each tick with the same mapping, which only ever grows."""
        if files is not self._files or len(files) != self._file_count:
            self._paths, self._files, self._file_count = self._paths.union(files), files, len(files)

    def take_change(self) -> bool:
        changed = self._changed.is_set()
        if changed:
            self._changed.clear()
        return changed

    def close(self) -> None:
        self._closing.set()

    def _watch(self, told: object) -> None:
        last, wait_s = told, _POLL_S
        while not self._closing.wait(wait_s):
            started = monotonic()
            seen = self._look()
            # Only once they are still, since an editor's save may take several steps.
            if seen == last != told:
                told = seen
                self._changed.set()
            last, wait_s = seen, max(_POLL_S, 20 * (monotonic() - started))

    def _look(self) -> dict[Path, tuple[int, int, int]]:
        seen = {}
        with suppress(OSError):
            for path in self._candidates():
                with suppress(OSError):
                    status = path.stat()
                    seen[path] = (status.st_ctime_ns, status.st_size, status.st_ino)
        return seen

    def _candidates(self) -> Iterator[Path]:
        yield from (self._folder / path for path in self._paths)
        folders = asset_folders("game.toml" in self._paths)
        for path in self._folder.iterdir():
            if path.name.lower() in (*folders, "data"):
                yield from path.rglob("*")
            elif path.suffix in (".py", ".toml"):
                yield path
