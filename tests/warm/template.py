"""The process that the others are forked from. It ends when its socket is closed."""

import atexit
import ctypes
import fcntl
import gc
import io
import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from warm import preloading
from warm.asking import COMMAND, ROOM_BYTES, Asker, is_hook, take_terminal

_ENDING = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}


def _socket_pair():
    return socket.socketpair(type=socket.SOCK_SEQPACKET)


def start(variables, compiles):
    """Returns its socket, on which it sends a byte once it is ready, and the process."""
    ours, its = _socket_pair()
    room = " " * ROOM_BYTES
    tests = str(Path(__file__).parents[1])
    program = (
        f"import sys; sys.path.append({tests!r}); from warm.template import main; sys.path.pop(); "
        f"main({its.fileno()}, {compiles})"
    )
    with its:
        return ours, subprocess.Popen(
            [sys.executable, "-P", "-c", program, room],
            env={**variables, "PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "ROOM": room},
            pass_fds=[its.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
        )


def main(descriptor, compiles):
    shown, variables = _Shown(), dict(os.environ)
    gc.disable()
    preloading.preload(compiles)
    assert len(os.listdir("/proc/self/task")) == 1, "an import began a thread, which a fork loses"
    gc.freeze()
    gc.enable()
    preloading.gather_pages()
    channel = socket.socket(fileno=descriptor)
    with suppress(BrokenPipeError):
        channel.send(b"!")
    while True:
        request, answer, descriptors = _serve(channel)
        if request.has_own_session:
            os.setsid()
        if COMMAND not in request.words[:5]:
            break
        # A command starts more of the engine's processes, so it gets a template of its own.
        ours, channel = (_above(request, end) for end in _socket_pair())
        if os.fork():
            channel.close()
            Asker(lambda ours=ours: ours, variables).install()
            break
        ours.close()
        for each in (answer, *descriptors):
            os.close(each)
    _become(request, answer, descriptors, shown)


def _above(request, end):
    with end:
        lowest = max(request.numbers) + 1
        return socket.socket(fileno=fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, lowest))


def _serve(channel):
    """Returns only in a new process, once that has been orphaned and so adopted by the asker."""
    signal.pthread_sigmask(signal.SIG_BLOCK, _ENDING)
    while True:
        packed, descriptors = b"", []
        with suppress(ConnectionResetError):
            packed, descriptors, _, _ = socket.recv_fds(channel, ROOM_BYTES, 32)
        if not packed:
            os._exit(0)
        if middle := os.fork():
            for each in descriptors:
                os.close(each)
            os.waitpid(middle, 0)
            continue
        middle = os.getpid()
        if os.fork():
            os._exit(0)
        while os.getppid() == middle:
            time.sleep(0.001)
        channel.close()
        return pickle.loads(packed), descriptors[0], descriptors[1:]


class _Shown:
    """The memory from which /proc reads a process's words and variables."""

    def __init__(self):
        words, variables = (
            len(Path("/proc/self", name).read_bytes()) for name in ("cmdline", "environ")
        )
        first = ctypes.POINTER(ctypes.c_void_p).in_dll(ctypes.CDLL(None), "environ")[0]
        self._places = (first - words, words), (first, variables)

    def write(self, request):
        variables = [f"{name}={text}" for name, text in request.variables.items()]
        for (start, size), texts in zip(self._places, (request.words, variables), strict=True):
            ctypes.memmove(start, os.fsencode("\0".join(texts)).ljust(size, b"\0"), size)


def _become(request, answer, descriptors, shown):
    os.chdir(request.folder)
    os.environ.clear()
    os.environ.update({"PYTHONHASHSEED": "0", **request.variables})
    tempfile.tempdir = None
    shown.write(request)
    os.write(answer, b"%d" % os.getpid())
    os.close(answer)
    lowest = max(request.numbers) + 1
    moved = [fcntl.fcntl(each, fcntl.F_DUPFD, lowest) for each in descriptors]
    for each in descriptors:
        os.close(each)
    for each, number in zip(moved, request.numbers, strict=True):
        os.dup2(each, number)
        os.close(each)
    if request.takes_terminal:
        take_terminal()
    at = request.words.index("-m")
    flags, (module, *arguments) = request.words[1:at], request.words[at + 1 :]
    _open_streams("-u" in flags or bool(os.environ.get("PYTHONUNBUFFERED")))
    given = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    sys.path[:] = dict.fromkeys([*given, *sys.path])
    if "-P" not in flags:
        sys.path.insert(0, os.getcwd())
    spec = find_spec(module)
    sys.argv, sys.orig_argv = [spec.origin, *arguments], request.words
    if is_hook(os.environ.get("PYTHONPATH", "")):
        sys.modules.pop("sitecustomize", None)
        import_module("sitecustomize")
    _exit(_run(spec))


def _open_streams(is_unbuffered):
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        old, is_raw = getattr(sys, name), is_unbuffered and number > 0
        binary = open(number, "wb" if number else "rb", 0 if is_raw else -1, closefd=False)  # noqa: SIM115
        by_line = not is_raw and (number == 2 or binary.isatty())
        new = io.TextIOWrapper(binary, old.encoding, old.errors, "\n", by_line, is_raw)
        setattr(sys, name, new)
        setattr(sys, f"__{name}__", new)


def _run(spec):
    """The module's exit status, or less than zero for a signal."""
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module).update(__file__=spec.origin, __spec__=spec, __package__=spec.parent)
    try:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _ENDING)
        exec(spec.loader.get_code(spec.name), vars(module))
    except SystemExit as ending:
        if isinstance(ending.code, int | None):
            return (ending.code or 0) & 0xFF
        print(ending.code, file=sys.stderr)
        return 1
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
        return -signal.SIGINT if isinstance(error, KeyboardInterrupt) else 1
    return 0


def _exit(status):
    """As Python ends, short of freeing each module, which would copy every page that is shared."""
    try:
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        if status < 0:
            signal.signal(-status, signal.SIG_DFL)
            signal.raise_signal(-status)
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
        status = 120
    finally:
        os._exit(status)
