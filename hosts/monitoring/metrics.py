"""A server's vitals, as Prometheus metrics. No label's value comes from a player."""

import os
from collections.abc import Iterator, Mapping
from itertools import accumulate

from prometheus_client import Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily as Counter
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.core import HistogramMetricFamily as Histogram

from tickwork.hosts.monitoring.vitals import Rooms, Vitals
from tickwork.hosts.monitoring.work import TICK_BOUNDS_S, Work

_OF_EVENTS = {
    "match_start": ("matches_started", "Matches that have begun."),
    "match_end": ("matches_ended", "Matches that have ended, in any way."),
    "fault": ("faults", "Exceptions in a room."),
    "desync": ("desyncs", "Times that a client was out of step with the server."),
    "refusal": ("refusals", "Clients that were turned away."),
}


def _one(kind: type[Counter | Gauge], name: str, meaning: str, value: float) -> Metric:
    return kind(f"tickwork_{name}", meaning, value)


def _each(
    kind: type[Counter | Gauge], name: str, meaning: str, label: str, values: Mapping[str, float]
) -> Metric:
    metric = kind(f"tickwork_{name}", meaning, labels=[label])
    for key, value in values.items():
        metric.add_metric([key], value)
    return metric


def metrics_of(vitals: Vitals, is_healthy: bool) -> Iterator[Metric]:
    yield _one(Gauge, "healthy", "1 while /health answers 200.", is_healthy)
    yield _one(Gauge, "entities", "Live entities.", vitals.entities)
    yield from _of_work(vitals.work)
    yield from _of_processes({**vitals.pids, "metrics": os.getpid()})
    if vitals.rooms:
        yield from _of_rooms(vitals.rooms)
    elif vitals.tick is not None:
        yield from _of_run(vitals, vitals.tick)


def _of_work(work: Work) -> Iterator[Metric]:
    yield _one(Counter, "ticks", "Ticks taken, less those made again.", sum(work.ticks))
    buckets = zip([*map(str, TICK_BOUNDS_S), "+Inf"], accumulate(work.ticks), strict=True)
    meaning = "Time to step a tick, with its lockstep services."
    yield Histogram("tickwork_tick_duration_seconds", meaning, [*buckets], work.spent_s)
    meaning = "Ticks that fell due and were given up."
    yield _one(Counter, "discarded_ticks", meaning, work.clock.discarded_ticks)
    yield _one(Counter, "checkpoints", "Checkpoints written.", work.checkpoints)


def _of_run(vitals: Vitals, tick: int) -> Iterator[Metric]:
    yield _one(Gauge, "world_tick", "The world's tick, which a load may take back.", tick)
    yield _one(Gauge, "paused", "1 while the world is paused.", vitals.is_paused)
    yield _one(Gauge, "held", "1 while a fault or a service holds the world.", vitals.is_held)
    meaning = "Time lost in stalls longer than the clock's clamp."
    yield _one(Counter, "clamped_seconds", meaning, vitals.work.clock.clamped_ns / 1e9)
    up = {name: each.is_up for name, each in vitals.services.items()}
    yield _each(Gauge, "service_up", "1 while it serves.", "service", up)
    restarts = {name: each.restarts for name, each in vitals.services.items()}
    yield _each(Counter, "service_restarts", "Times started again.", "service", restarts)


def _of_processes(pids: Mapping[str, int]) -> Iterator[Metric]:
    read = {name: _usage(pid) for name, pid in pids.items()}
    for kind, name, meaning in (
        (Counter, "process_cpu_seconds", "CPU time, user and system, since it last started."),
        (Gauge, "process_resident_memory_bytes", "Resident memory."),
    ):
        values = {process: usage[name] for process, usage in read.items() if name in usage}
        yield _each(kind, name, meaning, "process", values)


def _usage(pid: int) -> dict[str, float]:
    """Empty if it has gone, or there is no /proc."""
    collector = ProcessCollector(pid=lambda: pid, registry=None)
    return {metric.name: metric.samples[0].value for metric in collector.collect()}


def _of_rooms(rooms: Rooms) -> Iterator[Metric]:
    phases = {"waiting": rooms.waiting, "playing": rooms.playing}
    yield _each(Gauge, "rooms", "Rooms, with and without a match.", "phase", phases)
    yield _one(Gauge, "players", "Connected clients with a seat.", rooms.players)
    yield _one(Gauge, "spectators", "Connected clients with no seat.", rooms.spectators)
    for event, (name, meaning) in _OF_EVENTS.items():
        yield _one(Counter, name, meaning, rooms.events.get(event, 0))
    ways = {"sent": rooms.sent, "received": rooms.received}
    packets = {way: each.packets for way, each in ways.items()}
    yield _each(Counter, "network_packets", "UDP datagrams.", "direction", packets)
    sizes = {way: each.payload_bytes for way, each in ways.items()}
    yield _each(Counter, "network_bytes", "UDP payload.", "direction", sizes)
    for name, meaning, (median, worst) in (
        ("round_trip_seconds", "A link's round trip.", rooms.round_trip_s),
        ("packet_loss_ratio", "The share of a client's recent packets that was lost.", rooms.loss),
    ):
        yield _each(Gauge, name, meaning, "link", {"median": median, "worst": worst})
