"""The vitals of `tickwork serve`."""

import os
from statistics import median

from tickwork.hosts.monitoring.monitor import Monitor
from tickwork.hosts.monitoring.vitals import STOPPING, Rooms, Traffic, Vitals
from tickwork.hosts.monitoring.work import Work
from tickwork.hosts.net.links import Address, Network
from tickwork.hosts.net.server.server import Server


class RoomsWatch:
    """Also the server's network, whose datagrams it counts."""

    def __init__(self, monitor: Monitor, network: Network) -> None:
        self._monitor, self._network, self.address = monitor, network, network.address
        self._sent, self._received, self.work = Traffic(), Traffic(), Work()
        self._was_stopping = False

    def send(self, data: bytes, to: Address) -> None:
        self._network.send(data, to)
        self._sent.packets += 1
        self._sent.payload_bytes += len(data)

    def receive(self) -> list[tuple[bytes, Address]]:
        datagrams = self._network.receive()
        self._received.packets += len(datagrams)
        self._received.payload_bytes += sum(len(data) for data, _ in datagrams)
        return datagrams

    def close(self) -> None:
        self._network.close()

    def report(self, server: Server, is_stopping: bool) -> None:
        if not self._monitor.is_due and is_stopping == self._was_stopping:
            return
        self._was_stopping = is_stopping
        contests = [room.playing for room in server.rooms if room.playing]
        guests = [guest for room in server.rooms for guest in room.guests if guest.is_admitted]
        players = sum(guest.player is not None for guest in guests)
        rooms = Rooms(
            waiting=len(server.rooms) - len(contests),
            playing=len(contests),
            players=players,
            spectators=len(guests) - players,
            events=server.terms.events,
            sent=self._sent,
            received=self._received,
            round_trip_s=_spread([guest.link.stats.round_trip_ns / 1e9 for guest in guests]),
            loss=_spread([guest.link.stats.loss for guest in guests]),
        )
        vitals = Vitals(STOPPING * is_stopping, work=self.work, rooms=rooms)
        vitals.entities = sum(contest.world.count() for contest in contests)
        vitals.pids = {"server": os.getpid()}
        self._monitor.report(vitals)


def _spread(values: list[float]) -> tuple[float, float]:
    return (median(values), max(values)) if values else (0.0, 0.0)
