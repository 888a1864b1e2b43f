"""A room: its guests, their seats, and one match after another."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from tickwork.hosts.authoring.faults import game_fault
from tickwork.hosts.monitoring.log import Level
from tickwork.hosts.net import messages
from tickwork.hosts.net.links import Link
from tickwork.hosts.net.messages import Hello, Lobby, Result, say
from tickwork.hosts.net.server import reception
from tickwork.hosts.net.server.contest import Contest
from tickwork.hosts.net.server.guest import Guest
from tickwork.hosts.net.server.keeping import Keeping, KeptRoom
from tickwork.hosts.net.server.options import SECOND_NS, Terms
from tickwork.hosts.net.server.seating import KEPT_NS, Seating
from tickwork.messages.lobby import plain_line, player_name

# Links that have yet to say who they are, and how long they have for that.
STRANGERS_MAX, GREETING_NS = 16, 10 * SECOND_NS
# How long a match holds its first tick for players who are loading it, or dialling again.
GATHERING_NS = 15 * SECOND_NS
# How long enough players who are ready wait for one who is not.
DAWDLING_NS = 60 * SECOND_NS
_UPKEEP_NS = SECOND_NS // 20


class Room:
    def __init__(self, terms: Terms, index: int, keeping: Keeping | None) -> None:
        self.terms, self.index, self._keeping = terms, index, keeping
        self.guests: list[Guest] = []
        self.seating = Seating(terms.seats)
        # The match that is on, or else the last, which its members may still be catching up with.
        self.contest: Contest | None = None
        self.number = 0
        self.result: Result | None = None
        # Matches that have ended, until the server takes them.
        self.ended: list[Contest] = []
        self._played = 0
        self.has_news = self._is_stopped = False
        self._gathered_by_ns = self._upkeep_ns = terms.clock()
        # When too few were last ready.
        self._short_ns = terms.clock()

    @property
    def playing(self) -> Contest | None:
        return self.contest if self.contest and not self.contest.result else None

    @property
    def is_spent(self) -> bool:
        limit = self.terms.options.matches
        return self._is_stopped or (limit is not None and self._played >= limit)

    @property
    def is_settled(self) -> bool:
        return not self.contest or all(guest.has_settled for guest in self.contest.queues)

    def resume(self, kept: KeptRoom) -> None:
        self.number = kept.number
        if not kept.is_playing:
            return
        contest = self.contest = self._new_contest()
        if not contest.resume():
            contest.release()
            self.contest = None
            return
        self.tell(f"resuming match {self.number} at tick {contest.world.tick}", "load")
        now_ns = self.terms.clock()
        self._gathered_by_ns = now_ns + GATHERING_NS
        self.seating.restore(kept.holders, now_ns + KEPT_NS)

    def arrive(self, link: Link) -> None:
        guest = Guest(link, self.terms.clock())
        if sum(not each.is_admitted for each in self.guests) >= STRANGERS_MAX + self.terms.seats:
            self.refuse(guest, "The room is busy.", is_final=False)
        else:
            self.guests.append(guest)

    def poll(self, now_ns: int) -> None:
        with self._containing():
            for guest in list(self.guests):
                reception.hear(self, guest, now_ns)
            if contest := self.playing:
                contest.run(now_ns)
                if reason := contest.why_over():
                    self.finish(reason)
        if now_ns >= self._upkeep_ns:
            self._upkeep_ns = now_ns + _UPKEEP_NS
            with self._containing():
                self._keep_up(now_ns)
            self._announce()

    @contextmanager
    def _containing(self) -> Iterator[None]:
        """Whatever fails here ends this room's match, and nothing else."""
        try:
            yield
        except (Exception, SystemExit) as error:
            cause = str(game_fault(error)) or "the game ended its process"
            self.tell(cause, "fault", "error")
            if contest := self.playing:
                origin = error.__cause__ or error
                brief = plain_line(f"{type(origin).__name__}: {origin}", 300)
                self._close_match(contest.fail(f"The match failed. {brief}", cause))

    def admit(self, guest: Guest, hello: Hello) -> None:
        guest.introduce(hello)
        for earlier in [each for each in self._admitted() if each.token == guest.token != ""]:
            guest.wanted_seat = earlier.player if hello.seat is None else hello.seat
            self.send_away(earlier, "You have joined again from elsewhere.")
        guest.is_admitted = True
        if self._seat(guest):
            return
        if self._has_too_many_spectators():
            self.refuse(guest, "The room is full.")
            return
        self.note(f"{player_name(guest.name, None)} watches", "join", name=guest.name)
        guest.has_joined = True
        if contest := self.playing:
            contest.admit(guest)

    def _admitted(self) -> list[Guest]:
        return [guest for guest in self.guests if guest.is_admitted]

    def _spectators(self) -> list[Guest]:
        return [guest for guest in self._admitted() if guest.player is None]

    def _has_too_many_spectators(self, more: int = 0) -> bool:
        return len(self._spectators()) + more > self.terms.net.spectators

    def _seat(self, guest: Guest) -> bool:
        """Give it a seat, if it wants one and may have one."""
        if guest.spectates or (number := self._seat_for(guest)) is None:
            return False
        self.seating.sit(guest, number)
        self.has_news = True
        guest.has_joined, name = True, player_name(guest.name, number)
        self.tell(f"{name} takes seat {number}", "join", name=name, seat=number)
        if contest := self.playing:
            self._keep()
            contest.dismiss(guest)
            contest.admit(guest)
        return True

    def _seat_for(self, guest: Guest) -> int | None:
        seating = self.seating
        if not self.playing:
            return seating.free(guest.wanted_seat)
        number = seating.own(guest)
        if number is None and self.terms.net.late_join:
            number = seating.free(guest.wanted_seat)
        return number

    def move(self, guest: Guest, wish: messages.Sit) -> None:
        if guest.player is not None:
            if wish.spectates:
                if self._has_too_many_spectators(more=1):
                    return
            elif self.playing or wish.seat is None or self.seating.free(wish.seat) != wish.seat:
                return
            self._rise(guest, may_return=False)
            if contest := self.playing:
                contest.dismiss(guest)
                contest.admit(guest)
        guest.spectates, guest.wanted_seat = wish.spectates, wish.seat
        self._seat(guest)

    def refuse(self, guest: Guest, reason: str, is_final: bool = True) -> None:
        self.note(reason, "refusal", "warning", name=guest.name or None)
        self.send_away(guest, reason, is_final)

    def send_away(self, guest: Guest, reason: str, is_final: bool = True) -> None:
        guest.send_away(reason, is_final)
        self.remove(guest, may_return=False)

    def remove(self, guest: Guest, may_return: bool) -> None:
        if guest not in self.guests:
            return
        self.guests.remove(guest)
        self.has_news = True
        if guest.player is not None:
            name = player_name(guest.name, guest.player)
            self.tell(f"{name} leaves seat {guest.player}", "leave", name=name, seat=guest.player)
            self._rise(guest, may_return)
        elif guest.has_joined:
            self.note(f"{player_name(guest.name, None)} stops watching", "leave", name=guest.name)
        if self.contest:
            self.contest.dismiss(guest)

    def _rise(self, guest: Guest, may_return: bool) -> None:
        self.seating.rise(guest, self.terms.clock() + KEPT_NS if may_return else None)
        if self.playing:
            self._keep()
        else:
            self.seating.forget_absent()

    def _keep_up(self, now_ns: int) -> None:
        self.has_news |= self.seating.expire(now_ns)
        for guest in list(self.guests):
            if not guest.is_admitted and now_ns - guest.came_ns > GREETING_NS:
                self.refuse(guest, "No greeting came.", is_final=False)
            elif guest.is_admitted and guest.player is None and guest in self.guests:
                self._seat(guest)
        players, contest = self.seating.players, self.playing
        taken = [place for place in self.seating.places if place.is_awaited()]
        if not contest:
            if self._may_start(now_ns):
                self._start(now_ns)
        elif not taken:
            self.finish("Every player has left.")
        elif not contest.is_running:
            has_all = all(contest.has_heard_from(place.guest) for place in taken)
            if has_all or (players and now_ns >= self._gathered_by_ns):
                contest.start_clock(now_ns)

    def _may_start(self, now_ns: int) -> bool:
        readiness = [guest.is_ready for guest in self.seating.players]
        if sum(readiness) < self.terms.needed or self.is_spent:
            self._short_ns = now_ns
            return False
        return all(readiness) or now_ns - self._short_ns >= DAWDLING_NS

    def _new_contest(self) -> Contest:
        folder = self._keeping.match_folder(self.index) if self._keeping else None
        return Contest(self.terms, self.index, self.number, folder)

    def _start(self, now_ns: int) -> None:
        for guest in self.guests:
            guest.is_ready = False
        self.number += 1
        self.has_news, self._gathered_by_ns = True, now_ns + GATHERING_NS
        if self._keeping:
            self._keeping.clear_match(self.index)
        contest = self.contest = self._new_contest()
        seats = enumerate(self.seating.places)
        contest.begin({number: place.name for number, place in seats if place.guest})
        self._keep()
        self.tell(f"match {self.number} begins", "match_start")
        for guest in self._admitted():
            contest.admit(guest)

    def finish(self, reason: str) -> None:
        with self._containing():
            if contest := self.playing:
                self._close_match(contest.finish(reason))

    def stop(self, reason: str, is_final: bool) -> None:
        """End its match, or leave that in the state folder, and begin no other."""
        self._is_stopped = True
        if not is_final and (contest := self.playing):
            self.contest, self._keeping = None, None
            with self._containing():
                contest.suspend()
        self.finish(reason)

    def close(self, reason: str, is_final: bool) -> None:
        self._announce()
        for guest in self.guests:
            guest.send_away(reason, is_final)

    def _close_match(self, result: Result) -> None:
        assert self.contest
        self.result, self.has_news = result, True
        self._played, self._short_ns = self._played + 1, self.terms.clock()
        self.ended.append(self.contest)
        self.seating.forget_absent()
        self._keep()

    def _keep(self) -> None:
        if not self._keeping:
            return
        holders = self.seating.holders()
        try:
            self._keeping.write_room(self.index, KeptRoom(self.number, bool(self.playing), holders))
        except OSError as error:
            self.tell(
                f"cannot keep its seats in {self._keeping.path}: {error.strerror}",
                "save_failed",
                "error",
            )

    def _announce(self) -> None:
        if not self.has_news:
            return
        self.has_news, terms = False, self.terms
        phase: Literal["lobby", "playing", "over"] = (
            "playing" if self.playing else "over" if self.result else "lobby"
        )
        seats, watching = self.seating.shown(), self._spectators()
        names = [player_name(guest.name, None) for guest in watching]
        for guest in self._admitted():
            own = guest.player, watching.index(guest) if guest.player is None else None
            say(guest.link, Lobby(phase, terms.mode, terms.needed, seats, names, *own, self.result))

    def tell(self, text: str, event: str, level: Level = "info", **fields: Any) -> None:
        self.terms.tell(self.index, text, event, level, **self._place(), **fields)

    def note(self, text: str, event: str, level: Level = "info", **fields: Any) -> None:
        self.terms.note(self.index, text, event, level, **self._place(), **fields)

    def _place(self) -> dict[str, Any]:
        contest = self.playing
        return {"match": self.number, "tick": contest.tick} if contest else {}
