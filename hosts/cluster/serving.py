"""The main thread of a child: one job after another."""

import faulthandler
import os
import pickle
import socket
import sys
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from tickwork.hosts.cluster.cargo import Cargo
from tickwork.hosts.cluster.keeper import STACK_SIGNAL
from tickwork.hosts.cluster.letters import Raised, dumps_renamed, renamer
from tickwork.messages.system.processes import passed, passed_socket
from tickwork.messages.system.signals import show_stack_on


def serve(line: socket.socket, stacks: int) -> None:
    jobs: Connection[Any, Any] = Connection(line.detach())
    stacks = passed(stacks)
    faulthandler.enable(stacks)
    show_stack_on(STACK_SIGNAL, stacks)
    with suppress(EOFError, ConnectionError):
        jobs.send(os.getpid())
        while True:
            jobs.send(_outcome(*jobs.recv()))


def _outcome(cargo: Cargo, entry: Path, call: bytes) -> bytes | Raised:
    try:
        function, job = pickle.loads(call)
        return dumps_renamed(function(entry, job), cargo, entry)
    except Exception as error:
        assert error.__traceback__
        lines = traceback.format_exception(type(error), error, error.__traceback__.tb_next)
        pickled = b""
        with suppress(Exception):
            pickled = dumps_renamed(error, cargo, entry)
        return Raised(pickled, renamer(cargo, entry)("".join(lines)))
    finally:
        with suppress(Exception):
            sys.stdout.flush()
            sys.stderr.flush()


if __name__ == "__main__":  # where there is no `fork`
    serve(passed_socket(int(sys.argv[1])), int(sys.argv[2]))
