"""What a caller and a child say to each other. Workers and the scheduler only carry it."""

import io
import marshal
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

import cloudpickle

from tickwork.hosts.cluster.cargo import Cargo
from tickwork.hosts.cluster.died import Died
from tickwork.messages.errors import ContentError


class Errand(NamedTuple):
    # Children are warm for one caller's one game, as its modules stay loaded in them.
    caller: str
    cargo: Cargo
    # The pickled function and job.
    call: bytes
    seconds_max: float | None
    is_fresh: bool


class Raised(NamedTuple):
    # Pickled apart, as not every exception can be rebuilt.
    error: bytes
    traceback: str


class Reply(NamedTuple):
    # Bytes are the pickled result.
    outcome: bytes | Raised | Died
    output: str
    seconds: float


class JobTraceback(Exception):
    """Where a job raised the exception that this is the cause of."""


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    # Its own way with code drops the file's name, which tracebacks need.
    dispatch_table = cloudpickle.Pickler.dispatch_table.new_child(
        {CodeType: lambda code: (marshal.loads, (marshal.dumps(code),))}
    )


def _dumps(value: object, pickler: type[_Pickler]) -> bytes:
    pickler(file := io.BytesIO()).dump(value)
    return file.getvalue()


def call_of(function: Callable[..., object], job: object) -> bytes:
    try:
        return _dumps((function, job), _Pickler)
    except (pickle.PicklingError, TypeError) as error:
        raise ContentError(f"a job, or its function, cannot be sent to a worker: {error}") from None


def show(output: str) -> None:
    if output:
        print(output.removesuffix("\n"), file=sys.stderr)


def renamer(cargo: Cargo, entry: Path) -> Callable[[str], str]:
    """From a text that names files beside `entry`, to one that names the user's."""
    top = str(entry.parent)

    def rename(text: str) -> str:
        if top in text:
            for inside, place in cargo.moved:
                text = text.replace(f"{top}/{inside}", place)
        return text.replace(top, str(cargo.entry.parent))

    return rename


def dumps_renamed(value: object, cargo: Cargo, entry: Path) -> bytes:
    """Any text or path in it, however deep, names the user's files."""
    data = _dumps(value, _Pickler)
    if cargo.digest.encode() not in data:  # which is in the name of the worker's folder
        return data
    rename = renamer(cargo, entry)

    class Renaming(_Pickler):
        def persistent_id(self, each: object) -> bytes | None:
            if isinstance(each, str | Path) and (text := rename(str(each))) != str(each):
                return pickle.dumps(text if isinstance(each, str) else Path(text))
            return None

    return _dumps(value, Renaming)


class _Renamed(pickle.Unpickler):
    def persistent_load(self, pickled: bytes) -> Any:
        return pickle.loads(pickled)


def result_of(outcome: bytes | Raised | Died) -> Any:
    """Raises what the job raised."""
    if not isinstance(outcome, Raised):
        return outcome if isinstance(outcome, Died) else _Renamed(io.BytesIO(outcome)).load()
    try:
        error = result_of(outcome.error)
    except Exception:
        error = RuntimeError(outcome.traceback.strip().rpartition("\n")[2])
    raise error from JobTraceback(f"\n{outcome.traceback}")
