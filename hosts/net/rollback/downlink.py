"""The server's half: each tick's orders for everyone, and a world for whoever needs one."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from tickwork.hosts.net.modes import Match, Member
from tickwork.hosts.net.rollback import wire
from tickwork.hosts.net.rollback.coding import Coder
from tickwork.hosts.ticking.session import Session
from tickwork.kernel.journal import Entry
from tickwork.messages.errors import ProtocolError
from tickwork.messages.lobby import plain_line
from tickwork.messages.orders import Order

# A packet's headers cost more than its orders, so each carries a few ticks.
PACKETS_PER_SECOND = 30
# A tick is in every packet until it is acknowledged, while those stay this small, and in no fewer
# than so many packets.
_ROOMY_BYTES, _COPIES_MIN = 64, 3
# What has gone unacknowledged for so many bytes or ticks is posted.
_PACKET_BYTES_MAX, _BACKLOG_TICKS_MAX = 1000, 120
# How long a snapshot serves newcomers, and how far back the world of a desync can be found.
_SNAPSHOT_TICKS, _EVIDENCE_TICKS = 60, 240


@dataclass
class _Listener:
    # It is sure to get the ticks up to this one.
    assured: int
    # Whether it has asked for all that it lacks since the last packet.
    has_gap: bool = False
    desyncs: int = 0
    reports: int = 0


class RollbackDownlink:
    def __init__(self, session: Session, match: Match) -> None:
        self._session, self._simulation = session, session.simulation
        self._simulation.snapshot_every(wire.CHECK_TICKS, _EVIDENCE_TICKS)
        self._packet_ticks = max(match.rate // PACKETS_PER_SECOND, 1)
        self.on_desync: Callable[[Member, int], None] = lambda member, tick: None
        self._listeners: dict[Member, _Listener] = {}
        self._tick = self._simulation.world.tick
        self._blocks: deque[bytes] = deque(maxlen=_BACKLOG_TICKS_MAX + self._packet_ticks)
        self._coder = Coder(self._simulation.game)
        self._snapshot: tuple[int, bytes] | None = None
        self._is_over = False

    def admit(self, member: Member) -> None:
        self._listeners[member] = _Listener(self._tick)
        self._post_start(member)

    def dismiss(self, member: Member) -> None:
        self._listeners.pop(member, None)

    def inward(self, member: Member, order: Order) -> Order | None:
        return order

    def ticked(self, entry: Entry, from_sources: Sequence[Order]) -> None:
        # Whoever starts from the snapshot has seen none of the orders before it.
        if afresh := self._snapshot is not None and self._snapshot[0] == self._tick:
            self._coder = Coder(self._simulation.game)
        self._tick = entry.tick
        check = b"" if entry.tick % wire.CHECK_TICKS else wire.check_of(self._simulation.hash())
        self._blocks.append(wire.block_of(self._coder.pack(from_sources), check, afresh))
        if not entry.tick % self._packet_ticks:
            for member, listener in self._listeners.items():
                self._send_ticks(member, listener)

    def finish(self) -> None:
        self._is_over = True
        for member, listener in self._listeners.items():
            self._post_end(member, listener)

    def hear(self, member: Member, data: bytes) -> None:
        message, listener = wire.from_client(data), self._listeners.get(member)
        if listener is None:
            return
        if isinstance(message, wire.Missing):
            listener.assured = min(max(listener.assured, message.after), self._tick)
            listener.has_gap = True
        elif isinstance(message, wire.Differed):
            listener.desyncs += 1
            if listener.desyncs > wire.RECOVERIES_MAX + 1 or message.tick > self._tick:
                raise ProtocolError("it told of a desync that it cannot have had")
            self.on_desync(member, message.tick)
            self._answer(member, message)
        elif listener.reports < listener.desyncs:
            listener.reports += 1
            self._log(member, f"reports: {plain_line(message.text, wire.TEXT_LENGTH_MAX)}")

    def _send_ticks(self, member: Member, listener: _Listener) -> None:
        listener.assured = min(max(listener.assured, member.acknowledged), self._tick)
        blocks = self._since(listener.assured)
        size = sum(map(len, blocks))
        if size > _PACKET_BYTES_MAX or len(blocks) >= _BACKLOG_TICKS_MAX:
            listener.assured = self._tick
            member.line.post(wire.encode(self._ticks(member, blocks)))
        elif blocks:
            first, spare = 0, len(blocks) - _COPIES_MIN * self._packet_ticks
            while size > _ROOMY_BYTES and first < spare and not listener.has_gap:
                first, size = first + 1, size - len(blocks[first])
            member.line.send(wire.encode(self._ticks(member, blocks[first:])))
        listener.has_gap = False

    def _since(self, tick: int) -> list[bytes]:
        return list(islice(reversed(self._blocks), self._tick - tick))[::-1]

    def _ticks(self, member: Member, blocks: list[bytes]) -> wire.Ticks:
        return wire.Ticks(self._tick, member.taken_batch, b"".join(blocks))

    def _post_start(self, member: Member) -> None:
        if self._snapshot is None or self._snapshot[0] < self._tick - _SNAPSHOT_TICKS:
            self._snapshot = self._tick, self._simulation.save().encode()
        (tick, save), listener = self._snapshot, self._listeners[member]
        listener.assured = self._tick
        member.line.post(wire.encode(wire.Start(save, self._ticks(member, self._since(tick)))))
        if self._is_over:
            self._post_end(member, listener)

    def _post_end(self, member: Member, listener: _Listener) -> None:
        ticks = self._ticks(member, self._since(listener.assured))
        member.line.post(wire.encode(wire.End(ticks, wire.check_of(self._simulation.hash()))))

    def _answer(self, member: Member, differed: wire.Differed) -> None:
        first = differed.tick - len(differed.checks) + 1
        if first < self._simulation.oldest_tick:
            self._log(member, f"is out of step by tick {differed.tick}, which is too long ago")
            self._post_start(member)
            return
        for tick, check in enumerate(differed.checks, first):
            save = self._simulation.save_of(tick)
            if wire.check_of(save.head.hash) != check:
                break
        self._log(member, f"is out of step from tick {save.head.tick}")
        member.line.post(wire.encode(wire.Evidence(save.encode())))

    def _log(self, member: Member, text: str) -> None:
        who = "a spectator" if member.player is None else f"player {member.player}"
        self._session.tell(f"Desync: {who} {f'({member.name}) ' * bool(member.name)}{text}")
