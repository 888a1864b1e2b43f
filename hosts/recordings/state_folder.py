"""The folder from which a new kernel carries on: the last checkpoint, and the orders since.

Each checkpoint opens a new journal, which is a recording of one segment. The game's files lie
beside the journals, so that a checkpoint does not copy them again.
"""

import os
import re
import sys
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from tickwork.content.user_files import make_folders, write_atomically
from tickwork.hosts.recordings import bundles
from tickwork.hosts.recordings.reader import Recording
from tickwork.hosts.recordings.writer import Writer
from tickwork.hosts.saves.container import TooNew
from tickwork.messages.errors import ContentError
from tickwork.messages.system import files as disk
from tickwork.messages.system.locks import lock, open_folder

# With the time that a sync takes, a power cut loses less than a second.
_SYNC_S = 0.5
_JOURNAL = re.compile(r"\d{12}\.journal")
_BLOB = re.compile(r"[0-9a-f]{64}(\.bundle)?|\.[0-9a-f.]+\.draft")


class StateFolder:
    """If `durable`, it outlasts the machine, and a thread keeps the waiting off the tick's path."""

    def __init__(self, path: Path, durable: bool) -> None:
        self.path, self.durable, self._blobs = path, durable, path / "files"
        try:
            make_folders(self._blobs)
            self._lock = open_folder(path)
            lock(self._lock, wait=False)
        except BlockingIOError:
            os.close(self._lock)
            raise ContentError(f"{path}: another run is using this state folder") from None
        except OSError as error:
            raise ContentError(f"{path}: cannot keep state here: {error.strerror}") from None
        self.journal: Writer | None = None
        # Why the disk could not be kept up to date, if it could not.
        self.failure: OSError | None = None
        self._number = max((int(path.stem) for path in self._journals()), default=0)
        self._newest: tuple[Path, set[str]] | None = None
        self._bundles = {name: [*blobs] for name, blobs in bundles.bundles_in(self._blobs)}
        self._tidied: Path | None = None
        self._changing = threading.RLock()
        self._closing = threading.Event()
        self._keeper = threading.Thread(target=self._keep, name="state folder", daemon=True)

    def latest(self) -> Recording | None:
        """The newest journal whose checkpoint is whole. A crash may have cut a newer one short."""
        journals, failure = self._journals(), None
        for path in reversed(journals):
            try:
                recording = Recording(path, self._blobs, until_damage=True)
                if recording.stretches[0].note:
                    if recording.is_damaged:
                        kept = f"only its first {recording.length} ticks are used"
                        print(f"{path}: the file is damaged, so {kept}", file=sys.stderr)
                    return recording
            except TooNew:
                raise
            except ContentError as error:
                failure = failure or error
        # Only the very first may be incomplete with none before it.
        if journals and int(journals[-1].stem) > len(journals):
            raise failure or ContentError(f"{journals[-1]}: the file is damaged: it is cut short")
        return None

    def checkpoint(self, fill: Callable[[Writer], None], files: Iterable[str]) -> None:
        """Begin a new journal, which `fill` gives its checkpoint. It names the hashes `files`."""
        self._number += 1
        path = self.path / f"{self._number:012}.journal"
        with self._changing:
            journal = Writer(path, keep_blobs=self._keep_blobs)
            try:
                fill(journal)
            except BaseException:
                journal.abandon()
                path.unlink()
                raise
            if self.journal:
                self.journal.abandon()
            self.journal, self._newest = journal, (path, set(files))
        if not self.durable:
            self._tidy()
        elif not self._keeper.is_alive():
            self._keeper.start()

    def discard(self) -> None:
        """Give up, and leave a mark that stops a later kernel from resuming too early a tick."""
        if self.journal:
            self.journal.abandon()
        self.journal = None
        for path in self._journals():
            path.unlink()
        (self.path / f"{self._number + 2:012}.journal").touch()

    def close(self) -> None:
        self._closing.set()
        if self._keeper.is_alive():
            self._keeper.join()
        if self.journal:
            self.journal.abandon()
        os.close(self._lock)

    def _journals(self) -> list[Path]:
        return sorted(path for path in self.path.iterdir() if _JOURNAL.fullmatch(path.name))

    def _keep_blobs(self, blobs: dict[str, bytes]) -> None:
        with self._changing:
            if self._newest:
                self._newest[1].update(blobs)
            there = set(os.listdir(self._blobs))
            there.update(*(digests for name, digests in self._bundles.items() if name in there))
            missing = {digest: data for digest, data in blobs.items() if digest not in there}
            for name, data, digests in bundles.bundled(missing):
                write_atomically(self._blobs / name, data, self.durable)
                if name.endswith(bundles.SUFFIX):
                    self._bundles[name] = digests

    def _keep(self) -> None:
        closing = False
        while not closing:
            closing = self._closing.wait(_SYNC_S)
            try:
                self._tidy()
            except OSError as error:
                self.failure = error

    def _tidy(self) -> None:
        """Put the newest journal on the disk, and only then remove what it replaces."""
        assert self._newest
        newest = self._newest[0]
        if self.durable:
            disk.sync_path(newest)
        if newest == self._tidied:
            return
        if self.durable:
            disk.sync_path(self.path)
        for older in (path for path in self._journals() if path < newest):
            older.unlink()
        self._tidied = newest
        with self._changing:
            if self._newest[0] == newest:
                for blob in self._blobs.iterdir():
                    held = self._bundles.get(blob.name, [blob.name])
                    if _BLOB.fullmatch(blob.name) and self._newest[1].isdisjoint(held):
                        blob.unlink()
                        self._bundles.pop(blob.name, None)
