"""What a trace shows of a kernel or a server, as a table of the functions that are timed."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import thread_time_ns
from typing import Any

from tickwork.hosts.computing.computing import Computing
from tickwork.hosts.net.playing.online import Online
from tickwork.hosts.net.server.contest import Contest
from tickwork.hosts.recordings.chronicle import Chronicle
from tickwork.hosts.switchboard.hub import Hub
from tickwork.hosts.switchboard.lockstep import Lockstep
from tickwork.hosts.switchboard.peers import InlinePeer, Peer, Seat
from tickwork.hosts.switchboard.publisher import Publisher
from tickwork.hosts.ticking.director import Director
from tickwork.hosts.ticking.driver import TickDriver
from tickwork.hosts.ticking.inbox import Inbox
from tickwork.hosts.ticking.reloading import Reloader
from tickwork.hosts.ticking.runner import Runner
from tickwork.hosts.ticking.session import Session
from tickwork.hosts.ticking.simulation import Simulation
from tickwork.hosts.tracing.systems import probe_steps
from tickwork.hosts.tracing.tracer import Tracer, tracing
from tickwork.kernel.systems.extraction import Feed
from tickwork.messages import protocol, spans
from tickwork.messages.protocol import TICK_NS
from tickwork.messages.spans import Span, probe
from tickwork.messages.tracing import frame_identity, trace_service

# A look at compute's results that takes less than this was no wait.
_WAIT_NS_MIN = 100_000


@contextmanager
def tracing_ticks(path: str, name: str) -> Iterator[None]:
    probe_steps()
    _probe_ticks()
    _probe_services()
    spans.probe_collections()
    with tracing(path, name):
        yield


def _probe_ticks() -> None:
    probe(Runner, "_tick", "tick", "tick", _live_tick)
    probe(Contest, "_tick", "tick", "tick", _servers_tick)
    probe(Online, "_drive", "tick", "tick", _ClientsTicks().describe)
    probe(TickDriver, "advance", "", "", _ClockLosses().describe)
    probe(Director, "set_waiting", "", "", _rest)
    probe(Director, "set_paused", "", "", _rest)
    probe(Inbox, "take", "", "", _input)
    probe(Session, "autopilot_orders", "autopilot", "kernel")
    probe(Simulation, "rollback", "rollback", "kernel")
    probe(Simulation, "save", "save", "disk")
    probe(Chronicle, "ticked", "journal", "disk")
    probe(Chronicle, "checkpoint", "checkpoint", "disk")
    probe(Chronicle, "keyframe", "keyframe", "disk")
    probe(Reloader, "reload", "reload", "kernel")
    probe(Publisher, "_draw", "draw", "kernel")
    probe(Feed, "changes", "extract", "kernel")


def _probe_services() -> None:
    probe(Lockstep, "_ask", "", "wait", _request)
    probe(Lockstep, "_await", "", "wait", _restart)
    probe(Computing, "orders", "wait for compute", "wait", _is_a_wait)
    probe(Peer, "send", "", "kernel", _send)
    probe(Hub, "_welcome", "", "start", _welcome)


def _end_tick(span: Span, session: Session, due_ns: int | None) -> None:
    world = session.simulation.world
    has_failed = session.attempted is not None
    span.notes = {"tick": world.tick + has_failed, "thread_cpu_ms": thread_time_ns() / 1e6}
    if due_ns:
        span.notes["late_ms"] = max(span.began_ns - due_ns, 0) / 1e6
    # Not `world.count`, which may commit, and so could make a traced run differ.
    spans.count("entities", {"entities": sum(table.count for table in world.storage.live)})
    if not has_failed:
        last = world.journal.last
        spans.count("each tick:", {"orders": len(last.orders), "events": len(last.events)})
    if Tracer.current:
        Tracer.current.keep_up()


def _live_tick(span: Span, _: None, runner: Runner, due_ns: int | None = None) -> None:
    _end_tick(span, runner._session, due_ns)


def _servers_tick(span: Span, _: None, contest: Contest) -> None:
    next_ns = contest.due_ns
    _end_tick(span, contest.session, next_ns and next_ns - TICK_NS)
    assert span.notes
    span.notes["room"] = contest._room + 1


class _ClientsTicks:
    """A client ticks as it polls. One span has them all, with those that it made again."""

    _tick = 0

    def describe(self, span: Span, _: None, online: Online, client: Any) -> bool:
        before, self._tick = self._tick, online.session.simulation.world.tick
        if has_ticked := before != self._tick:
            _end_tick(span, online.session, None)
        return has_ticked


class _ClockLosses:
    _totals = (0, 0, 0)

    def describe(self, span: Span, due: list[int], driver: TickDriver, now_ns: int) -> bool:
        if len(due) > 1:
            spans.mark("catch up", "clock", {"ticks": len(due)})
        totals = driver.totals
        now = totals.discarded_ticks, totals.clamped_ns, totals.excluded_ns
        if due and now != self._totals:
            ticks, clamped, excluded = (
                new - old for new, old in zip(now, self._totals, strict=True)
            )
            self._totals = now
            notes = {"clamped_ms": clamped / 1e6, "excluded_ms": excluded / 1e6}
            spans.mark("time given up", "clock", {"discarded_ticks": ticks, **notes})
        return False


def _rest(span: Span, _: object, director: Director, is_still: bool) -> bool:
    if is_still or director.hidden:
        spans.mark("no tick is due", "rest")
    return False


def _input(span: Span, _: object, inbox: Inbox, until_ns: int | None) -> bool:
    stamps = [batch.at_ns for batch in inbox._taken if batch.at_ns]
    # In a match, orders are for some later tick.
    if stamps and inbox.seat is None:
        spans.mark("input", "input", {"tick": inbox._world.tick + 1}, min(stamps))
    return False


def _request(span: Span, _: object, lockstep: Lockstep, peer: Peer, *asked: Any) -> bool:
    span.name, span.notes = f"wait for {peer.name}", {"service": peer.name}
    return not isinstance(peer, InlinePeer) and type(asked[0]) is not protocol.Finish


def _restart(span: Span, _: object, lockstep: Lockstep, seat: Seat) -> None:
    span.name = f"wait for {seat.name} to start"


def _is_a_wait(span: Span, *_: object) -> bool:
    span.notes = {"service": "compute"}
    return span.ended_ns - span.began_ns > _WAIT_NS_MIN


def _send(span: Span, _: None, peer: Peer, message: protocol.Message, tick: object = None) -> bool:
    if is_frame := type(message) is protocol.Frame:
        span.name = f"frame for {peer.name}"
        spans.arrow_end("from", span, *frame_identity(peer.name, message))
    return is_frame


def _welcome(span: Span, _: None, hub: Hub, peer: Peer) -> None:
    span.name = f"welcome {peer.name}"
    if isinstance(peer, InlinePeer) and peer.ready and not peer.lost:
        trace_service(peer.service, peer.name)
