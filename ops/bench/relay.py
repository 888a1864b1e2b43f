"""A UDP relay that delays and loses datagrams, and counts what each host sends and is sent.

`python -m tickwork.ops.bench.relay HOST SERVER_HOST PORT DELAY_MS LOSS SEED` runs until its
standard input ends. It then prints, as JSON, each client's bytes up and down in each second.
"""

import json
import select
import sys
from collections import Counter, defaultdict
from time import monotonic_ns

from tickwork.hosts.net.links import Address, Network
from tickwork.hosts.net.transport import SimulatedNetwork, UdpNetwork
from tickwork.hosts.net.transport.limits import SECOND, header_bytes

WAKE_EVERY_S = 0.002


class Relay:
    """Each datagram crosses a simulated network that keeps real time."""

    def __init__(self, address: Address, server: Address, between: SimulatedNetwork) -> None:
        self._front = UdpNetwork(address)
        self._server, self._between = server, between
        self._far_end = between.open(server)
        # For each client: its end of the simulated network, and the socket that speaks for it.
        self._clients: dict[Address, tuple[Network, UdpNetwork]] = {}
        # By host, then by way, then by second of the monotonic clock. Lost datagrams count.
        self.traffic: dict[str, dict[str, Counter[int]]] = defaultdict(lambda: defaultdict(Counter))

    def sockets(self) -> list[UdpNetwork]:
        return [self._front, *(back for _, back in self._clients.values())]

    def carry(self) -> None:
        self._between.advance(monotonic_ns() - self._between.clock())
        for data, client in self._front.receive():
            if client not in self._clients:
                self._clients[client] = self._between.open(client), UdpNetwork(("0.0.0.0", 0))
            self._count(client, "up", data)
            self._clients[client][0].send(data, self._server)
        for data, client in self._far_end.receive():
            self._clients[client][1].send(data, self._server)
        for client, (near_end, back) in self._clients.items():
            for data, _ in back.receive():
                self._count(client, "down", data)
                self._far_end.send(data, client)
            for data, _ in near_end.receive():
                self._front.send(data, client)

    def _count(self, client: Address, way: str, data: bytes) -> None:
        second = self._between.clock() // SECOND
        self.traffic[client[0]][way][second] += len(data) + header_bytes(client)


def main(host: str, server_host: str, port: str, delay_ms: str, loss: str, seed: str) -> None:
    between = SimulatedNetwork(int(seed), float(delay_ms), loss=float(loss))
    relay = Relay((host, int(port)), (server_host, int(port)), between)
    while sys.stdin not in select.select([sys.stdin, *relay.sockets()], [], [], WAKE_EVERY_S)[0]:
        relay.carry()
    print(json.dumps(relay.traffic))


if __name__ == "__main__":
    main(*sys.argv[1:])
