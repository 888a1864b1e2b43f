"""A soak's folder, and the lines of JSON in it from which the soak resumes and reports."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from tickwork.content.user_files import game_folder, make_folders, write_atomically
from tickwork.messages.errors import ContentError, TickworkError
from tickwork.messages.system.files import sync_file
from tickwork.messages.system.locks import lock, open_folder
from tickwork.ops.soak.planning import Series
from tickwork.ops.soak.trial import Failure, Kind, Trial

LEDGER, REPORT, JUNIT = "ledger.jsonl", "report.html", "junit.xml"
_OURS = (LEDGER, REPORT, JUNIT, "failure-*.twrec", "failure-*.trial")
_DIFFERENCES = {
    "game": "another game",
    "content": "other files or mods",
    "engine": "another version of Tickwork",
    "seed": "another --seed",
    "ticks": "other --ticks",
    "kinds": "other --kinds",
    "faults": "other --faults",
}
_FINISHED_BYTES = 64


class Result(Struct, tag="trial", omit_defaults=True):
    number: int
    kind: Kind
    # How long the soak had run, over all its sittings, and how long this trial took.
    at_s: float
    seconds: float
    ticks: int = 0
    faults: dict[str, int] = {}
    memory_bytes: int = 0
    recoveries_ms: dict[str, list[float]] = {}
    failure: Failure | None = None
    # Of a failure. A process that died has told neither.
    trial: Trial | None = None
    has_recording: bool = False


class Finding(Struct, tag="finding"):
    """What came of shrinking the failure of trial `number`."""

    number: int
    trial: Trial | None
    failure: Failure
    repeats: bool
    has_recording: bool
    attempts: int


class Finished(Struct, tag="finished"):
    pass


Line = Result | Finding | Finished
_LINES = msgspec.json.Decoder(Line)


class Ledger:
    """It holds its folder against other soaks until it is closed, or the process ends."""

    def __init__(self, folder: Path, series: Series) -> None:
        self.folder, self._path = folder, folder / LEDGER
        try:
            make_folders(folder)
            self._lock = open_folder(folder)
            try:
                lock(self._lock, wait=False)
                self._begin(series)
                self._file = self._path.open("ab", buffering=0)
            except BaseException:
                os.close(self._lock)
                raise
        except BlockingIOError:
            raise ContentError(f"{folder}: another soak is using this folder") from None
        except OSError as error:
            raise ContentError(f"{folder}: cannot keep a soak here: {error.strerror}") from None

    def _begin(self, series: Series) -> None:
        if not (theirs := _series_in(self.folder)):
            if taken := next((path for name in _OURS for path in self.folder.glob(name)), None):
                raise ContentError(f"{taken}: a soak would overwrite this. Choose another --out.")
            write_atomically(self._path, msgspec.json.encode(series) + b"\n")
        elif theirs != series:
            ours = structs.asdict(series)
            name = next(name for name in ours if ours[name] != getattr(theirs, name))
            raise ContentError(
                f"{self.folder}: it holds a soak with {_DIFFERENCES[name]}, and results are never "
                "mixed. Choose another --out, or remove that one."
            )

    def lines(self) -> Iterator[Line]:
        """What is there from earlier. Read it all before appending, since this cuts a torn end."""
        with self._path.open("rb") as file:
            file.readline()
            for number, text in enumerate(file, 2):
                if not text.endswith(b"\n"):
                    self._file.truncate(file.tell() - len(text))
                    return
                try:
                    yield _LINES.decode(text)
                except (msgspec.DecodeError, UnicodeDecodeError):
                    print(
                        f"{self._path}: line {number} is damaged, and is left out", file=sys.stderr
                    )

    def append(self, line: Line) -> None:
        data = msgspec.json.encode(line) + b"\n"
        try:
            while data:
                data = data[self._file.write(data) :]
            sync_file(self._file.fileno())
        except OSError as error:
            raise _unwritten(self._path, error) from None

    def keep(self, name: str, data: bytes) -> None:
        try:
            write_atomically(self.folder / name, data)
        except OSError as error:
            raise _unwritten(self.folder / name, error) from None

    def close(self) -> None:
        self._file.close()
        os.close(self._lock)


def _unwritten(path: Path, error: OSError) -> TickworkError:
    return TickworkError(
        f"{path}: {error.strerror}. Once that is mended, the same command resumes."
    )


def _series_in(folder: Path) -> Series | None:
    with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):  # noqa: SIM117
        with (folder / LEDGER).open("rb") as file:
            if (first := file.readline(1 << 16)).endswith(b"\n"):
                return msgspec.json.decode(first, type=Series)
    return None


def _is_finished(folder: Path) -> bool:
    with (folder / LEDGER).open("rb") as file:
        file.seek(-_FINISHED_BYTES, os.SEEK_END)
        return file.read().endswith(msgspec.json.encode(Finished()) + b"\n")


def default_ledger(series: Series) -> Ledger:
    """That of an interrupted soak of the same series, or else one in a new folder."""
    soaks = game_folder(series.game) / "soaks"
    numbers = [int(path.name) for path in soaks.glob("*") if path.name.isdecimal()]
    for folder in (soaks / str(number) for number in sorted(numbers, reverse=True)):
        if _series_in(folder) == series and not _is_finished(folder):
            with suppress(ContentError):  # it is still running
                return Ledger(folder, series)
    for folder in (soaks / str(number) for number in count(max(numbers, default=0) + 1)):
        with suppress(OSError):  # which `Ledger` meets again, and explains
            make_folders(soaks)
            try:
                folder.mkdir()
            except FileExistsError:  # another soak has just taken it
                continue
        break
    return Ledger(folder, series)
