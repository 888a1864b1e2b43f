"""The `tickwork serve` that a supervisor runs for a player who hosts from a game's menu."""

import json
import os
import secrets
from collections.abc import Callable
from pathlib import Path
from time import monotonic

from tickwork.hosts.supervision.children import Child, Janitor
from tickwork.hosts.supervision.plan import Served, Settings
from tickwork.hosts.supervision.starting import python_module
from tickwork.hosts.supervision.wards import Instance, Ward
from tickwork.launch.profile import KernelSpec
from tickwork.messages.system import signals

SERVER = "server"
# The address to listen on and to put in the code, where the machine's own guess is wrong.
ADDRESS_VARIABLE = "TICKWORK_HOST_ADDRESS"


class HostedServer:
    """One that dies is started again on its state, and so with its port, its code and its match."""

    def __init__(
        self, settings: Settings, run: Path, janitor: Janitor, tell: Callable[[Served], None]
    ) -> None:
        self._janitor, self._tell = janitor, tell
        self._command = _command(settings, run / f"server-{secrets.token_hex(4)}")
        self._served: Served | None = None
        self.ward = Ward(SERVER, KernelSpec())
        self._start()

    @property
    def child(self) -> Child | None:
        return self.ward.current.child if self.ward.current else None

    def _start(self) -> None:
        child = Child(SERVER, self._command, {}, self._janitor)
        child.takes_line = self._takes_line
        self.ward.current, self.ward.start_at = Instance(0, self.ward.spec, child), None

    def _takes_line(self, text: str) -> bool:
        """Its reports are lines of JSON. The game may print anything else."""
        try:
            report = json.loads(text)
        except (ValueError, RecursionError):
            return False
        match report:
            case {"codes": [str(code), *_]} if self.ward.current:
                self.ward.current.serving_since = monotonic()
                self._served = self._served or Served(code)
                self.tell_again()
        return isinstance(report, dict)

    def tell_again(self) -> None:
        if self._served:
            self._tell(self._served)

    def watch(self) -> str:
        """What became of it, if it has just died."""
        if self.ward.start_at and monotonic() >= self.ward.start_at:
            self.ward.restarts += 1
            self._start()
        if not (self.child and self.child.has_exited()):
            return ""
        cause = self.child.end()
        if self.ward.bury(cause, 0, hopeless=self._served is None) is not None:
            return f"the server {cause}; restarting it"
        self._served = Served(error=f"the server {cause}")
        self.tell_again()
        return self._served.error

    def dismiss(self) -> Child | None:
        """Ask it to part with its clients for good. The caller sees its process out."""
        self._tell = lambda served: None
        if self.child:
            signals.send(self.child.pid, signals.USER_1)
        return self.child


def _command(settings: Settings, state: Path) -> list[str]:
    words = ["serve", settings.game, "--port", "0", "--state", str(state), "--json"]
    if address := os.environ.get(ADDRESS_VARIABLE):
        words += ["--address", address]
    words += ["--trust"] * settings.trust + ["--no-mods"] * (not settings.mods.own)
    for folder in settings.mods.folders:
        words += ["--mods", folder]
    return python_module("tickwork.ops.cli", *words)
