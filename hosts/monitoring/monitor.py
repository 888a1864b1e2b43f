"""Passes a server's vitals on: to systemd, to the log, and to the process that answers HTTP."""

import socket
import subprocess
import sys
from contextlib import suppress
from time import monotonic

import msgspec

from tickwork.hosts.monitoring import log
from tickwork.hosts.monitoring.vitals import STOPPING, Vitals
from tickwork.hosts.supervision.starting import python_module
from tickwork.messages.errors import ContentError
from tickwork.messages.system.processes import spawn
from tickwork.messages.system.waking import socket_pair

_REPORT_S = 0.2
_RESTART_S = 1.0


class Monitor:
    """No call waits for anybody. `systemd` is the address of its notify socket, or empty."""

    def __init__(self, source: str, address: tuple[str, int] | None, systemd: str) -> None:
        self._source = source
        self._exporter = _Exporter(source, address) if address else None
        self._systemd = "\0" + systemd[1:] if systemd.startswith("@") else systemd
        self._due_at, self._was_ready = 0.0, False

    @property
    def is_due(self) -> bool:
        return monotonic() >= self._due_at

    def report(self, vitals: Vitals) -> None:
        self._due_at = monotonic() + _REPORT_S
        if self._exporter:
            self._exporter.send(vitals)
        # A fault's traceback has lines, each of which systemd would read as a setting.
        news = ["STATUS=" + (vitals.trouble or "serving").splitlines()[0]]
        if not (vitals.trouble or self._was_ready):
            self._was_ready = True
            news.append("READY=1")
            log.note("ready", "the world can advance", source=self._source, tick=vitals.tick)
        news += ["WATCHDOG=1"] * (not vitals.is_stuck)
        news += ["STOPPING=1"] * (vitals.trouble == STOPPING)
        if sys.platform != "win32" and self._systemd:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
                line.sendto("\n".join(news).encode(), socket.MSG_DONTWAIT, self._systemd)

    def close(self) -> None:
        if self._exporter:
            self._exporter.close()


class _Exporter:
    """A process, so that no client takes the interpreter from a tick, nor a stuck tick from it."""

    def __init__(self, source: str, address: tuple[str, int]) -> None:
        self._source, self._socket = source, _listening(*address)
        self._start()
        host, port = self._socket.getsockname()[:2]
        url = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        text = f"metrics are at {url}/metrics, and health at {url}/health"
        log.tell("metrics", text, "info", "tickwork: ", source=source, host=host, port=port)

    def _start(self) -> None:
        self._line, far_end = socket_pair()
        self._line.setblocking(False)
        self._unsent, self._started_at = b"", monotonic()
        with far_end:
            passing = self._socket, far_end
            numbers = (str(each.fileno()) for each in passing)
            command = python_module("tickwork.hosts.monitoring.exporter", *numbers)
            self._process = spawn(
                command, passing, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL
            )

    def send(self, vitals: Vitals) -> None:
        """While its line is full, newer vitals are dropped."""
        if self._process.poll() is not None and monotonic() > self._started_at + _RESTART_S:
            text = "the metrics process has died; restarting it"
            log.tell("death", text, "warning", "tickwork: ", source=self._source, service="metrics")
            self._line.close()
            with suppress(OSError):
                self._start()
        self._unsent = self._unsent or msgspec.json.encode(vitals) + b"\n"
        with suppress(OSError):
            self._unsent = self._unsent[self._line.send(self._unsent) :]

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._line.close()
        self._socket.close()


def _listening(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, target = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        return socket.create_server(target, family=family, dualstack_ipv6=host == "::")
    except (OSError, ValueError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise ContentError(
            f"--metrics: cannot listen on TCP port {port} of {host}: {cause}. Choose another port "
            "or address."
        ) from None
