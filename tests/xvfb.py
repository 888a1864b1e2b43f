"""A private X server for tests that need a real window."""

import ctypes
import os
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

PR_SET_PDEATHSIG = 1

_prctl = ctypes.CDLL(None).prctl


def _end_with_parent():
    """Xlib ends a process on any error, and then no `finally` runs."""
    _prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


@contextmanager
def xvfb(size=(1600, 900)):
    """Yield the name of a display that is ready for clients, such as ":1".

    It has no window manager, so a window gets keys only after `xdotool windowfocus`.
    """
    reader, writer = os.pipe()
    screen = f"{size[0]}x{size[1]}x24"
    # Without -noreset the server restarts when its last client leaves, and refuses the next.
    flags = ["-screen", "0", screen, "-nolisten", "tcp", "-noreset"]
    with open(reader) as announced:
        try:
            server = subprocess.Popen(
                ["Xvfb", "-displayfd", str(writer), *flags],
                pass_fds=[writer],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                preexec_fn=_end_with_parent,
            )
        finally:
            os.close(writer)
        try:
            number = announced.readline().strip()
            if not number:
                raise RuntimeError(f"Xvfb exited with status {server.wait()} before it was ready")
            yield f":{number}"
        finally:
            server.terminate()
            server.wait()


@contextmanager
def window_manager(display):
    """Openbox, without which no window can be minimised. GLFW looks for one only as it starts."""
    with TemporaryDirectory() as home:
        environment = {"PATH": os.environ["PATH"], "DISPLAY": display, "HOME": home}
        ready = Path(home, "ready")
        manager = subprocess.Popen(
            ["openbox", "--sm-disable", "--startup", f"touch {ready}"],
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            preexec_fn=_end_with_parent,
        )
        try:
            while not ready.exists():
                assert manager.poll() is None, "openbox exited before it was ready"
                time.sleep(0.01)
            yield
        finally:
            manager.kill()
            manager.wait()
