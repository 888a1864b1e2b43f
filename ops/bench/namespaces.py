"""Network namespaces in a star, each joined by a veth pair to a hub that forwards nothing."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from typing import Any

from tickwork.messages.errors import TickworkError

# These addresses exist only inside the namespaces, which have no route to anywhere else.
HUB = "10.213.0.1"


class NoNamespaces(TickworkError):
    """This machine, or this user, cannot make them."""


class Star:
    """Whatever it makes or starts is removed as `stack` unwinds."""

    _stack: ExitStack
    addresses: dict[str, str]

    def __init__(self, stack: ExitStack) -> None:
        if sys.platform != "linux" or os.geteuid() != 0 or not shutil.which("ip"):
            raise NoNamespaces("network namespaces need Linux, root and iproute2's `ip`")
        self._stack = stack
        self.addresses = {}
        try:
            self._make("hub", HUB)
        except subprocess.CalledProcessError as error:
            raise NoNamespaces(f"`ip` cannot make a namespace: {error.stderr.strip()}") from None

    def add(self, host: str) -> str:
        """A new host's address. It can reach only the hub."""
        number = len(self.addresses) + 1
        address, wire = f"10.213.0.{number}", f"wire{number}"
        self._make(host, address)
        peer = ("peer", "name", wire, "netns", _namespace(host))
        _ip("-n", _namespace("hub"), "link", "add", "name", wire, "type", "veth", *peer)
        for name, near, far in (("hub", HUB, address), (host, address, HUB)):
            _ip("-n", _namespace(name), "address", "add", near, "peer", far, "dev", wire)
            _ip("-n", _namespace(name), "link", "set", wire, "up")
        return address

    def cut(self, host: str) -> None:
        """Its packets vanish from now on, and nobody is told."""
        wire = f"wire{[*self.addresses].index(host) + 1}"
        _ip("-n", _namespace(host), "link", "set", wire, "down")

    def start(self, host: str, command: list[str], **options: Any) -> "subprocess.Popen[str]":
        process = subprocess.Popen(
            ["ip", "netns", "exec", _namespace(host), *command],
            text=True,
            start_new_session=True,
            **options,
        )
        self._stack.callback(kill, process)
        return process

    def _make(self, host: str, address: str) -> None:
        _ip("netns", "add", _namespace(host))
        self._stack.callback(_ip, "netns", "delete", _namespace(host))
        _ip("-n", _namespace(host), "link", "set", "lo", "up")
        self.addresses[host] = address


def kill(process: "subprocess.Popen[str]") -> None:
    """With its children, and with no chance to say goodbye."""
    if sys.platform == "linux" and process.poll() is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _namespace(host: str) -> str:
    return f"tickwork-{os.getpid()}-{host}"


def _ip(*arguments: str) -> None:
    subprocess.run(["ip", *arguments], check=True, capture_output=True, text=True)
