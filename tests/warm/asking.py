"""The side that asks for a process."""

import ctypes
import fcntl
import os
import pickle
import socket
import subprocess
import sys
import termios
import threading
from contextlib import ExitStack, contextmanager
from inspect import signature
from types import SimpleNamespace
from typing import NamedTuple

_KEEPER = "tickwork.hosts.cluster.keeper"
COMMAND = "tickwork.ops.cli"
# The most that a command's words, or its variables, can take.
ROOM_BYTES = 30_000
# Variables that are read as Python starts or as a module is imported.
_READ_EARLY = (
    "GLIBC_", "LANG", "LC_", "LD_", "NPY_", "NUMBA_", "PYTHON", "WGPU_", "XDG_CACHE_HOME",
)  # fmt: skip
_SET_SUBREAPER, _GET_SUBREAPER = 36, 37
_USUAL = {"shell": False, "executable": None, "process_group": -1, "umask": -1}

_SCRIPT = os.path.join(os.path.dirname(sys.executable), "tickwork")
_execute = subprocess.Popen._execute_child


class Request(NamedTuple):
    words: list[str]
    variables: dict[str, str]
    folder: str
    # What each descriptor that is sent with it is to be numbered.
    numbers: list[int]
    has_own_session: bool
    takes_terminal: bool


def take_terminal():
    """The one `preexec_fn` that a fork can do too: its input becomes its controlling terminal."""
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


def is_hook(path):
    """Whether a PYTHONPATH is only for a `sitecustomize`, which a fork can run for itself."""
    return os.path.isdir(path) and {*os.listdir(path)} - {"__pycache__"} == {"sitecustomize.py"}


def _read_early(variables):
    early = {name: text for name, text in variables.items() if name.startswith(_READ_EARLY)}
    return {"PYTHONHASHSEED": "0", "PYTHONPATH": ""} | early


def _is_engines(words):
    module = [word for word in words[1:] if word not in ("-P", "-u")][:2]
    return words[0] == sys.executable and " ".join(module).startswith("-m tickwork.")


@contextmanager
def _adopting():
    """An orphan among this process's descendants becomes its child, meanwhile."""
    prctl, before = ctypes.CDLL(None).prctl, ctypes.c_int()
    prctl(_GET_SUBREAPER, ctypes.byref(before), 0, 0, 0)
    prctl(_SET_SUBREAPER, 1, 0, 0, 0)
    try:
        yield
    finally:
        prctl(_SET_SUBREAPER, before.value, 0, 0, 0)


class Asker:
    """`connect` gives a socket to a template, which must be a descendant with these `variables`."""

    def __init__(self, connect, variables):
        self.is_on = True
        self._connect, self._early = connect, _read_early(variables)
        self._owner, self._lock = os.getpid(), threading.Lock()

    def install(self):
        def execute(process, *arguments):
            given = SimpleNamespace(**signature(_execute).bind(process, *arguments).arguments)
            if not (self.is_on and (request := self._request(given))):
                return _execute(process, *arguments)
            ends = (given.p2cread, given.c2pwrite, given.errwrite)
            streams = [number if end == -1 else end for number, end in enumerate(ends)]
            process.pid = self._fork(request, [*streams, *given.pass_fds])
            process._child_created = True
            process._close_pipe_fds(
                given.p2cread, given.p2cwrite, given.c2pread, given.c2pwrite, given.errread, ends[2]
            )

        subprocess.Popen._execute_child = execute

    def _request(self, given):
        """None, where a fork would not be just what was asked for."""
        is_usual = all(getattr(given, name) == usual for name, usual in _USUAL.items())
        is_usual &= given.preexec_fn in (None, take_terminal)
        if not (is_usual and isinstance(given.args, list | tuple) and os.getpid() == self._owner):
            return None
        words, variables = [*map(os.fsdecode, given.args)], given.env or os.environ
        variables = {name: os.fsdecode(text) for name, text in variables.items()}
        if words[0] == _SCRIPT:
            words[:1] = sys.executable, "-P", "-m", COMMAND
        early = _read_early(variables)
        # A keeper is given the asker's own path, which hides nothing new.
        if _KEEPER in words or is_hook(early["PYTHONPATH"]):
            early["PYTHONPATH"] = self._early["PYTHONPATH"]
        if not (_is_engines(words) and early == self._early):
            return None
        folder, numbers = os.path.abspath(given.cwd or "."), [0, 1, 2, *given.pass_fds]
        request = Request(
            words, variables, folder, numbers, given.start_new_session, bool(given.preexec_fn)
        )
        fits = len(pickle.dumps(request)) < ROOM_BYTES
        return request if fits and os.path.isdir(folder) else None

    def _fork(self, request, descriptors):
        with self._lock, ExitStack() as stack:
            channel = self._connect()
            answer, answering = map(stack.enter_context, socket.socketpair())
            stack.enter_context(_adopting())
            socket.send_fds(channel, [pickle.dumps(request)], [answering.fileno(), *descriptors])
            answering.close()
            return int(answer.recv(32))
