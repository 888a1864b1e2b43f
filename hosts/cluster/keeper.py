"""Starts the process that does jobs, and ends all its descendants once it or its owner is gone.

Run as a module with the arguments of `main`. The owner closes the lifeline, or dies, to end it all.
It reads there how the process ended. The folder is removed last.
"""

import ctypes
import os
import shutil
import signal
import socket
import sys
import threading
from contextlib import suppress

STACK_SIGNAL = signal.SIGUSR2
_PR_SET_CHILD_SUBREAPER = 36


def main(lifeline: socket.socket, jobs: int, stacks: int, folder: str) -> None:
    if sys.platform == "linux":
        # Orphans are then ours, even those that began sessions of their own.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    if (pid := os.fork()) == 0:
        from tickwork.hosts.cluster.serving import serve

        os.setpgid(0, 0)
        lifeline.close()
        return serve(jobs, stacks)
    os.close(jobs)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: os.kill(pid, signal.SIGKILL))
    threading.Thread(target=_watch, args=(lifeline, pid), daemon=True).start()
    while (ended := os.wait())[0] != pid:
        pass
    _end_descendants(pid)
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        lifeline.sendall(b"%d" % os.waitstatus_to_exitcode(ended[1]))
    os._exit(0)


def _watch(lifeline: socket.socket, pid: int) -> None:
    with suppress(OSError):
        lifeline.recv(1)
    with suppress(OSError):
        os.kill(pid, signal.SIGKILL)


def _end_descendants(group: int) -> None:
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    with suppress(ChildProcessError):  # which is how it ends: there are none left
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                import psutil  # most jobs leave nothing, and then need not pay

                for process in psutil.Process().children(recursive=True):
                    with suppress(psutil.Error):
                        process.kill()
                os.wait()


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])), int(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
