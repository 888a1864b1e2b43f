"""A private X server for tests that need a real window."""

import ctypes
import os
import signal
import subprocess
from contextlib import contextmanager

PR_SET_PDEATHSIG = 1


@contextmanager
def xvfb(size=(1600, 900)):
    """Yield the name of a display that is ready for clients, such as ":1".

    It has no window manager, so a window gets keys only after `xdotool windowfocus`.
    """
    prctl = ctypes.CDLL(None).prctl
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
                # Xlib ends a process on any error, and then no `finally` runs.
                preexec_fn=lambda: prctl(PR_SET_PDEATHSIG, signal.SIGTERM),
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
