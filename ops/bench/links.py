"""What links cost a server of 64 clients, beside bare sockets that carry the same messages.

Only the server's CPU time is counted.
"""

import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from time import process_time

from tickwork.hosts.net.links import Link
from tickwork.hosts.net.transport import Identity, Listener, UdpNetwork, dial
from tickwork.ops.bench.measure import Row, row

CLIENTS, RATE, TICKS_PER_VIEW, SECONDS = 64, 60, 3, 10
ORDERS, VIEW = bytes(12), bytes(800)
LOOPBACK = ("127.0.0.1", 0)


def _server_ms(clients: Callable[[], None], server: Callable[[bool], int]) -> float:
    """For each second of play. The server says how many messages it heard."""
    spent, heard = 0.0, 0
    for tick in range(RATE * SECONDS):
        clients()
        started = process_time()
        heard += server(tick % TICKS_PER_VIEW == 0)
        spent += process_time() - started
    assert heard > 0.99 * CLIENTS * RATE * SECONDS
    return spent * 1000 / SECONDS


def _linked(stack: ExitStack) -> float:
    now = 0
    served, *own = (stack.enter_context(closing(UdpNetwork(LOOPBACK))) for _ in range(CLIENTS + 1))
    listener = Listener(served, lambda: now, Identity())
    dialled = [dial(network, lambda: now, listener.invite(0, served.address)) for network in own]
    links: list[Link] = []

    def clients() -> None:
        nonlocal now
        now += 10**9 // RATE
        for client in dialled:
            client.poll()
            client.receive()
            client.send(ORDERS)
            client.flush()

    def server(has_views: bool) -> int:
        links.extend(link for _, link in listener.poll())
        heard = 0
        for link in links:
            heard += len(link.receive())
            if has_views:
                link.send(VIEW)
        listener.flush()
        return heard

    return _server_ms(clients, server)


def _bare(stack: ExitStack) -> float:
    served, *own = (
        stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(CLIENTS + 1)
    )
    for each in (served, *own):
        each.bind(LOOPBACK)
        each.setblocking(False)
    addresses = [each.getsockname() for each in own]

    def clients() -> None:
        for each in own:
            with suppress(BlockingIOError):
                each.recv(2048)
            each.sendto(ORDERS, served.getsockname())

    def server(has_views: bool) -> int:
        heard = 0
        with suppress(BlockingIOError):
            while served.recvfrom(2048):
                heard += 1
        for address in addresses if has_views else ():
            served.sendto(VIEW, address)
        return heard

    return _server_ms(clients, server)


def links() -> Iterator[Row]:
    with ExitStack() as sockets:
        ours_ms = _linked(sockets)
    with ExitStack() as sockets:
        bare_ms = _bare(sockets)
    yield row("links", ours_ms, "sockets", bare_ms)
