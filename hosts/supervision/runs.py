"""The private folder where a live run keeps its sockets, and finding runs by name."""

import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.local import address_at, has_ipc
from tickwork.messages.system.files import short_temporary_folder
from tickwork.messages.system.locks import locked_folder

# What a socket's address has room for on Linux, macOS and the BSDs.
_SOCKET_PATH_BYTES_MAX = 103
_NAME_LENGTH_MAX = 32
if sys.platform == "win32":
    _USER = 0  # each has a temporary folder of their own
else:
    _USER = os.getuid()


class RunFolder:
    """Live for as long as its supervisor holds a lock on it."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.name.rpartition(".")[0]
        self.kernel_address = address_at(path / "kernel")
        self.control_address = address_at(path / "control")

    def is_live(self) -> bool:
        try:
            with locked_folder(self.path, wait=False, shared=True):
                return False
        except OSError as error:
            return isinstance(error, BlockingIOError)


def _base() -> Path:
    parent = os.environ.get("TICKWORK_RUN_DIR") or os.environ.get("XDG_RUNTIME_DIR")
    base = Path(parent or short_temporary_folder(), f"tickwork-{_USER}").absolute()
    remedy = "Set TICKWORK_RUN_DIR to a folder of your own with a short path."
    try:
        base.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ContentError(f"{base}: {error.strerror}. {remedy}") from None
    status = base.lstat()
    is_open = sys.platform != "win32" and (status.st_uid != _USER or status.st_mode & 0o77)
    if is_open or not stat.S_ISDIR(status.st_mode):
        raise ContentError(f"{base}: other users could reach this folder. {remedy}")
    return base


def _sweep(base: Path) -> list[RunFolder]:
    """The live runs. What a power cut left of others is removed."""
    live = []
    for run in map(RunFolder, sorted(filter(Path.is_dir, base.iterdir()))):
        if run.is_live():
            live.append(run)
        else:
            shutil.rmtree(run.path, ignore_errors=True)
    return live


@contextmanager
def new_run(name: str | None, game: str) -> Iterator[RunFolder]:
    """With no `name`, the run is named after its game."""
    if name is not None and not re.fullmatch(rf"[\w.-]{{1,{_NAME_LENGTH_MAX}}}", name):
        raise ContentError(f"--name {name}: use up to {_NAME_LENGTH_MAX} letters, digits, . _ or -")
    base = _base()
    with ExitStack() as held:
        with locked_folder(base):
            taken = {run.name for run in _sweep(base)}
            if name in taken:
                raise ContentError(f"--name {name}: a run of that name is live. Stop it first.")
            stem = re.sub(r"[^A-Za-z0-9_-]", "_", game)[:20]
            names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
            name = name or next(free for free in names if free not in taken)
            run = RunFolder(Path(tempfile.mkdtemp(prefix=f"{name}.", dir=base)))
            held.callback(shutil.rmtree, run.path, ignore_errors=True)
            held.enter_context(locked_folder(run.path))
        if has_ipc() and len(os.fsencode(run.path / "control")) > _SOCKET_PATH_BYTES_MAX:
            raise ContentError(
                f"{base}: too long for a socket. Set TICKWORK_RUN_DIR to a short path."
            )
        yield run


def live_runs() -> list[RunFolder]:
    base = _base()
    with locked_folder(base):
        return _sweep(base)


def find_run(name: str | None) -> RunFolder:
    runs = {run.name: run for run in live_runs()}
    if name in runs or (name is None and len(runs) == 1):
        return runs[name or next(iter(runs))]
    if not runs:
        raise ContentError("nothing is running. Start a game with `tickwork run GAME`.")
    if name is None:
        raise ContentError(f"several runs are live. Choose with --name: {', '.join(runs)}.")
    raise ContentError(f"no live run is named {name!r}. {suggest(name, runs)}")
