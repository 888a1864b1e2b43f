"""Deciding which keys may connect: the handler that ZeroMQ asks in each CURVE handshake (ZAP)."""

from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import Any

import zmq
from zmq.utils import z85


class Gate:
    """For every socket of one context, until that ends. pyzmq's own needs tornado on Windows."""

    def __init__(self, context: zmq.Context[Any]) -> None:
        # A key, in Z85, is let in if any of these says so.
        self.checks: list[Callable[[bytes], bool]] = []
        # Through a shadow, or `context.destroy` would close it under the thread.
        self._shadow: zmq.Context[Any] = zmq.Context.shadow(context.underlying)
        self._socket = self._shadow.socket(zmq.REP)
        self._socket.linger = 0
        self._socket.bind("inproc://zeromq.zap.01")
        Thread(target=self._answer, name="gate", daemon=True).start()

    def _answer(self) -> None:
        with self._socket as socket, suppress(zmq.ContextTerminated):
            while True:
                version, request, _, _, _, mechanism, *keys = socket.recv_multipart()
                is_known = mechanism == b"CURVE" and self._knows(z85.encode(keys[0]))
                socket.send_multipart(
                    [version, request, b"200" if is_known else b"400", *[b""] * 3]
                )

    def _knows(self, key: bytes) -> bool:
        return any(check(key) for check in self.checks)
