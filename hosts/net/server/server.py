"""Many rooms behind one socket."""

from pathlib import Path
from typing import NamedTuple

from tickwork.hosts.authoring.faults import games_code
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.net.links import Clock, Network
from tickwork.hosts.net.messages import Result
from tickwork.hosts.net.server.guest import Guest
from tickwork.hosts.net.server.keeping import Keeping
from tickwork.hosts.net.server.options import SECOND_NS, Options, Terms
from tickwork.hosts.net.server.room import Room
from tickwork.hosts.net.transport import Identity, Listener

# With no tick due, links and lobbies still need tending.
_BUSY_NS, _IDLE_NS = SECOND_NS // 50, SECOND_NS
# At the end, for clients to fetch the last tick, and then to hear the farewell.
_SETTLING_NS, _PARTING_NS = 10 * SECOND_NS, 2 * SECOND_NS
_USUAL = Options()


class Played(NamedTuple):
    room: int
    result: Result
    recording: Path | None
    # Why the recording stopped early, if it did.
    failure: str
    last_ticks: Path | None = None


class Server:
    def __init__(
        self, game: Game, network: Network, clock: Clock, options: Options = _USUAL
    ) -> None:
        self.terms, self._clock = Terms(game, options, clock), clock
        with games_code():
            game.world()  # loads its compiled code now, when no room has to wait for that
        self.rooms: list[Room] = []
        # Each match that has ended. The caller may empty it.
        self.played: list[Played] = []
        self._keeping: Keeping | None = None
        identity, count = Identity.generate(), options.rooms
        if options.state:
            self._keeping = Keeping(options.state, game.name, count, network.address[1])
            kept = self._keeping.server
            identity, count = Identity(kept.secret), kept.rooms
            self.terms.incarnation = kept.incarnation
        try:
            self._open_rooms(count)
            self._listener = Listener(network, clock, identity)
            address = options.advertised or network.address
            self.invitations = [self._listener.invite(room, address) for room in range(count)]
        except BaseException:
            self.release()
            raise
        self._polled_ns = clock()
        self._settled_by_ns: int | None = None
        self._parted_by_ns: int | None = None
        # What clients are told at the end, and whether they should give up then.
        self._farewell = "The server has played its last match.", True

    def _open_rooms(self, count: int) -> None:
        for index in range(count):
            self.rooms.append(room := Room(self.terms, index, self._keeping))
            if self._keeping:
                room.resume(self._keeping.room(index))

    @property
    def results(self) -> list[Result]:
        return [each.result for each in self.played]

    @property
    def stepping(self) -> tuple[int, int] | None:
        """The room and the tick whose game code is running, for a watchdog."""
        for room in self.rooms:
            if room.contest and room.contest.stepping:
                return room.index, room.contest.stepping
        return None

    @property
    def due_ns(self) -> int:
        """When `poll` next has work, unless a datagram comes first."""
        is_busy = len(self._listener) or self._settled_by_ns is not None
        dues = (room.contest.due_ns for room in self.rooms if room.contest)
        tending = self._polled_ns + (_BUSY_NS if is_busy else _IDLE_NS)
        return min([tending, *(due for due in dues if due is not None)])

    @property
    def is_done(self) -> bool:
        if self._parted_by_ns is None:
            return False
        return not len(self._listener) or self._clock() >= self._parted_by_ns

    def poll(self) -> None:
        now_ns = self._polled_ns = self._clock()
        for index, link in self._listener.poll():
            if self._settled_by_ns is not None:
                Guest(link, now_ns).send_away(*self._farewell)
            elif index < len(self.rooms):
                self.rooms[index].arrive(link)
            else:
                reason = "The server no longer has that room."
                self.terms.note(index, reason, "refusal", "warning")
                Guest(link, now_ns).send_away(reason)
        if self._parted_by_ns is None:
            for room in self.rooms:
                room.poll(now_ns)
            self._collect()
            self._wind_down(now_ns)
        self._listener.flush()

    def _collect(self) -> None:
        for room in self.rooms:
            while room.ended:
                contest = room.ended.pop(0)
                assert contest.result
                recorded = contest.recording, contest.recording_failure, contest.last_ticks
                self.terms.events["match_end"] += 1
                self.played.append(Played(room.index, contest.result, *recorded))

    def _wind_down(self, now_ns: int) -> None:
        if self._settled_by_ns is None:
            if not all(room.is_spent for room in self.rooms):
                return
            self._settled_by_ns = now_ns + _SETTLING_NS
        if now_ns >= self._settled_by_ns or all(room.is_settled for room in self.rooms):
            self._parted_by_ns = now_ns + _PARTING_NS
            for room in self.rooms:
                room.close(*self._farewell)

    def stop(self, for_good: bool = False) -> None:
        """End each match, or keep it if another server may resume it. Poll until `is_done`."""
        if self._settled_by_ns is not None:
            return
        self._settled_by_ns = self._clock() + _PARTING_NS
        self._farewell = "The server has stopped.", for_good or not self._keeping
        for room in self.rooms:
            room.stop(*self._farewell)
        self._collect()

    def close(self) -> None:
        """Stop at once. Clients are told as far as one packet can."""
        try:
            self.stop()
            for room in self.rooms:
                room.close(*self._farewell)
            self._listener.flush()
        finally:
            self.release()

    def release(self) -> None:
        """Let go of every file and say nothing, as a crash would."""
        for room in self.rooms:
            if room.contest:
                room.contest.release()
        if self._keeping:
            self._keeping.close()
            self._keeping = None
