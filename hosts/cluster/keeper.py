"""Starts the process that does jobs, and ends all its descendants once it or its owner is gone.

Run as a module with the arguments of `main`. The owner closes the lifeline, or dies, to end it all.
It reads there how the process ended. The folder is removed last.
"""

import os
import shutil
import signal
import socket
import sys
import threading
from contextlib import suppress

from tickwork.hosts.supervision.descendants import adopt_orphans, end_descendants

STACK_SIGNAL = signal.SIGUSR2


def main(lifeline: socket.socket, jobs: int, stacks: int, folder: str) -> None:
    adopt_orphans()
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
    with suppress(OSError):
        os.killpg(pid, signal.SIGKILL)
    end_descendants()
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        lifeline.sendall(b"%d" % os.waitstatus_to_exitcode(ended[1]))
    os._exit(0)


def _watch(lifeline: socket.socket, pid: int) -> None:
    with suppress(OSError):
        lifeline.recv(1)
    with suppress(OSError):
        os.kill(pid, signal.SIGKILL)


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])), int(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
