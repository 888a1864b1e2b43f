"""What a template has done before it forks."""

import ctypes
import fcntl
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import tickwork

_LEFT_OUT = (
    # Few processes use these, and every fork would pay for their size.
    "content.games", "content.templates", "hosts.gym", "ops.assets", "ops.bench", "ops.dev",
    "ops.export", "ops.own_editor", "services.editor",
    # These read the machine as they are imported.
    "hosts.cluster.connecting", "hosts.cluster.dispatch", "hosts.cluster.worker",
    "messages.system.win32", "services.audio.device", "services.input.gamepads",
)  # fmt: skip
_COMPILED = ("physics.loading", "paths.loading", "near.loading", "rules.machine")
# What libraries import only as they are first used.
_LATE = ("numpy.ma",)
_MADV_COLLAPSE = 25


def _modules():
    for package in sorted(Path(tickwork.__file__).parent.glob("[a-z]*/")):
        for file in sorted(package.rglob("[a-z]*.py")):
            name = ".".join(file.relative_to(package.parent).with_suffix("").parts)
            if not name.startswith(_LEFT_OUT):
                yield f"tickwork.{name}"


def preload(compiles):
    for name in (*_modules(), *_LATE):
        with suppress(Exception):  # the process that needs it will say what is wrong
            import_module(name)
    _fill_caches()
    if compiles:
        _load_compiled()


def _fill_caches():
    """Those that are the same for every game."""
    import_module("tickwork.services.script.machine").engine_modules()
    import_module("tickwork.ops.arguments").shared_parser()
    _ = tickwork.Game("any").info
    for kind in (*tickwork.Order.__subclasses__(), *tickwork.Event.__subclasses__()):
        import_module("tickwork.kernel.systems.typed.describing").describe(kind)


def _load_compiled():
    """One at a time, so that on a first run one compiles and the rest find it in the cache."""
    with open(__file__) as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        for name in _COMPILED:
            import_module(f"tickwork.kernel.systems.{name}").load()


def gather_pages():
    """Into huge ones, where Linux can. A fork and an exit each take time for every page."""
    madvise = ctypes.CDLL(None).madvise
    for line in Path("/proc/self/maps").read_text().splitlines():
        span, rights, _, _, inode, *_ = line.split()
        if (rights, inode) == ("rw-p", "0"):
            start, end = (int(each, 16) for each in span.split("-"))
            madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), _MADV_COLLAPSE)
