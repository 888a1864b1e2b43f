"""Passes a server's vitals on: to systemd, to the log, and to the process that answers HTTP."""

import os
import socket
import subprocess
from contextlib import suppress
from time import monotonic

import msgspec

from tickwork.hosts.monitoring import log
from tickwork.hosts.monitoring.vitals import STOPPING, Vitals
from tickwork.hosts.supervision.starting import python_module
from tickwork.messages.errors import ContentError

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
        if self._systemd:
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
        descriptor = self._socket.fileno()
        self._process = subprocess.Popen(
            python_module("tickwork.hosts.monitoring.exporter", str(descriptor)),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            bufsize=0,
            pass_fds=[descriptor],
            start_new_session=True,
        )
        assert self._process.stdin
        self._pipe, self._unsent, self._started_at = self._process.stdin, b"", monotonic()
        os.set_blocking(self._pipe.fileno(), False)

    def send(self, vitals: Vitals) -> None:
        """While its pipe is full, newer vitals are dropped."""
        if self._process.poll() is not None and monotonic() > self._started_at + _RESTART_S:
            text = "the metrics process has died; restarting it"
            log.tell("death", text, "warning", "tickwork: ", source=self._source, service="metrics")
            self._pipe.close()
            with suppress(OSError):
                self._start()
        self._unsent = self._unsent or msgspec.json.encode(vitals) + b"\n"
        with suppress(OSError, ValueError):
            self._unsent = self._unsent[os.write(self._pipe.fileno(), self._unsent) :]

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._pipe.close()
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
