"""The private folder where a live run keeps its sockets, and finding runs by name."""

import fcntl
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

from tickwork.messages.errors import ContentError, suggest

# What a socket's address has room for on Linux, macOS and the BSDs.
_SOCKET_PATH_BYTES_MAX = 103
_NAME_LENGTH_MAX = 32


class RunFolder:
    """Live for as long as its supervisor holds a lock on it."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.name.rpartition(".")[0]
        self.kernel_address = f"ipc://{path}/kernel"
        self.control_address = f"ipc://{path}/control"

    def is_live(self) -> bool:
        try:
            with _locked(self.path, fcntl.LOCK_SH | fcntl.LOCK_NB):
                return False
        except OSError as error:
            return isinstance(error, BlockingIOError)


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)


def _base() -> Path:
    parent = os.environ.get("TICKWORK_RUN_DIR") or os.environ.get("XDG_RUNTIME_DIR")
    base = Path(parent or tempfile.gettempdir(), f"tickwork-{os.getuid()}").absolute()
    remedy = "Set TICKWORK_RUN_DIR to a folder of your own with a short path."
    try:
        base.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ContentError(f"{base}: {error.strerror}. {remedy}") from None
    status = base.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o77:
        raise ContentError(f"{base}: other users could reach this folder. {remedy}")
    return base


def _sweep(base: Path) -> list[RunFolder]:
    """The live runs. What a power cut left of others is removed."""
    live = []
    for run in map(RunFolder, sorted(base.iterdir())):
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
        with _locked(base, fcntl.LOCK_EX):
            taken = {run.name for run in _sweep(base)}
            if name in taken:
                raise ContentError(f"--name {name}: a run of that name is live. Stop it first.")
            stem = re.sub(r"[^A-Za-z0-9_-]", "_", game)[:20]
            names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
            name = name or next(free for free in names if free not in taken)
            run = RunFolder(Path(tempfile.mkdtemp(prefix=f"{name}.", dir=base)))
            held.enter_context(_locked(run.path, fcntl.LOCK_EX))
            held.callback(shutil.rmtree, run.path, ignore_errors=True)
        if len(os.fsencode(run.path / "control")) > _SOCKET_PATH_BYTES_MAX:
            raise ContentError(
                f"{base}: too long for a socket. Set TICKWORK_RUN_DIR to a short path."
            )
        yield run


def live_runs() -> list[RunFolder]:
    base = _base()
    with _locked(base, fcntl.LOCK_EX):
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
