"""Doing a trial's faults to a table, and undoing each when its time is up."""

from collections import Counter
from random import Random
from typing import cast

from tickwork.hosts.net.client.client import Client
from tickwork.hosts.net.links import Address
from tickwork.hosts.net.table import Table
from tickwork.hosts.net.transport.simulated import Datagram, SimulatedSocket
from tickwork.ops.soak.net.planning import SERVER, SEVERING
from tickwork.ops.soak.trial import Fault

_LOSS, _CORRUPTION = 0.5, 0.3
_DELAY_MS, _REORDER_MS = (150, 400), 120


def name_of(fault: Fault) -> str:
    return "kill_server" if (fault.kind, fault.target) == ("kill", SERVER) else fault.kind


class Mischief:
    def __init__(self, table: Table, seed: int) -> None:
        self._table, self._random = table, Random(f"mischief {seed}")
        table.network.meddle = self._meddle
        self.active: list[Fault] = []
        self.done: Counter[str] = Counter()
        self._killed: dict[str, Client] = {}
        # Spectators who have said goodbye, and have yet to be heard.
        self.leaving: list[Client] = []
        self._kinds: dict[Address, set[str]] = {}

    def begin(self, fault: Fault) -> None:
        """A fault whose target is away, or has that fault already, is passed over."""
        table, client = self._table, self._client(fault.target)
        has_it = any((each.kind, each.target) == (fault.kind, fault.target) for each in self.active)
        if fault.kind == "spectate":
            watching = sum(each.spectates for each in table.clients)
            if client or watching >= table.game.net.spectators:
                return
            table.join(fault.target, spectate=True)
        elif has_it or not (client or (fault.target == SERVER and table.is_serving)):
            return
        elif fault.kind == "kill":
            self._kill(client)
        elif fault.kind == "move" and client:
            cast(SimulatedSocket, client.network).move()
        self.active.append(fault)
        self.done[name_of(fault)] += 1

    def _kill(self, client: Client | None) -> None:
        if client:
            self._killed[client.name] = client
            self._table.kill(client)
        else:
            self._table.kill_server()

    def end(self, fault: Fault) -> None:
        self.active.remove(fault)
        if fault.kind == "kill" and fault.target == SERVER:
            self._table.restart_server()
        elif fault.kind == "kill":
            self._start_again(self._killed.pop(fault.target))
        elif fault.kind == "spectate" and (client := self._client(fault.target)):
            client.leave()
            self.leaving.append(client)

    def retry(self, client: Client) -> None:
        """As a player would, who was told that no server answers."""
        self._table.kill(client)
        self._start_again(client)

    def _start_again(self, client: Client) -> None:
        self._table.join(client.name, token=client.token, spectate=client.spectates)

    def apply(self) -> None:
        """Call before each step, since machines and their addresses come and go."""
        table = self._table
        for parted in [each for each in self.leaving if each.has_parted]:
            self.leaving.remove(parted)
            table.kill(parted)
        table.stalled, self._kinds = [], {}
        for fault in self.active:
            client = self._client(fault.target)
            if client or fault.target == SERVER:
                address = client.network.address if client else table.socket.address
                self._kinds.setdefault(address, set()).add(fault.kind)
                if fault.kind == "freeze":
                    table.stalled.append(client or table.server)

    def severs(self, name: str) -> bool:
        """Whether that client and the server cannot both hear each other now."""
        return any(f.kind in SEVERING and f.target in (name, SERVER) for f in self.active)

    def _client(self, name: str) -> Client | None:
        return next((each for each in self._table.clients if each.name == name), None)

    def _meddle(self, datagram: Datagram) -> list[tuple[bytes, float]]:
        senders = self._kinds.get(datagram.source, set())
        receivers = self._kinds.get(datagram.to, set())
        kinds, random = senders | receivers, self._random
        if "cut" in kinds or "cut_out" in senders or "cut_in" in receivers:
            return []
        if "loss" in kinds and random.random() < _LOSS:
            return []
        copies = random.randint(1, 3) if "duplicate" in kinds else 1
        return [self._spoiled(datagram.data, kinds) for _ in range(copies)]

    def _spoiled(self, data: bytes, kinds: set[str]) -> tuple[bytes, float]:
        random = self._random
        later_ms = random.uniform(*_DELAY_MS) if "delay" in kinds else 0
        if "reorder" in kinds:
            later_ms += random.uniform(0, _REORDER_MS)
        if "corrupt" in kinds and random.random() < _CORRUPTION:
            at, bit = random.randrange(len(data)), random.randrange(9)
            # The ninth choice cuts it short.
            data = data[:at] + (bytes([data[at] ^ 1 << bit]) + data[at + 1 :] if bit < 8 else b"")
        return data, later_ms
