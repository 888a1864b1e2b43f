"""Whether each client stays in its room, keeps up, and comes back soon after a fault."""

from collections import defaultdict
from dataclasses import dataclass

from tickwork.hosts.net.client.client import Client
from tickwork.hosts.net.server.room import GATHERING_NS
from tickwork.hosts.net.table import Table
from tickwork.hosts.net.transport.limits import SECOND
from tickwork.messages.errors import TickworkError
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.ops.soak.net.mischief import Mischief, name_of
from tickwork.ops.soak.net.planning import SERVER, SEVERING, TIMEOUT_TICKS
from tickwork.ops.soak.trial import Fault
from tickwork.ops.soak.watching.failures import Broken

# Delay and loss to either side of a cut make its silence longer.
_MARGIN_TICKS = 2 * TICKS_PER_SECOND
# A match may hold its first tick for a player who is away.
STALL_TICKS = (GATHERING_NS // SECOND + 5) * TICKS_PER_SECOND


@dataclass
class _Record:
    # The first and last ticks of its latest run of severing faults, with short gaps closed.
    severed_from: int = 0
    severed_to: int = -TIMEOUT_TICKS
    # Until then, it has a reason to lose its link.
    excused_to: int = -1
    is_reconnecting: bool = False
    confirmed: int = -1
    advanced_at: int = 0


class Attendance:
    def __init__(self, table: Table, mischief: Mischief) -> None:
        self._table, self._mischief = table, mischief
        self._records: dict[str, _Record] = {}
        self._healing: list[tuple[Fault, int, int]] = []
        self.recoveries_ms: defaultdict[str, list[float]] = defaultdict(list)

    def note_ended(self, fault: Fault, now: int) -> None:
        if fault.kind in SEVERING:
            contest = self._table.server.rooms[0].playing
            self._healing.append((fault, now, contest.world.tick if contest else 0))

    def check(self, now: int) -> None:
        clients = [each for each in self._table.clients if each not in self._mischief.leaving]
        self._records = {
            each.name: self._records.get(each.name) or _Record(advanced_at=now) for each in clients
        }
        for client in clients:
            record = self._records[client.name]
            self._excuse(client.name, record, now)
            self._check_link(client, record, now)
            self._check_progress(client, record, now)
        self._time_recoveries(clients, now)

    def _excuse(self, name: str, record: _Record, now: int) -> None:
        if not self._mischief.severs(name):
            return
        if now - record.severed_to > _MARGIN_TICKS:
            record.severed_from = now
        record.severed_to = record.advanced_at = now
        is_long = now - record.severed_from >= TIMEOUT_TICKS - _MARGIN_TICKS
        if is_long or not self._table.is_serving:
            record.excused_to = now + TIMEOUT_TICKS + _MARGIN_TICKS

    def _check_link(self, client: Client, record: _Record, now: int) -> None:
        is_excused, was_reconnecting = now <= record.excused_to, record.is_reconnecting
        record.is_reconnecting = client.status == "reconnecting"
        if client.ended and is_excused and not client.lobby:
            self._mischief.retry(client)
        elif client.ended:
            raise TickworkError(f"{client.name} is out: {client.ended}")
        elif record.is_reconnecting and not (was_reconnecting or is_excused):
            message = f"{client.name} lost its link to a fault too short for that: {client.lost}"
            raise Broken("error", message, "a lost link")

    def _check_progress(self, client: Client, record: _Record, now: int) -> None:
        confirmed = client.follower.confirmed_tick if client.follower else -1
        # In a lobby, it is the others that it waits for.
        is_waiting = client.status in ("lobby", "over") and not self._table.server.rooms[0].playing
        if confirmed != record.confirmed or (is_waiting and self._mischief.active):
            record.confirmed, record.advanced_at = confirmed, now
        elif now - record.advanced_at > STALL_TICKS:
            seconds = STALL_TICKS // TICKS_PER_SECOND
            message = f"{client.name} has heard of no tick for {seconds} s, and is {client.status}"
            raise Broken("stall", message, f"a client that is {client.status}")

    def _time_recoveries(self, clients: list[Client], now: int) -> None:
        """Until each who was affected hears of a later tick. One that is overtaken is not timed."""
        healing, self._healing = self._healing, []
        for fault, ended_at, tick in healing:
            affected = [each for each in clients if fault.target in (each.name, SERVER)]
            is_overtaken = any(self._mischief.severs(each.name) for each in affected)
            if is_overtaken or not (affected and self._table.server.rooms[0].playing):
                continue
            if all(self._is_past(each, tick) for each in affected):
                elapsed_ms = (now - ended_at) * 1000 / TICKS_PER_SECOND
                self.recoveries_ms[name_of(fault)].append(round(elapsed_ms, 1))
            else:
                self._healing.append((fault, ended_at, tick))

    def _is_past(self, client: Client, tick: int) -> bool:
        return self._table.is_playing(client) and self._records[client.name].confirmed > tick
