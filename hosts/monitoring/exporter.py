"""The process that answers /metrics and /health, from the vitals that a socket brings."""

import os
import signal
import socket
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import monotonic
from typing import Any

import msgspec
from prometheus_client import Metric, generate_latest
from prometheus_client.registry import Collector

from tickwork.hosts.monitoring.metrics import metrics_of
from tickwork.hosts.monitoring.vitals import LOADING, STOPPING, STUCK_S, Vitals
from tickwork.messages.system.processes import passed_socket
from tickwork.messages.system.signals import ENDING

# Past this many open connections, the oldest is cut, so that idle ones keep nobody out.
CONNECTIONS_MAX = 64
_PLAIN = "text/plain; charset=utf-8"
_METRICS = "text/plain; version=0.0.4; charset=utf-8"


class _Latest(Collector):
    def __init__(self) -> None:
        self.vitals, self.heard_at = Vitals(LOADING), monotonic()

    def trouble(self) -> str:
        silent_s = monotonic() - self.heard_at
        if silent_s > STUCK_S and self.vitals.trouble not in (LOADING, STOPPING):
            return f"the server is hung: no heartbeat for {silent_s:.1f} s"
        return self.vitals.trouble

    def collect(self) -> Iterator[Metric]:
        return metrics_of(self.vitals, is_healthy=not self.trouble())


class _Http(ThreadingHTTPServer):
    def __init__(self, listening: socket.socket, latest: _Latest) -> None:
        super().__init__(("", 0), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket, self.latest = listening, latest
        self._open: deque[Any] = deque()

    def verify_request(self, request: Any, client_address: Any) -> bool:
        self._open = deque(each for each in (*self._open, request) if each.fileno() >= 0)
        if len(self._open) > CONNECTIONS_MAX:
            with suppress(OSError):
                self._open.popleft().shutdown(socket.SHUT_RDWR)
        return True

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError | ValueError):  # those are a client's doing
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: _Http
    timeout = 10

    def do_GET(self) -> None:
        match self.path.partition("?")[0]:
            case "/metrics":
                self._answer(200, generate_latest(self.server.latest), _METRICS)
            case "/health":
                trouble = self.server.latest.trouble()
                self._answer(503 if trouble else 200, f"{trouble or 'ok'}\n".encode(), _PLAIN)
            case _:
                self._answer(404, b"Ask for /metrics or /health.\n", _PLAIN)

    do_HEAD = do_GET

    def _answer(self, status: int, body: bytes, kind: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """A client cannot write in the server's log."""


def main(listening: int, vitals: int) -> None:
    for number in ENDING:
        signal.signal(number, signal.SIG_IGN)  # it ends when the server hangs up
    latest = _Latest()
    http = _Http(passed_socket(listening), latest)
    if sys.platform != "win32":
        os.nice(5)  # on a full machine, ticks come before clients
    threading.Thread(target=http.serve_forever, daemon=True).start()
    with suppress(ConnectionError), passed_socket(vitals).makefile("rb") as lines:
        for line in lines:
            if line.endswith(b"\n"):
                latest.vitals, latest.heard_at = msgspec.json.decode(line, type=Vitals), monotonic()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
