"""`tick`: all that the host does for a tick with no systems, with one lockstep service."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import zmq

import tickwork as tw
from tickwork.hosts.supervision.plan import Settings
from tickwork.hosts.supervision.runs import new_run
from tickwork.hosts.supervision.starting import python_module
from tickwork.hosts.ticking.embedded import embedded
from tickwork.launch.profile import Placement, Profile, ServiceSpec
from tickwork.ops.bench import idle
from tickwork.ops.bench.measure import Row, race, row


@contextmanager
def _host(placement: Placement) -> Iterator[Callable[[], None]]:
    spec = ServiceSpec(kind="lockstep", placement=placement, handler=f"{idle.__name__}:Idle")
    with embedded(Settings(paced=False), Profile(services={"idle": spec}), tw.Game("bench")) as run:
        yield run.live.tick


@contextmanager
def _bare_round_trip() -> Iterator[Callable[[], None]]:
    with (
        new_run(None, "echo") as folder,
        zmq.Context() as context,
        context.socket(zmq.REQ) as socket,
    ):
        socket.bind(folder.kernel_address)

        def trip() -> None:
            socket.send(b"tick")
            socket.recv()

        with subprocess.Popen(python_module(idle.__name__, folder.kernel_address)) as echo:
            try:
                trip()
                yield trip
            finally:
                echo.kill()


def tick() -> Iterator[Row]:
    with _host("inline") as inline, _host("process") as apart, _bare_round_trip() as trip:
        apart_ms, bare_ms, inline_ms = race(apart, trip, inline)
    yield row("tick", apart_ms, "pyzmq", bare_ms, speedup=0.5)
    yield row("tick-inline", inline_ms, "pyzmq", bare_ms, limit_ms=0.03)
