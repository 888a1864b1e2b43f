"""A TCP relay on loopback, between a remote service and its kernel, that can misbehave."""

import select
import socket
import threading
from collections import deque
from contextlib import suppress
from time import monotonic

HOST = "127.0.0.1"
_TURN_S = 0.005
_CHUNK_BYTES = 2**16


class Relay:
    """Its attributes may be set from another thread."""

    def __init__(self) -> None:
        self._listener = socket.create_server((HOST, 0))
        self.address = f"tcp://{HOST}:{self._listener.getsockname()[1]}"
        # Where the run has said that it listens. None while there is no run.
        self.port: int | None = None
        self.delay_s = 0.0
        self.drops = self.is_cut = False
        # By socket, the one that it is joined to, and the bytes that are due there and when.
        self._others: dict[socket.socket, socket.socket] = {}
        self._held: dict[socket.socket, deque[tuple[float, bytes]]] = {}
        # A stream cannot go on past a hole, so these are closed once the dropping ends.
        self._holed: set[socket.socket] = set()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="relay", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        for end in [self._listener, *self._others]:
            end.close()

    def _run(self) -> None:
        while not self._closing.is_set():
            for end in select.select([self._listener, *self._others], [], [], _TURN_S)[0]:
                if end is self._listener:
                    self._accept()
                elif end in self._others:
                    self._take(end)
            for end in list(self._others):
                if self.is_cut or (end in self._holed and not self.drops):
                    self._part(end)
                elif end in self._others:
                    self._pass_on(end)

    def _accept(self) -> None:
        near = self._listener.accept()[0]
        if (port := self.port) and not self.is_cut:
            with suppress(OSError):
                far = socket.create_connection((HOST, port), 1)
                for end, other in (near, far), (far, near):
                    end.setblocking(False)
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._others[end], self._held[end] = other, deque()
                return
        near.close()

    def _take(self, end: socket.socket) -> None:
        try:
            data = end.recv(_CHUNK_BYTES)
        except OSError:
            data = b""
        if not data:
            self._pass_on(end)
            self._part(end)
        elif self.drops:
            self._holed.add(end)
        else:
            self._held[end].append((monotonic() + self.delay_s, data))

    def _pass_on(self, end: socket.socket) -> None:
        held = self._held[end]
        with suppress(OSError):  # it is full, or is closed and will say so when it is read
            while held and held[0][0] <= monotonic():
                due, data = held[0]
                held[0] = due, data[self._others[end].send(data) :]
                if not held[0][1]:
                    held.popleft()

    def _part(self, end: socket.socket) -> None:
        for each in (end, self._others[end]) if end in self._others else ():
            del self._others[each], self._held[each]
            self._holed.discard(each)
            each.close()
