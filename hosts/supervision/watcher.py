"""Noticing that a game's files have changed."""

import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic

from tickwork.content.assets import asset_folders
from tickwork.content.mods import MODDED, OWN_FOLDER, is_mod
from tickwork.content.walking import pass_over, walk
from tickwork.messages.system.files import stamp

_POLL_S = 0.1


class Watcher:
    """Polls on a thread. It cannot watch the whole folder, which may be someone's home."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._paths: frozenset[str] = frozenset()
        self._files: Mapping[str, str] = {}
        self._file_count = 0
        self._mod_folders: Sequence[Path] = ()
        self._changed, self._closing = threading.Event(), threading.Event()
        # The files may have changed between their loading and now.
        self._changed.set()
        threading.Thread(target=self._watch, args=[self._look()], name="watch", daemon=True).start()

    def also_watch(self, files: Mapping[str, str], mod_folders: Sequence[Path] = ()) -> None:
        """Cheap to call each tick with the same mapping, which only ever grows."""
        if files is not self._files or len(files) != self._file_count:
            self._paths = self._paths.union(path for path in files if not is_mod(path))
            self._files, self._file_count = files, len(files)
            self._mod_folders = mod_folders or self._mod_folders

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

    def _look(self) -> dict[str, tuple[int, ...]]:
        seen = {}
        with suppress(OSError):
            for path in set(self._candidates()):
                with suppress(OSError):
                    seen[path] = stamp(os.stat(path))
        return seen

    def _candidates(self) -> Iterator[str]:
        for folder in self._mod_folders:
            yield from (entry.path for _, entry in walk(str(folder), pass_over, True))
        if self._folder.is_file():  # a pack
            yield str(self._folder)
            return
        yield from (f"{self._folder}/{path}" for path in self._paths)
        folders = (*asset_folders("game.toml" in self._paths), "data")
        paths = list(self._folder.iterdir())
        if any(path.name.lower() in (MODDED, "rules") for path in paths):
            folders += (OWN_FOLDER,)
        for path in paths:
            if path.name.lower() in folders:
                yield from (entry.path for _, entry in walk(str(path), pass_over))
            elif path.suffix in (".py", ".toml"):
                yield str(path)
