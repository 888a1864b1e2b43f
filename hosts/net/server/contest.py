"""One match on the server: its world, its clock, its members and its recording."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from tickwork.hosts.authoring.faults import games_code
from tickwork.hosts.debugging.repeats import repeating
from tickwork.hosts.net import declaring
from tickwork.hosts.net.messages import EPOCHS, MODE, PACE, Begin, ModeLine, Pace, Result, head, say
from tickwork.hosts.net.modes import Downlink, Match, Member
from tickwork.hosts.net.server.arbiter import Queue
from tickwork.hosts.net.server.guest import Guest
from tickwork.hosts.net.server.options import SECOND_NS, Terms
from tickwork.hosts.playtest.unsupervised import open_session
from tickwork.hosts.recordings.chronicle import Note
from tickwork.hosts.recordings.reader import Recording
from tickwork.hosts.recordings.records import Fault
from tickwork.hosts.recordings.state_folder import StateFolder
from tickwork.hosts.saves.fitting import world_from
from tickwork.hosts.ticking.inbox import HOST
from tickwork.hosts.ticking.session import Session
from tickwork.hosts.tracing.last_ticks import keep, last_ticks_of
from tickwork.kernel.snapshot import SIMULATION_VERSION
from tickwork.kernel.systems.net import api as net
from tickwork.kernel.world import World
from tickwork.messages.errors import ContentError, TickworkError
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.orders import Order, ReleaseControls

PACE_TICKS = 6
# From when the players are there to the first tick, so that each has set its clock by then.
_COUNTDOWN_NS = SECOND_NS // 2
# A match that falls further behind gives the time up, rather than rush through it.
_BEHIND_TICKS_MAX = 15
# After this long the other rooms have their turn.
_SLICE_NS = 4 * 10**6


class Contest:
    def __init__(self, terms: Terms, room: int, number: int, folder: Path | None) -> None:
        self._terms, self._room, self.number = terms, room, number
        self.recording = terms.recording_of(room, number)
        self._state = StateFolder(folder, durable=True) if folder else None
        self.queues: dict[Guest, Queue] = {}
        self.result: Result | None = None
        # Where its last ticks are written down, if it failed.
        self.last_ticks: Path | None = None
        # The tick that the game's code is running, if it is.
        self.stepping: int | None = None
        self._is_open = False
        self._news: list[Order] = []
        # When tick 0 was, or would have been. None until the players are there.
        self._origin_ns: int | None = None
        self._first_tick = 0

    @property
    def world(self) -> World:
        return self.session.simulation.world

    @property
    def tick(self) -> int | None:
        """None if it never got a world."""
        return self.world.tick if self._is_open else None

    def begin(self, names: Mapping[int, str]) -> None:
        terms = self._terms
        with games_code():
            world = declaring.match_world(terms.game, terms.seed_of(self._room, self.number), names)
        self._open(world, None)
        self._open_downlink()

    def resume(self) -> bool:
        """From the state folder, if that has a checkpoint."""
        journal = self._state.latest() if self._state else None
        if not journal:
            return False
        self._check_same(journal)
        stretch = journal.stretches[0]
        world = world_from(journal.keyframe(stretch, 0), self._terms.game, journal.path)
        self._open(world, Note.of(journal))
        with repeating():
            for position in range(stretch.end):
                self.session.advance(journal.tick(stretch, position).orders)
        self._open_downlink()
        for player in net.players(self.world):
            self._tell_world(ReleaseControls(player))
        return True

    def _check_same(self, journal: Recording) -> None:
        ours, kept = self._terms.fingerprint.hashes, journal.stretches[0].segment.files
        changed = [path for path in kept if not kept[path].startswith(ours.get(path, ""))]
        if changed or journal.simulation != SIMULATION_VERSION:
            what = f"another {changed[0]}" if changed else "another release of Tickwork"
            raise ContentError(
                f"{self._terms.options.state}: its match was begun with {what}. Put that back, "
                "or name another folder."
            )

    def _open(self, world: World, note: Note | None) -> None:
        self.session: Session = open_session(self._terms.game, world, self._state)
        self.session.simulation.recovers = self._is_open = True
        self.session.tell = self._tell
        self.session.chronicle.work = self._terms.options.work
        if self.recording:
            self.session.chronicle.record(self.recording, False, note)

    def _tell(self, text: str) -> None:
        self._terms.tell(self._room, text)

    def _note_desync(self, member: Member, tick: int) -> None:
        fields: dict[str, Any] = {"tick": tick, "name": member.name, "seat": member.player}
        self._terms.note(self._room, "a client is out of step", "desync", "warning", **fields)

    def _open_downlink(self) -> None:
        self.session.chronicle.checkpoint()
        self._first_tick = self.world.tick
        self.downlink = _downlink(self.session, self._match(None), self._note_desync)

    def _match(self, player: int | None) -> Match:
        terms = self._terms
        timing = TICKS_PER_SECOND, terms.net.delay_ticks, terms.net.window_ticks
        return Match(terms.mode, self.number, terms.incarnation, terms.seats, player, *timing)

    def admit(self, guest: Guest) -> None:
        guest.epoch, guest.has_settled = (guest.epoch + 1) % EPOCHS, False
        say(guest.link, Begin(guest.epoch, self._match(guest.player), self.world.tick))
        member = Member(ModeLine(guest.link, guest.epoch), guest.player, guest.name)
        self.queues[guest] = Queue(member, self._terms.allowed)
        self.downlink.admit(member)
        if guest.player is not None and not self._is_present(guest.player):
            self._tell_world(declaring.joined(guest.player, guest.name))

    def _is_present(self, player: int) -> bool:
        is_leaving = any(getattr(order, "player", None) == player for order in self._news)
        return player in net.players(self.world) and not is_leaving

    def dismiss(self, guest: Guest) -> None:
        if queue := self.queues.pop(guest, None):
            self.downlink.dismiss(queue.member)
            if (player := queue.member.player) is not None:
                self._tell_world(ReleaseControls(player), declaring.left(player))

    def _tell_world(self, *orders: Order) -> None:
        if not self.result:
            for order in orders:
                order.by = HOST
            self._news += orders

    def hear(self, guest: Guest, kind: int, data: bytes, now_ns: int) -> None:
        if not (queue := self.queues.get(guest)):
            return
        if kind == MODE:
            self.downlink.hear(queue.member, data)
            return
        queue.hear(data, self.world.tick, now_ns)
        if self.world.tick == self._first_tick:
            self._pace(guest, now_ns)

    @property
    def is_running(self) -> bool:
        return self._origin_ns is not None

    def has_heard_from(self, guest: Guest | None) -> bool:
        return guest in self.queues and self.queues[guest].echo is not None

    def start_clock(self, now_ns: int) -> None:
        self._set_clock(self.world.tick, now_ns + _COUNTDOWN_NS)
        seated = {queue.member.player for queue in self.queues.values()}
        self._tell_world(*(declaring.left(n) for n in net.players(self.world) if n not in seated))

    def _set_clock(self, tick: int, at_ns: int) -> None:
        self._origin_ns = at_ns - tick * SECOND_NS // TICKS_PER_SECOND

    def _place(self, at_ns: int) -> float:
        assert self._origin_ns is not None
        return (at_ns - self._origin_ns) * TICKS_PER_SECOND / SECOND_NS

    @property
    def due_ns(self) -> int | None:
        if self._origin_ns is None or self.result:
            return None
        return self._origin_ns + (self.world.tick + 1) * SECOND_NS // TICKS_PER_SECOND

    def why_over(self) -> str:
        if net.result(self.world):
            return "The game has finished."
        limit = self._terms.options.ticks
        return "Its time is up." if limit is not None and self.world.tick >= limit else ""

    def run(self, now_ns: int) -> None:
        """Take the ticks that are due."""
        if self.is_running and self._place(now_ns) > self.world.tick + _BEHIND_TICKS_MAX:
            if work := self._terms.options.work:
                work.clock.discarded_ticks += int(self._place(now_ns)) - self.world.tick - 1
            self._set_clock(self.world.tick + 1, now_ns)
        clock = self._terms.clock
        began_ns = clock()
        while (due_ns := self.due_ns) is not None and due_ns <= now_ns and not self.why_over():
            self._tick()
            if not self.world.tick % PACE_TICKS:
                for guest in self.queues:
                    self._pace(guest, now_ns)
            if clock() - began_ns > _SLICE_NS:
                break

    def _tick(self) -> None:
        tick, orders, self._news = self.world.tick + 1, self._news, []
        for queue in sorted(self.queues.values(), key=lambda queue: queue.member.player or 0):
            orders += queue.take(tick, self.downlink.inward)
        self.stepping = tick
        try:
            entry = self.session.advance(orders)
        finally:
            self.stepping = None
        self.downlink.ticked(entry, orders)

    def _pace(self, guest: Guest, now_ns: int) -> None:
        queue = self.queues[guest]
        if queue.echo and self.is_running:
            stamp_ms, came_ns = queue.echo
            pace = Pace(self._place(now_ns), stamp_ms, self._place(came_ns), queue.received_batch)
            guest.link.send(head(PACE, guest.epoch) + pace.pack())
            queue.echo = None

    def finish(self, reason: str) -> Result:
        outcome = net.result(self.world) or net.Result()
        tick, state_hash = self.world.tick, self.session.simulation.hash()
        self.session.chronicle.close()
        self.downlink.finish()
        return self._end(
            Result(self.number, tick, state_hash, reason, False, outcome.winners, outcome.text)
        )

    def fail(self, reason: str, cause: str) -> Result:
        """The world may be in any state, so whatever else goes wrong is passed over."""
        tick, state_hash = 0, ""
        if self._is_open:
            tick, attempted = self.world.tick, self.session.attempted
            with suppress(Exception):
                if dump := keep(last_ticks_of(self.session), cause):
                    self.last_ticks = dump
                    self._tell(f"the last ticks are in {dump}")
            with suppress(TickworkError):
                state_hash = self.session.simulation.hash()
            with suppress(Exception):
                fault = Fault([*(attempted or ())], cause, between_ticks=attempted is None)
                self.session.chronicle.close(fault)
        return self._end(Result(self.number, tick, state_hash, reason, is_fault=True))

    def _end(self, result: Result) -> Result:
        self.result = result
        self.release()
        for guest in self.queues:
            say(guest.link, result)
        return result

    @property
    def recording_failure(self) -> str:
        return self.session.chronicle.failure if self._is_open else ""

    def suspend(self) -> None:
        """Leave the match for the next server to resume."""
        try:
            self.session.chronicle.close()
        finally:
            self.release()

    def release(self) -> None:
        """Let go of its files as they are, as a crash would."""
        if self._is_open and (recorder := self.session.chronicle.recorder):
            recorder.abandon()
        if self._state:
            self._state.close()
            self._state = None


def _downlink(session: Session, match: Match, on_desync: Callable[[Member, int], None]) -> Downlink:
    if match.mode == "rollback":
        from tickwork.hosts.net.rollback.downlink import RollbackDownlink

        downlink = RollbackDownlink(session, match)
        downlink.on_desync = on_desync
        return downlink
    from tickwork.hosts.net.authority.downlink import AuthorityDownlink

    return AuthorityDownlink(session, match)
