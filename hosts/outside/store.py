"""One of a user's files: read leniently, and changed in place by a thread of its own."""

import os
import threading
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from tickwork.content.user_files import make_folders, write_atomically
from tickwork.hosts.outside.kept import READ, checked
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.typed import forms
from tickwork.messages.errors import ContentError
from tickwork.messages.system.locks import lock, open_folder

Document = dict[str, Any]
# A field, and one of its keys if it is a dict.
Place = tuple[str, str | None]
_REST_S, _RETRY_S, _CLOSE_S = 0.25, 2.0, 10.0


class Store:
    """Only what this run changed is written, so that edits and other runs' changes survive."""

    BYTES_MAX: int

    def __init__(self, path: Path | None) -> None:
        """With no `path`, nothing is read or written."""
        self.path = path
        self.notices: SimpleQueue[str] = SimpleQueue()
        self._lock = threading.Lock()
        self._values: Document = {}
        self._waiting: set[Place] = set()
        self._writing: set[Place] = set()
        self._wake, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._keep, name="user's file", daemon=True)
        self._failure = ""
        self._problems: set[str] = set()

    def parse(self, data: bytes) -> Document:
        """Raises `ContentError`."""
        raise NotImplementedError

    def edited(self, data: bytes, values: Document, places: set[Place]) -> bytes:
        """The file `data`, which may be empty, with `values` in those places."""
        raise NotImplementedError

    def read(self) -> Document:
        try:
            return self.parse(data) if (data := self._bytes()) else {}
        except ContentError as error:
            self._tell_with_copy(f"{error}. The defaults are used.")
        except OSError as error:
            # What it holds is not known, so it must not be replaced.
            self.notices.put(f"{self.path}: {error.strerror}. This run will not change it.")
            self.path = None
        return {}

    def fit(self, document: Document, kind: type) -> Any:
        """An instance with the document's values. One that does not fit is left at its default."""
        values, problems, passed_over = {}, [], list[str]()
        for name in (name for name in forms.hints_of(kind) if name in document):
            try:
                values[name] = checked(kind, name, document[name], READ, passed_over)
            except WorldError as error:
                problems.append(f"{error}. Its default is used.")
        problems += [f"The game no longer has {name}." for name in dict.fromkeys(passed_over)]
        if problems and self.path:
            self._tell_with_copy(f"{self.path}: {' '.join(problems[:8])}")
        return kind(**values)

    def change(self, values: Document, places: Iterable[Place]) -> None:
        """Nothing within `values` may be changed afterwards."""
        if self.path:
            with self._lock:
                self._values = dict(values)
                self._waiting.update(places)
            self._wake.set()
            if not self._thread.ident:
                self._thread.start()

    def unwritten(self) -> set[Place]:
        with self._lock:
            return self._waiting | self._writing

    def close(self) -> None:
        self._closing.set()
        self._wake.set()
        if self._thread.ident:
            self._thread.join(_CLOSE_S)
        if self.unwritten():
            self.notices.put(f"{self.path}: the last changes could not be written")

    def _keep(self) -> None:
        is_last = False
        while not is_last:
            self._wake.wait()
            self._wake.clear()
            is_last = self._closing.is_set()
            with self._lock:
                values, self._writing, self._waiting = self._values, self._waiting, set()
            is_written = not self._writing or self._try(values, self._writing)
            with self._lock:
                self._waiting |= set() if is_written else self._writing
                self._writing = set()
            if not is_written:
                self._wake.set()
            self._closing.wait(_REST_S if is_written else _RETRY_S)

    def _try(self, values: Document, places: set[Place]) -> bool:
        failure = ""
        try:
            self._write(values, places)
        except (OSError, ValueError) as error:
            failure = getattr(error, "strerror", None) or str(error)
        if failure and failure != self._failure:
            self.notices.put(f"{self.path}: cannot write it: {failure}. The game will try again.")
        self._failure = failure
        return not failure

    def _write(self, values: Document, places: set[Place]) -> None:
        assert self.path
        make_folders(self.path.parent)
        folder = open_folder(self.path.parent)
        try:
            with suppress(OSError):  # a file system without locks can still save
                lock(folder)
            old = self._bytes()
            try:
                new = self.edited(old, values, places)
            except ContentError:
                self._keep_copy(old)
                new = self.edited(b"", values, {(name, None) for name in values})
            if len(new) > self.BYTES_MAX:
                raise ValueError(f"it would be over the limit of {self.BYTES_MAX} bytes")
            if new != old:
                write_atomically(self.path, new)
        finally:
            os.close(folder)

    def _bytes(self) -> bytes:
        if not (self.path and self.path.exists()):
            return b""
        if not self.path.is_file() or self.path.stat().st_size > self.BYTES_MAX:
            raise OSError(0, f"it is not an ordinary file of up to {self.BYTES_MAX} bytes")
        return self.path.read_bytes()

    def _tell_with_copy(self, problem: str) -> None:
        if problem in self._problems:
            return
        self._problems.add(problem)
        try:
            copy = self._keep_copy(self._bytes())
            self.notices.put(f"{problem} The file as it was is kept as {copy.name}.")
        except OSError as error:
            self.notices.put(f"{problem} No copy can be kept ({error.strerror}), so it is left be.")
            self.path = None

    def _keep_copy(self, data: bytes) -> Path:
        assert self.path
        copy = self.path.with_stem(f"{self.path.stem}.kept-{sha256(data).hexdigest()[:8]}")
        if not copy.exists():
            write_atomically(copy, data)
        return copy


def patch(document: Any, values: Document, places: set[Place]) -> None:
    ranks = {name: rank for rank, name in enumerate(values)}
    for name in sorted({name for name, _ in places if name in ranks}, key=ranks.__getitem__):
        old, new = document.get(name), values[name]
        if (name, None) in places or not (isinstance(old, dict) and isinstance(new, dict)):
            document[name] = new
            continue
        old.update({key: item for key, item in new.items() if (name, key) in places})
        for key in [key for key in old if (name, key) in places and key not in new]:
            del old[key]
        if type(old) is dict:  # in the game's order, with what only the file has at the end
            document[name] = {key: old[key] for key in new if key in old} | old
