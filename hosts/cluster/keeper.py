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
from collections.abc import Callable
from contextlib import suppress

from tickwork.hosts.supervision.descendants import adopt_orphans, end_descendants
from tickwork.messages.system import signals
from tickwork.messages.system.processes import Group, passed_socket

STACK_SIGNAL = signals.USER_2


def main(lifeline: socket.socket, jobs: socket.socket, stacks: int, folder: str) -> None:
    status = _keep(lifeline, jobs, stacks)
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        lifeline.sendall(b"%d" % status)
    os._exit(0)


if sys.platform == "win32":

    def _keep(lifeline: socket.socket, jobs: socket.socket, stacks: int) -> int:
        command = [sys.executable, "-P", "-u", "-m", "tickwork.hosts.cluster.serving"]
        command += [str(jobs.fileno()), str(stacks)]
        with jobs:
            group = Group(command, passing=(jobs, stacks), stdout=1, stderr=2)
        _watch(lifeline, group.leader.kill)
        group.leader.wait()
        return group.end()

else:

    def _keep(lifeline: socket.socket, jobs: socket.socket, stacks: int) -> int:
        adopt_orphans()
        if (pid := os.fork()) == 0:
            from tickwork.hosts.cluster.serving import serve

            os.setpgid(0, 0)
            lifeline.close()
            serve(jobs, stacks)
            sys.exit()
        jobs.close()
        _watch(lifeline, lambda: signals.send(pid, signal.SIGKILL))
        while (ended := os.wait())[0] != pid:
            pass
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
        end_descendants()
        return os.waitstatus_to_exitcode(ended[1])


def _watch(lifeline: socket.socket, kill: Callable[[], None]) -> None:
    def wait() -> None:
        with suppress(OSError):
            lifeline.recv(1)
        kill()

    for number in signals.ENDING:
        signal.signal(number, lambda *_: kill())
    threading.Thread(target=wait, daemon=True).start()


if __name__ == "__main__":
    lifeline, jobs, stacks = map(int, sys.argv[1:4])
    main(passed_socket(lifeline), passed_socket(jobs), stacks, sys.argv[4])
