"""The output folder, in which only an earlier export's own files are ever replaced."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from tickwork.messages.errors import ContentError

_LISTING = "tickwork-export.json"
_SCRATCH = ".tickwork-export-"


class _Listing(msgspec.Struct):
    entries: list[str]


def _earlier(out: Path) -> list[str]:
    """The names in it that an export made."""
    if not os.path.lexists(out):
        return []
    if not out.is_dir():
        raise ContentError(f"{out}: it is there, and is not a folder. Name another with --out.")
    names = [name for name in os.listdir(out) if not name.startswith(_SCRATCH)]
    with suppress(OSError, msgspec.DecodeError):
        listed = msgspec.json.decode((out / _LISTING).read_bytes(), type=_Listing).entries
        return [name for name in names if name in (*listed, _LISTING)]
    if names:
        raise ContentError(
            f"{out}: it holds files, and is not an earlier export. Name a new or empty folder."
        )
    return []


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """Gives the path of a folder to make, whose files move into `out` if all goes well."""
    _earlier(out)
    was_there = out.exists()
    out.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=_SCRATCH, dir=out))
    try:
        yield scratch / "new"
        _exchange(scratch / "new", out, scratch / "old")
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        if not was_there:
            with suppress(OSError):
                out.rmdir()


def _exchange(new: Path, out: Path, old: Path) -> None:
    earlier, names = _earlier(out), sorted(os.listdir(new))
    for name in names:
        if name not in earlier and os.path.lexists(out / name):
            raise ContentError(f"{out / name}: the export would replace it. Move it away.")
    (new / _LISTING).write_bytes(msgspec.json.encode(_Listing(names)))
    old.mkdir()
    moves = [(out / name, old / name) for name in earlier]
    moves += [(new / name, out / name) for name in (_LISTING, *names)]
    done = []
    try:
        for source, target in moves:
            source.rename(target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.rename(source)
        raise
