"""The editor on its run's own machine, where it can also reach the supervisor."""

import os
from collections.abc import Sequence
from time import monotonic

from tickwork.hosts.supervision import plan
from tickwork.hosts.supervision.runs import RunFolder
from tickwork.messages import editing
from tickwork.messages.endpoints import Client
from tickwork.messages.local import folder_of
from tickwork.messages.protocol import Frame, Message, Subscription, Welcome
from tickwork.messages.service import Host
from tickwork.services.editor.bench import Panel
from tickwork.services.editor.processes import Processes
from tickwork.services.editor.service import Editor

_LISTING_S = 0.3


class ControlLink:
    """The socket of `tickwork ps` and `swap`, which lies in a folder that is the user's alone."""

    def __init__(self, run: RunFolder) -> None:
        self._address = run.control_address
        self._lister = self._connect()
        self._rows: list[plan.ProcessRow] = []
        self._listed_s = 0.0
        # A connection for each, since a reply does not say what it answers.
        self._replacing: dict[Client, str] = {}

    def processes(self) -> list[plan.ProcessRow]:
        if monotonic() - self._listed_s > _LISTING_S:
            self._listed_s = monotonic()
            self._lister.send(plan.ListProcesses())
        while reply := self._lister.receive(0):
            self._rows = reply.processes
        return self._rows

    def replace(self, name: str, spec: str) -> None:
        client = self._connect()
        client.send(plan.Replace(name, [spec] if spec else [], os.getcwd()))
        self._replacing[client] = name

    def news(self) -> list[tuple[str, bool]]:
        news = []
        for client in list(self._replacing):
            if reply := client.receive(0):
                name = self._replacing.pop(client)
                news.append((reply.error or f"The new {name} is running.", bool(reply.error)))
                client.close()
        return news

    def close(self) -> None:
        for client in self._lister, *self._replacing:
            client.socket.linger = 0
            client.close()

    def _connect(self) -> Client:
        client = Client(plan.Reply)
        client.connect(self._address)
        return client


class LocalEditor(Editor):
    def __init__(self, run: RunFolder) -> None:
        super().__init__()
        self._control = ControlLink(run)

    def panels(self) -> list[Panel]:
        return [*super().panels(), Processes(self._control)]

    def close(self) -> None:
        self._control.close()
        super().close()


class OwnEditor(LocalEditor):
    """The one in the profile `editor`, whose run ends with it."""

    def __init__(self) -> None:
        super().__init__(RunFolder(folder_of(os.environ["TICKWORK_ADDRESS"])))

    def start(self, welcome: Welcome, host: Host) -> Subscription:
        self._opens_level = not welcome.late
        return super().start(welcome, host)

    def handle(self, message: Message) -> Sequence[Message]:
        replies, bench = super().handle(message), self.bench
        # The host takes no edit before the run has begun.
        if self._opens_level and isinstance(message, Frame):
            self._opens_level = False
            bench.attempt(editing.ReadStatus())
            if bench.can_edit and bench.status.levels:
                bench.attempt(editing.OpenLevel())
            elif bench.can_edit and bench.game.scene:
                bench.command("step")  # a Lua scene fills the world on its first tick
        return replies

    def leave(self) -> None:
        self.bench.command("stop")
