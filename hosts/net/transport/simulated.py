"""A bad network and its clock, from a seed. Time passes only in `advance`."""

import heapq
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count
from random import Random

from tickwork.hosts.net.links import Address
from tickwork.hosts.net.transport.limits import MILLISECOND, SECOND, header_bytes
from tickwork.hosts.net.transport.udp import NetworkError

# As a real socket's buffer does, one that nobody reads drops what more comes.
UNREAD_MAX = 8192


@dataclass(frozen=True, slots=True)
class Datagram:
    sent_ns: int
    source: Address
    to: Address
    data: bytes


def _untouched(datagram: Datagram) -> Iterable[tuple[bytes, float]]:
    return [(datagram.data, 0)]


class SimulatedNetwork:
    """The conditions are of each direction, and may be changed at any time.

    A datagram takes `delay_ms`, give or take `jitter_ms`. `loss`, `duplication` and `reordering`
    are chances; one that is reordered is up to `reorder_ms` later still. With `bytes_per_second`,
    each address has a line that fast, and what would wait over `queue_ms` for it is lost.
    """

    def __init__(
        self,
        seed: int = 0,
        delay_ms: float = 0,
        jitter_ms: float = 0,
        loss: float = 0,
        duplication: float = 0,
        reordering: float = 0,
        reorder_ms: float = 50,
        bytes_per_second: float | None = None,
        queue_ms: float = 200,
    ) -> None:
        self.delay_ms, self.jitter_ms, self.loss = delay_ms, jitter_ms, loss
        self.duplication, self.reordering, self.reorder_ms = duplication, reordering, reorder_ms
        self.bytes_per_second, self.queue_ms = bytes_per_second, queue_ms
        # Each is called with every datagram that is sent, whether or not it will arrive.
        self.taps: list[Callable[[Datagram], object]] = []
        # What goes in each datagram's place: any number of others, each so many ms later.
        self.meddle: Callable[[Datagram], Iterable[tuple[bytes, float]]] = _untouched
        self._random = Random(seed)
        self._now = 0
        self._order = count()
        self._ports = count(49152)
        self._flying: list[tuple[int, int, bytes, Address, Address]] = []
        self._unread: dict[Address, list[tuple[bytes, Address]]] = {}
        self._cuts: set[frozenset[Address]] = set()
        self._line_free_at: dict[Address, int] = {}

    def clock(self) -> int:
        return self._now

    def advance(self, ns: int) -> None:
        self._now += ns
        while self._flying and self._flying[0][0] <= self._now:
            _, _, data, source, to = heapq.heappop(self._flying)
            self.inject(data, source, to)

    def open(self, address: Address | None = None) -> "SimulatedSocket":
        host, port = address or ("", 0)
        address = host or "127.0.0.1", port or next(self._ports)
        if address in self._unread:
            raise NetworkError(f"Port {port} of {address[0]} is in use.")
        self._unread[address] = []
        return SimulatedSocket(self, address)

    def cut(self, address: Address, other: Address | None = None) -> None:
        """Nothing more passes between the two, or between the first and anyone."""
        self._cuts.add(frozenset((address, other or address)))

    def mend(self, address: Address) -> None:
        """Undo a cut between it and anyone."""
        self._cuts.discard(frozenset([address]))

    def record(self) -> list[Datagram]:
        """A list that grows by each datagram sent from now on."""
        datagrams: list[Datagram] = []
        self.taps.append(datagrams.append)
        return datagrams

    def inject(self, data: bytes, source: Address, to: Address) -> None:
        """It arrives now, whatever the conditions."""
        unread = self._unread.get(to)
        if unread is not None and len(unread) < UNREAD_MAX:
            unread.append((data, source))

    def _carry(self, data: bytes, source: Address, to: Address) -> None:
        datagram = Datagram(self._now, source, to, data)
        for tap in self.taps:
            tap(datagram)
        if not any(cut <= {source, to} for cut in self._cuts):
            for carried, later_ms in self.meddle(datagram):
                self._fly(carried, source, to, later_ms)

    def _fly(self, data: bytes, source: Address, to: Address, later_ms: float) -> None:
        random = self._random
        leaves_at = self._through_line(len(data) + header_bytes(to), to)
        if leaves_at is None or random.random() < self.loss:
            return
        for _ in range(1 + (random.random() < self.duplication)):
            delay_ms = self.delay_ms + later_ms + random.uniform(-self.jitter_ms, self.jitter_ms)
            if random.random() < self.reordering:
                delay_ms += random.uniform(0, self.reorder_ms)
            due = leaves_at + max(0, round(delay_ms * MILLISECOND))
            heapq.heappush(self._flying, (due, next(self._order), data, source, to))
        self.advance(0)

    def _through_line(self, size: int, to: Address) -> int | None:
        if self.bytes_per_second is None:
            return self._now
        starts_at = max(self._now, self._line_free_at.get(to, 0))
        if starts_at - self._now > self.queue_ms * MILLISECOND:
            return None
        self._line_free_at[to] = starts_at + round(size * SECOND / self.bytes_per_second)
        return self._line_free_at[to]


class SimulatedSocket:
    def __init__(self, network: SimulatedNetwork, address: Address) -> None:
        self.address = address
        self._network = network
        self._unread = network._unread[address]
        self._is_closed = False

    def send(self, data: bytes, to: Address) -> None:
        if not self._is_closed:
            self._network._carry(data, self.address, to)

    def receive(self) -> list[tuple[bytes, Address]]:
        datagrams = self._unread.copy()
        self._unread.clear()
        return datagrams

    def move(self) -> None:
        """To another port, as when a router forgets its mapping."""
        moved = self._network.open()
        del self._network._unread[self.address]
        self.address, self._unread = moved.address, moved._unread

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            del self._network._unread[self.address]
