"""Things to wait on beside sockets. Windows can wait on sockets alone, so each is one there."""

import os
import socket
import sys
from contextlib import suppress

_READ_BYTES = 65_536


def socket_pair() -> tuple[socket.socket, socket.socket]:
    ends = socket.socketpair()
    if sys.platform == "win32":
        for end in ends:  # they are TCP there, which holds small writes back
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return ends


class Bell:
    """`file` is readable from a `ring`, on any thread, until the next `quiet`."""

    def __init__(self) -> None:
        self._heard, self._rung = ends = socket_pair()
        for end in ends:
            end.setblocking(False)
        self.file, self.clapper = self._heard.fileno(), self._rung.fileno()

    def ring(self) -> None:
        with suppress(BlockingIOError):
            self._rung.send(b"!")

    def quiet(self) -> None:
        with suppress(BlockingIOError):
            self._heard.recv(_READ_BYTES)

    def close(self) -> None:
        self._heard.close()
        self._rung.close()


class Output:
    """A pipe from another process. Close `writer` once that has it, and wait on `file`."""

    if sys.platform == "win32":

        def __init__(self) -> None:
            from threading import Thread

            pipe, self.writer = os.pipe()
            self._socket, inlet = socket_pair()
            self._socket.setblocking(False)
            self.file = self._socket.fileno()
            Thread(target=_copy, args=(pipe, inlet), name="output", daemon=True).start()

        def _read(self) -> bytes:
            return self._socket.recv(_READ_BYTES)

        def close(self) -> None:
            self._socket.close()

    else:

        def __init__(self) -> None:
            self.file, self.writer = os.pipe()
            os.set_blocking(self.file, False)

        def _read(self) -> bytes:
            return os.read(self.file, _READ_BYTES)

        def close(self) -> None:
            os.close(self.file)

    def read(self, is_ending: bool = False) -> bytes | None:
        """Empty at its end, and None if nothing is there yet. `is_ending`: the writer is dead."""
        if sys.platform == "win32" and is_ending:
            from select import select

            select([self.file], [], [], 1)  # its last words may still be with the thread
        with suppress(BlockingIOError):
            return self._read()
        return None


def _copy(pipe: int, inlet: socket.socket) -> None:
    with suppress(OSError), inlet, open(pipe, "rb", buffering=0) as source:
        while data := source.read(_READ_BYTES):
            inlet.sendall(data)
